"""Parquet and GeoParquet."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow.parquet as pq

from geostore.errors import InputError
from geostore.files.options import ReadOptions
from geostore.files.readers.arrow import cell_batches
from geostore.files.table import BATCH_ROWS, Batch, Table, distinct_names


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    file = cleanup.enter_context(pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False))
    geometry, description = _geometry_column(file)
    bounds = description.get("covering", {}).get("bbox", {}).get("xmin", [None])[0]
    columns = [name for name in file.schema_arrow.names if name not in (geometry, bounds, "__index_level_0__")]
    encoding = description.get("encoding", "WKB")
    if encoding not in ("WKB", "point"):
        raise InputError(f"its geometry is encoded as {encoding}: save it with the WKB encoding")

    def batches() -> Iterator[Batch]:
        for batch in cell_batches(file.iter_batches(BATCH_ROWS), columns, geometry):
            if encoding == "point":
                batch = batch._replace(rows=[(*row[:-1], _as_geojson(row[-1])) for row in batch.rows])
            yield batch

    crs = description.get("crs")
    if isinstance(crs, dict):
        crs = "{authority}:{code}".format_map(crs["id"]) if "id" in crs else json.dumps(crs)
    return Table(distinct_names(columns), batches, has_geometry=geometry is not None, crs=crs)


def _geometry_column(file: pq.ParquetFile) -> tuple[str | None, dict]:
    try:
        metadata = json.loads(file.metadata.metadata[b"geo"])
        return metadata["primary_column"], metadata["columns"][metadata["primary_column"]]
    except (KeyError, TypeError, ValueError):
        return None, {}


def _as_geojson(point: dict[str, float] | None) -> dict | None:
    return point and {"type": "Point", "coordinates": [point["x"], point["y"]]}
