"""A row's own cells as a document stores them, so that they come back as they were with no text stored twice.

`attributes` holds the columns that were not read. `originals` holds the rest: each is either a list of its one value,
or the number of the document's field (0 id, 1 title, 2 text) that equals it.
"""

from collections.abc import Callable, Sequence
from typing import Any

import orjson

from geostore.files.rows import Row, Source

FIELDS = ("id", "title", "text")


def packer(source: Source) -> Callable[[Row], tuple[bytes, bytes]]:
    """A function from a row of this source to its attributes and originals."""
    was_read = set(source.read_columns)
    read = [(name, index) for index, name in enumerate(source.columns) if name in was_read]
    unread = [(name, index) for index, name in enumerate(source.columns) if name not in was_read]

    def pack(row: Row) -> tuple[bytes, bytes]:
        values, id, title, text = row.values, row.id, row.title, row.text
        originals: dict[str, Any] = {}
        for name, index in read:
            cell = values[index]
            originals[name] = 2 if cell == text else 1 if cell == title else 0 if id and cell == id else (cell,)
        attributes = orjson.dumps({name: values[index] for name, index in unread}) if unread else b"{}"
        # Copied, because orjson leaves kilobytes of spare room in each result, and whole pages of them are held.
        return b"%b" % attributes, b"%b" % orjson.dumps(originals)

    return pack


def unpack(fields: Sequence[str], attributes: bytes, originals: bytes | None) -> dict[str, Any]:
    """The cells by column, given a document's id, title and text. One that came from no file has those columns."""
    cells = orjson.loads(attributes)
    if originals is None:
        return cells | dict(zip(FIELDS, fields, strict=True))
    for name, original in orjson.loads(originals).items():
        cells[name] = fields[original] if original.__class__ is int else original[0]
    return cells
