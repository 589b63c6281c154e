"""The three kinds of table that a pack is made of. Stores keep them as Parquet, so these columns must stay readable."""

import pyarrow as pa
from pyarrow import parquet

_POSITION = {"country": pa.string(), "lat": pa.float64(), "lon": pa.float64()}

# An id of 0 is none. A feature is GeoNames' class and code, such as "H.LK".
PLACES = pa.schema(
    {"id": pa.int32(), "name": pa.string(), "other_names": pa.list_(pa.string()), "feature": pa.string()}
    | {"population": pa.int64(), **_POSITION}
)
OTHER_NAMES = pa.schema({"id": pa.int32(), "name": pa.string(), "is_preferred": pa.bool_()})
POSTCODES = pa.schema({"code": pa.string(), "name": pa.string(), **_POSITION})

KINDS = {"places": PLACES, "other_names": OTHER_NAMES, "postcodes": POSTCODES}


def kind_of(table: pa.Table) -> str:
    return next(kind for kind, schema in KINDS.items() if schema.names == table.column_names)


def encoded(table: pa.Table) -> bytes:
    out = pa.BufferOutputStream()
    parquet.write_table(table, out, compression="zstd", use_dictionary=["feature", "country"], write_statistics=False)
    return out.getvalue().to_pybytes()


def decoded(part: bytes) -> pa.Table:
    return parquet.ParquetFile(pa.BufferReader(part)).read(use_threads=False)
