"""Finds the columns that name a row's country, state, county and municipality."""

from collections.abc import Sequence

from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field
from geostore.files.values import as_labels, is_missing
from geostore.gazetteer.within import LEVELS, row_areas

_NOT_AREAS = frozenset(["open", "closed", "active", "inactive", "new", "done", "draft", "published", "good", "bom"])


def area_roles(names: Sequence[str]) -> list[tuple[str, str]]:
    """The level and the name of each area column, from the largest areas down."""
    by_name = {synonyms.squeezed(name): name for name in reversed(names)}
    found = [(level, by_name[each]) for level in LEVELS for each in synonyms.AREAS[level] if each in by_name]
    # With no country above it, a region or a district is as often a firm's or a town's own.
    has_country = bool(found) and found[0][0] == "country"
    found = [role for role in found if has_country or synonyms.squeezed(role[1]) not in synonyms.VAGUE_AREAS]
    return found if found and found[0][0] != "municipality" else []  # alone, a town's name is read as any other is


class AreaColumns:
    def __init__(self, fields: Sequence[Field]) -> None:
        by_name = {field.name: field for field in fields if not field.keys and may_name_areas(field.filled)}
        roles = area_roles(list(by_name))
        self.levels, self.fields = [level for level, _ in roles], [by_name[name] for _, name in roles]

    def level_of(self, field: Field) -> str:
        return self.levels[self.fields.index(field)]

    def within(self, rows: Sequence[Sequence]) -> list[str | None]:
        """What confines each row, in the form that `geostore.gazetteer.within` reads."""
        values = list(zip(*(area_labels(field, rows) for field in self.fields), strict=True))
        written = {each: row_areas(zip(self.levels, each, strict=True)) for each in set(values)}
        return list(map(written.__getitem__, values))


def area_labels(field: Field, rows: Sequence[Sequence]) -> list[str | None]:
    labels = as_labels(field.cells(rows))
    # NA is Namibia and ND is North Dakota here.
    missing = {label for label in set(labels) if is_missing(label) and label not in ("NA", "ND")}
    return [None if label in missing else label for label in labels]


def may_name_areas(filled: Sequence) -> bool:
    """Not a state of affairs, nor numbers that only the file's maker can look up."""
    labels = [str(cell).strip().lower() for cell in filled]
    others = sum(label in _NOT_AREAS or label[0] in "{[" or not any(map(str.isalpha, label)) for label in labels)
    return others <= len(labels) / 3
