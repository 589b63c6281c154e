"""A table's columns, and the values nested in them, each with a sample to judge it by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import Any

from geostore.files.table import Table, named
from geostore.files.values import is_missing

SAMPLE_ROWS = 1_000
_SAMPLE_BATCHES = 20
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
    return rows[:SAMPLE_ROWS]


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
