"""A coordinate whose minutes, seconds or hemisphere stand in other columns, or in its column's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field
from geostore.files.values import is_missing

_MINUTES = {"m", "min", "mins", "minute", "minutes", "minuten", "minuto", "minutos"}
_SECONDS = {"s", "sec", "secs", "seg", "sek", "second", "seconds", "sekunden", "segundos", "secondes"}
_HEMISPHERES = {
    "lat": {"n", "north", "nord", "norte", *synonyms.SOUTH},
    "lon": {"e", "east", "este", "est", "leste", "l", "ost", "o", *synonyms.WEST},
}


@dataclass(eq=False)
class _JoinedField(Field):
    parts: Sequence[Field] = ()
    letter: str = ""  # the hemisphere that the column's name gives

    def cells(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        return [self.joined(cells) for cells in zip(*(part.cells(rows) for part in self.parts), strict=True)]

    def joined(self, cells: Sequence[Any]) -> str | None:
        if is_missing(cells[0]):
            return None
        text = " ".join(str(cell).strip() for cell in cells if not is_missing(cell))
        return text if any(map(str.isalpha, text)) else text + self.letter


def with_its_parts(field: Field, axis: str, fields: Sequence[Field]) -> Field:
    """The field itself, unless its numbers alone would give the wrong place."""
    if field not in fields:
        return field
    following = list(fields[fields.index(field) + 1 :])
    parts = [field]
    for unit in (_MINUTES, _SECONDS):
        if following and _ends_in(following[0].name, unit) and all(map(_is_whole, parts[-1].filled)):
            parts.append(following.pop(0))
        else:
            break
    # The next column, or one whose name says whose hemisphere it holds. "N" alone may also stand for no.
    for other in fields:
        values = {str(cell).strip().lower() for cell in other.filled}
        is_its_own = other in following[:1] or synonyms.squeezed(other.name).startswith((axis, "hemis", "ns", "ew"))
        if values and values <= _HEMISPHERES[axis] and is_its_own:
            parts.append(other)
            break
    letter, words = ("S", synonyms.SOUTH) if axis == "lat" else ("W", synonyms.WEST)
    letter = letter if set(words) & set(synonyms.words(field.name)) else ""
    if len(parts) == 1 and not letter:
        return field
    joined = _JoinedField(" + ".join(part.name for part in parts), field.column, field.keys, [], parts, letter)
    joined.sample = [joined.joined(cells) for cells in zip(*(part.sample for part in parts), strict=True)]
    return joined


def _ends_in(name: str, unit: set[str]) -> bool:
    whole = synonyms.squeezed(name)
    return bool(unit & set(synonyms.words(name)[-1:])) or whole.removeprefix("lat").removeprefix("long") in unit


def _is_whole(cell: Any) -> bool:
    return str(cell).strip().lstrip("-+").removesuffix(".0").isdigit()
