"""Reads the user's own places, and lists of names to ignore."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field, field_named, fields_of, sample_rows
from geostore.files.columns.markup import readable
from geostore.files.columns.position_columns import choose_position
from geostore.files.opening.failures import explained
from geostore.files.opening.streams import encoding_of, text_chunks, undecodable
from geostore.files.options import ReadOptions
from geostore.files.positions.plausibility import PositionCheck
from geostore.files.reading import open_table
from geostore.files.table import Table, listing
from geostore.files.values import has_surrogate

_NAME = ("name", "placename", "toponym", "sitename", *synonyms.TITLE, *synonyms.PLACE, "site", "code", "id")
_ALTERNATES = ("alternatenames", "alternativenames", "altnames", "aliases", "alias", "othernames", "asciiname")
_POPULATION = ("population", "popmax", "pop", "einwohner", "bevolkerung", "poblacion", "populacao", "habitants")
_NOT_NAMES = _ALTERNATES + _POPULATION
_GROUPED = r"\s*\d{1,3}([.,'’\s]\d{3})+\s*"


class PlaceRow(NamedTuple):
    line: int
    name: str
    lat: float | None
    lon: float | None
    population: int = 0
    alternate_names: tuple[str, ...] = ()
    problem: str | None = None  # why the row cannot be used. Without one, it has a name and a position


def read_places(what: Any, options: ReadOptions | None = None) -> Iterator[list[PlaceRow]]:
    """Stream batches from anything that `open_source` opens. `options.title` names the column of names."""
    options = options or ReadOptions()
    with open_table(what, options) as (table, _, _, label), explained(label):
        if not (sample := sample_rows(table)) and not any(batch.rows for batch in table.batches()):
            raise InputError("it has no rows below its header")
        fields = fields_of(table, sample)
        position = choose_position(fields, table, sample, options)
        if not position:
            raise InputError(
                f"which columns hold the position? Name them with --lat and --lon: {listing(table.columns)}"
            )
        check = PositionCheck(position, is_confirmed=bool(options.lat or options.axes))
        name = _name_field(table, [field for field in fields if field not in position.fields], options)
        alternates = [field for field in fields if synonyms.squeezed(field.name) in _ALTERNATES]
        population = next((field for field in fields if synonyms.squeezed(field.name) in _POPULATION), None)
        for lines, rows, problems in table.batches():
            written = position.as_written(rows)
            check.see(written)
            lats, lons, faults = position.checked(written)
            counts = map(_count, population.cells(rows)) if population else [0] * len(rows)
            others = zip(*(field.cells(rows) for field in alternates), [None] * len(rows), strict=True)
            columns = zip(lines, readable(name.cells(rows)), lats, lons, counts, others, strict=True)
            yield [
                PlaceRow(
                    *(line, name, lat, lon, count, _split(other, name)),
                    problems.get(index) or faults.get(index) or _lack(name, lat),
                )
                for index, (line, name, lat, lon, count, other) in enumerate(columns)
            ]


def _name_field(table: Table, fields: Sequence[Field], options: ReadOptions) -> Field:
    if stated := options.title or next(iter(options.text), None):
        return field_named(stated, fields)
    usable = [field for field in fields if field.filled and synonyms.squeezed(field.name) not in _NOT_NAMES]
    ranks = {field: rank for field in usable if (rank := synonyms.rank(field.own_name, _NAME)) is not None}
    ranks = {field: rank + 1_000 * (synonyms.squeezed(field.name) == "id") for field, rank in ranks.items()}
    if ranks or len(usable) == 1:
        return min(ranks, key=ranks.__getitem__) if ranks else usable[0]
    raise InputError(f"which column holds the names? Name it with --title: {listing(table.columns)}")


def _lack(name: str, lat: float | None) -> str | None:
    return "no name" if not name else "no position" if lat is None else None


def _count(cell: Any) -> int:
    with suppress(ValueError, TypeError, OverflowError):
        is_grouped = isinstance(cell, str) and not cell.isdigit() and re.fullmatch(_GROUPED, cell)
        return max(0, int(float(re.sub(r"\D", "", cell) if is_grouped else cell)))
    return 0


def _split(cells: Sequence[Any], name: str) -> tuple[str, ...]:
    found: list[str] = []
    for cell in filter(None, cells):
        text = "|".join(map(str, cell)) if isinstance(cell, list) else str(cell)
        found += text.split("|" if "|" in text or isinstance(cell, list) else ";" if ";" in text else ",")
    return tuple(other for other in dict.fromkeys(map(str.strip, found)) if other and other != name)


def read_names(path: str | os.PathLike[str], encoding: str | None = None) -> list[str]:
    """One name a line. Empty lines, and those that start with #, are skipped."""
    with explained(os.fspath(path)):
        encoding = encoding_of(Path(path), encoding)
        text = "".join(text_chunks(Path(path), encoding))
        if has_surrogate(text):
            raise InputError(undecodable(encoding))
    return list(dict.fromkeys(name for name in readable(text.splitlines()) if name and not name.startswith("#")))
