"""Arrow's record batches as cells, for GDAL's layers and for Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from geostore.files.table import Batch
from geostore.files.values import json_value


def cell_batches(
    records: Iterable[pa.RecordBatch], columns: Sequence[str | None], geometry: str | None, first_line: int = 1
) -> Iterator[Batch]:
    """A column that is None, or that a batch lacks, is empty."""
    for record in records:
        count, present = record.num_rows, set(record.schema.names)
        cells = [_cells(record.column(name)) if name in present else [None] * count for name in columns]
        if geometry is not None:
            cells.append(record.column(geometry).to_pylist() if geometry in present else [None] * count)
        if count:
            yield Batch(range(first_line, first_line + count), list(zip(*cells, strict=True)), {})
        first_line += count


def _cells(array: pa.Array) -> list[Any]:
    if pa.types.is_timestamp(array.type) and array.type.unit == "ns":  # Python's stop at microseconds
        array = array.cast(pa.timestamp("us", array.type.tz), safe=False)
    if pa.types.is_float32(array.type):  # 0.1, not 0.10000000149
        array = array.cast(pa.string()).cast(pa.float64())
    return list(map(json_value, array.to_pylist()))
