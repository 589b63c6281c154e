"""GeoPackage and GeoParquet, both from Arrow's record batches."""

import datetime
import json
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa

from geostore.errors import InputError
from geostore.files.opening.failures import first_line
from geostore.files.table import distinct_names
from geostore.files.writers.column_types import with_types
from geostore.files.writing import Columns, Header

_ARROW_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    datetime.date: pa.date32(),
    datetime.datetime: pa.timestamp("ms"),
}
_WKB_POINT = struct.Struct("<BIdd")
_ROW_GROUP_BYTES = 32_000_000


def _records(header: Header, batches: Iterable[Columns], geometry: str, cleanup: ExitStack) -> pa.RecordBatchReader:
    types, typed_batches = with_types(header, batches, cleanup)
    schema = pa.schema([*zip(header.names, map(_ARROW_TYPES.get, types), strict=True), (geometry, pa.binary())])

    def records() -> Iterator[pa.RecordBatch]:
        for columns in typed_batches:
            lats, lons = (columns[header.names.index(name)] for name in (header.lat, header.lon))
            points = [None if y is None else _WKB_POINT.pack(1, 1, x, y) for x, y in zip(lons, lats, strict=True)]
            yield pa.record_batch([*columns, points], schema=schema)

    return pa.RecordBatchReader.from_batches(schema, records())


def write_geopackage(path: Path, header: Header, batches: Iterable[Columns]) -> None:
    import pyogrio

    # SQLite's names ignore letter case, and the layer's two columns must not take the place of the user's.
    own = distinct_names(header.own, taken=header.ours, key=str.lower)
    key = next(name for name in ("fid", "ogc_fid", "objectid", "geostore_fid") if name not in map(str.lower, own))
    (geometry,) = distinct_names(["geom"], taken=own, key=str.lower)
    with ExitStack() as cleanup, warnings.catch_warnings(action="ignore"):
        records = _records(header._replace(own=own), batches, geometry, cleanup)
        try:
            pyogrio.write_arrow(
                records,
                path,
                layer=header.layer if path.stem.lower().startswith(("gpkg", "sqlite_")) else path.stem,
                driver="GPKG",
                geometry_name=geometry,
                geometry_type="Point",
                crs="EPSG:4326",
                dataset_options={"VERSION": "1.2"},  # older QGIS and GDAL warn of later versions
                layer_options={"FID": key, "GEOMETRY_NAME": geometry},
            )
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
            raise InputError(f"{path.name} was not written: {first_line(error)}") from None


def write_geoparquet(path: Path, header: Header, batches: Iterable[Columns]) -> None:
    import pyarrow.parquet as pq

    (geometry,) = distinct_names(["geometry"], taken=header.names)
    column = {"encoding": "WKB", "geometry_types": ["Point"]}  # with no "crs", it is longitude and latitude on WGS 84
    metadata = {"geo": json.dumps({"version": "1.1.0", "primary_column": geometry, "columns": {geometry: column}})}
    with ExitStack() as cleanup:
        records = _records(header, batches, geometry, cleanup)
        with pq.ParquetWriter(path, records.schema.with_metadata(metadata), compression="zstd") as writer:
            group: list[pa.RecordBatch] = []
            for record in records:
                group.append(record)
                if sum(member.nbytes for member in group) > _ROW_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group = []
            if group:
                writer.write_table(pa.Table.from_batches(group))
