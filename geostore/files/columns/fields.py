"""A table's columns, and the values nested in them, each with a sample to judge it by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from geostore.files.columns.synonyms import LAT, squeezed
from geostore.files.table import Table, named
from geostore.files.values import is_missing

SAMPLE_ROWS = 1_000
_SAMPLE_BATCHES = 20
_LATE_ROWS = 50
_NESTED_LEVELS = 3
_NESTED_KEYS = 100


@dataclass(eq=False)
class Field:
    name: str  # "user.name" for a nested value
    column: int
    keys: tuple[str, ...]
    sample: list[Any]

    def cells(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        cells = list(map(itemgetter(self.column), rows))
        for key in self.keys:
            cells = _under(key, cells)
        return cells

    @cached_property
    def filled(self) -> list[Any]:
        return [cell for cell in self.sample if not is_missing(cell)]

    @property
    def own_name(self) -> str:
        return self.keys[-1] if self.keys else self.name


def _under(key: str, cells: list[Any]) -> list[Any]:
    return [cell.get(key) if isinstance(cell, dict) else None for cell in cells]


def sample_rows(table: Table) -> list[Sequence[Any]]:
    rows: list[Sequence[Any]] = []
    for _, batch in zip(range(_SAMPLE_BATCHES), table.batches(), strict=False):
        rows += [row for index, row in enumerate(batch.rows) if index not in batch.problems]
        if len(rows) >= SAMPLE_ROWS:
            break
    rows = rows[:SAMPLE_ROWS]
    return rows + _rows_that_fill_gaps(table, rows) if len(rows) == SAMPLE_ROWS else rows


def _rows_that_fill_gaps(table: Table, sample: list[Sequence[Any]]) -> list[Sequence[Any]]:
    """A column that starts empty may hold the position further down, unless another plainly does."""
    empty = {index for index in range(len(sample[0])) if all(is_missing(row[index]) for row in sample)}
    has_latitudes = any(index not in empty and squeezed(name) in LAT for index, name in enumerate(table.columns))
    if not empty or has_latitudes or (table.has_geometry and len(table.columns) not in empty):
        return []
    found: list[Sequence[Any]] = []
    for batch in table.batches():
        for index in sorted(empty):
            if rows := [row for row in batch.rows if row[index] and not is_missing(row[index])][:_LATE_ROWS]:
                found += [row for row in rows if row not in found[-_LATE_ROWS:]]
                empty.remove(index)
        if not empty:
            break
    return found


def fields_of(table: Table, rows: Sequence[Sequence[Any]]) -> list[Field]:
    columns = [Field(name, index, (), [row[index] for row in rows]) for index, name in enumerate(table.columns)]
    return columns + [nested for column in columns for nested in _nested(column)]


def _nested(field: Field) -> Iterator[Field]:
    keys = dict.fromkeys(key for cell in field.sample if isinstance(cell, dict) for key in cell)
    if len(field.keys) < _NESTED_LEVELS and len(keys) <= _NESTED_KEYS:
        for key in keys:
            child = Field(f"{field.name}.{key}", field.column, (*field.keys, key), _under(key, field.sample))
            yield child
            yield from _nested(child)


def field_named(name: str, fields: Sequence[Field]) -> Field:
    names = [field.name for field in fields]
    return fields[names.index(named(name, names, "column"))]
