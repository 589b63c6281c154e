"""An input as plain cells, before anything is known of what its columns mean."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.files.limits import check_column_count
from geostore.files.options import ReadOptions

BATCH_ROWS = 2_000
_BATCH_CHARACTERS = 4_000_000


class Batch(NamedTuple):
    lines: Sequence[int]
    rows: Sequence[Sequence[Any]]  # JSON values, one for each column, then the geometry if the table has one
    problems: dict[int, str]  # by index in `rows`


class Table(NamedTuple):
    columns: Sequence[str]
    batches: Callable[[], Iterator[Batch]]  # starts again from the first row at each call
    has_geometry: bool = False  # as WKB or GeoJSON
    crs: str | None = None
    detail: str = ""  # what was chosen on the user's behalf, such as a sheet or an encoding
    part: str = ""  # the sheet or layer, where the file has several
    known: ReadOptions | None = None  # the columns' meanings, where the format fixes them
    is_plain_text: bool = False  # its markup is gone already, so what looks like a tag is text


def in_batches(entries: Iterable[tuple[int, Sequence[Any], str | None]]) -> Iterator[Batch]:
    """Gather entries of line, cells and problem. Long documents make short batches."""
    lines: list[int] = []
    rows: list[Sequence[Any]] = []
    problems, characters = {}, 0
    for line, cells, problem in entries:
        if problem:
            problems[len(rows)] = problem
        lines.append(line)
        rows.append(cells)
        characters += sum([len(cell) for cell in cells if type(cell) is str])
        if len(rows) >= BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield Batch(lines, rows, problems)
            lines, rows, problems, characters = [], [], {}, 0
    if rows:
        yield Batch(lines, rows, problems)


def distinct_names(names: Iterable[Any], taken: Iterable[str] = (), key: Callable[[str], str] = str) -> list[str]:
    """Name the unnamed columns, and number those whose `key` repeats."""
    names = list(names)
    check_column_count(len(names))
    seen = set(map(key, taken))
    result = []
    for number, cell in enumerate(names, 1):
        name = stem = ("" if cell is None else str(cell).strip()) or f"column_{number}"
        repeat = 1
        while key(name) in seen:
            repeat += 1
            name = f"{stem}_{repeat}"
        seen.add(key(name))
        result.append(name)
    return result


def listing(names: Iterable[str], at_most: int = 20) -> str:
    """Names for a one-line message."""
    names = [" ".join(name.split())[:40] for name in names]
    return ", ".join(names[:at_most]) + (f" and {len(names) - at_most} more" if len(names) > at_most else "")


def named(wanted: str, names: Sequence[str], noun: str) -> str:
    """The one of `names` that the user means, in whatever letter case."""
    if wanted in names:
        return wanted
    for name in names:
        if name.casefold() == wanted.strip().casefold():
            return name
    raise InputError(f"there is no {noun} {wanted!r}: choose from {listing(names)}")
