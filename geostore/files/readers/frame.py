"""Data that a Python program already holds: a pandas or GeoPandas frame, or dicts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from hashlib import sha256
from typing import Any

from geostore.errors import InputError
from geostore.files.opening.spool import spooled
from geostore.files.readers.records import item_entries, records_table
from geostore.files.table import BATCH_ROWS, Batch, Table, distinct_names
from geostore.files.values import json_value


def read(data: Any, cleanup: ExitStack) -> tuple[Table, str]:
    """The table, and a digest of its content that stands in for a path."""
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        table = _frame_table(data)
    elif isinstance(data, Iterable) and not isinstance(data, bytes | Mapping):
        items = (dict(item) if isinstance(item, Mapping) else item for item in data)
        table = records_table(spooled(item_entries(items), cleanup))
    else:
        raise InputError(f"a {type(data).__name__} holds no documents: pass a path, a DataFrame or a list of dicts")
    digest = sha256(repr(table.columns).encode())
    for batch in table.batches():
        digest.update(repr(batch.rows).encode())
    return table, digest.hexdigest()


def _frame_table(frame: Any) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    shapes = frame.geometry if getattr(frame, "active_geometry_name", None) in list(frame.columns) else None
    if shapes is not None:
        frame = frame.drop(columns=shapes.name)

    def batches() -> Iterator[Batch]:
        for start in range(0, len(frame), BATCH_ROWS):
            part = slice(start, start + BATCH_ROWS)
            cells = [_cells(column) for _, column in frame.iloc[part].items()]
            if shapes is not None:
                cells.append([shape if isinstance(shape, bytes) else None for shape in shapes.iloc[part].to_wkb()])
            rows = list(zip(*cells, strict=True))
            yield Batch(range(start + 1, start + 1 + len(rows)), rows, {})

    crs = shapes.crs.to_string() if shapes is not None and shapes.crs else None
    return Table(distinct_names(map(json_value, frame.columns)), batches, has_geometry=shapes is not None, crs=crs)


def _cells(column: Any) -> list[Any]:
    return [None if is_na else json_value(cell) for cell, is_na in zip(column.tolist(), column.isna(), strict=True)]
