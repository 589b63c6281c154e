"""A gazetteer in, the store's look-up tables filled from it."""

import struct
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa

from geostore.gazetteer import lookup_index
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.store.server.database import Connection, copy_rows

_TABLES = ("lookup_state", "lookup_characters", "lookup_countries", "lookup_names", "lookup_places")
_TYPE_IDS = {"int16": 21, "int32": 23, "int64": 20, "float32": 700, "text": 25}


def fill(
    connection: Connection,
    gazetteer: Gazetteer,
    packs_version: str,
    code_version: str,
    show: Callable[[int, int | None], None],
) -> None:
    """Call it in a transaction. Until that commits, look-ups go on with the old rows, which TRUNCATE would prevent."""
    for table in _TABLES:
        connection.execute(f"DELETE FROM geostore.{table}")
    state = [packs_version, code_version, lookup_index.bucket_shift(gazetteer)]
    connection.execute("INSERT INTO geostore.lookup_state VALUES (%s, %s, %s)", state)
    types = {"place": "int4", "codes": "text[]", "name": "text"}
    copy_rows(connection, "lookup_countries", types, lookup_index.country_rows(gazetteer))
    done, total = 0, len(gazetteer.names.places) + len(gazetteer.places.kinds)
    for table, key, batches in (
        ("lookup_characters", "page", lookup_index.character_rows()),
        ("lookup_names", "bucket", lookup_index.name_rows(gazetteer)),
        ("lookup_places", "page", lookup_index.place_rows(gazetteer)),
    ):
        for numbers, starts, columns in batches:
            rows = zip(numbers.tolist(), *(_arrays(column, starts) for column in columns.values()), strict=True)
            copy_rows(connection, table, {key: "int4"} | dict.fromkeys(columns, "bytea"), rows)
            show(done := min(done + int(starts[-1]), total), total)


def vacuum(connection: Connection) -> None:
    """Frees the room of the old rows, and spares the first look-ups the marking of the new ones."""
    connection.execute(f"VACUUM (ANALYZE false) {', '.join(f'geostore.{table}' for table in (*_TABLES, 'pack_parts'))}")


def _arrays(column: np.ndarray | pa.Array, starts: np.ndarray) -> Iterator[bytes]:
    """Stretches of a column as arrays in PostgreSQL's binary format. psycopg would take each element through Python."""
    if isinstance(column, np.ndarray):
        elements = np.empty(len(column), [("size", ">i4"), ("value", column.dtype.newbyteorder(">"))])
        elements["size"], elements["value"] = column.itemsize, column
        type_name, data, bounds = column.dtype.name, elements.tobytes(), starts * elements.itemsize
    else:
        offsets = np.frombuffer(column.buffers()[1], np.int64, len(column) + 1)
        text = np.frombuffer(column.buffers()[2], np.uint8)[offsets[0] : offsets[-1]]
        offsets, text = offsets - offsets[0], np.where(text, text, np.uint8(32))  # PostgreSQL's text has no NUL
        data = np.insert(text, offsets[:-1].repeat(4), np.diff(offsets).astype(">i4").view(np.uint8)).tobytes()
        type_name, bounds = "text", offsets[starts] + 4 * starts
    header = cache(lambda size: struct.pack(">5i", 1, 0, _TYPE_IDS[type_name], size, 1))
    for size, (start, end) in zip(np.diff(starts).tolist(), pairwise(bounds.tolist()), strict=True):
        yield header(size) + data[start:end]
