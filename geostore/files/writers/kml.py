"""KML. Written here, since GDAL's driver holds the whole document in memory."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import IO, Any
from xml.sax.saxutils import escape

from geostore.files.columns.synonyms import ID, TITLE, rank
from geostore.files.round_trip import GEO_COLUMNS
from geostore.files.values import as_text
from geostore.files.writers.column_types import with_types
from geostore.files.writing import Columns

_KML_TYPES = {float: "double", bool: "bool", int: "int"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Schema name="results" id="results">
{fields}</Schema>
<Folder><name>results</name>
"""


def write(stream: IO[bytes], names: list[str], batches: Iterable[Columns]) -> None:
    escaped_names = list(map(_escaped, names))
    label = _label_column(names[: -len(GEO_COLUMNS)])
    with ExitStack() as cleanup:
        types, typed_batches = with_types(names, batches, cleanup, integer_bits=32)
        fields = "".join(
            f'<SimpleField name="{name}" type="{_KML_TYPES.get(kind, "string")}"/>\n'
            for name, kind in zip(escaped_names, types, strict=True)
        )
        stream.write(_HEAD.format(fields=fields).encode())
        for columns in typed_batches:
            stream.write("".join(_placemark(escaped_names, row, label) for row in zip(*columns, strict=True)).encode())
    stream.write(b"</Folder></Document></kml>\n")


def _label_column(names: list[str]) -> int | None:
    ranks = {index: found for index, name in enumerate(names) if (found := rank(name, TITLE + ID)) is not None}
    return min(ranks, key=ranks.__getitem__, default=None)


def _placemark(names: list[str], row: Sequence[Any], label: int | None) -> str:
    lat, lon = row[-len(GEO_COLUMNS) :][:2]
    data = "".join(
        f'<SimpleData name="{name}">{_escaped(cell)}</SimpleData>'
        for name, cell in zip(names, row, strict=True)
        if cell is not None
    )
    title = "" if label is None else f"<name>{_escaped(row[label])}</name>"
    point = "" if lat is None else f"<Point><coordinates>{lon:.9f},{lat:.9f}</coordinates></Point>"
    extended = f'<ExtendedData><SchemaData schemaUrl="#results">{data}</SchemaData></ExtendedData>'
    return f"<Placemark>{title}{extended}{point}</Placemark>\n"


def _escaped(cell: Any) -> str:
    text = cell.isoformat() if hasattr(cell, "isoformat") else as_text(int(cell) if type(cell) is bool else cell)
    return escape(_NOT_IN_XML.sub("\ufffd", text), {'"': "&quot;", "\r": "&#13;"})
