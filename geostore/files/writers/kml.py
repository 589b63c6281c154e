"""KML. Written here, since GDAL's driver holds the whole document in memory."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import IO, Any
from xml.sax.saxutils import escape

from geostore.files.columns.synonyms import ID, TITLE, rank
from geostore.files.values import as_text
from geostore.files.writers.column_types import with_types
from geostore.files.writing import Columns, Header

_KML_TYPES = {float: "double", bool: "bool", int: "int"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document>
<Schema name="{layer}" id="{layer}">
{fields}</Schema>
<Folder><name>{layer}</name>
"""


def write(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    escaped_names = list(map(_escaped, header.names))
    label = header.names.index(header.label) if header.label else _label_column(header.own)
    lat, lon = map(header.names.index, (header.lat, header.lon))
    with ExitStack() as cleanup:
        types, typed_batches = with_types(header, batches, cleanup, integer_bits=32)
        fields = "".join(
            f'<SimpleField name="{name}" type="{_KML_TYPES.get(kind, "string")}"/>\n'
            for name, kind in zip(escaped_names, types, strict=True)
        )
        stream.write(_HEAD.format(fields=fields, layer=header.layer).encode())
        for columns in typed_batches:
            rows = zip(*columns, strict=True)
            placemarks = (_placemark(header.layer, escaped_names, row, label, lat, lon) for row in rows)
            stream.write("".join(placemarks).encode())
    stream.write(b"</Folder></Document></kml>\n")


def _label_column(names: list[str]) -> int | None:
    ranks = {index: found for index, name in enumerate(names) if (found := rank(name, TITLE + ID)) is not None}
    return min(ranks, key=ranks.__getitem__, default=None)


def _placemark(layer: str, names: list[str], row: Sequence[Any], label: int | None, lat: int, lon: int) -> str:
    data = "".join(
        f'<SimpleData name="{name}">{_escaped(cell)}</SimpleData>'
        for name, cell in zip(names, row, strict=True)
        if cell is not None
    )
    title = "" if label is None else f"<name>{_escaped(row[label])}</name>"
    point = "" if row[lat] is None else f"<Point><coordinates>{row[lon]:.9f},{row[lat]:.9f}</coordinates></Point>"
    extended = f'<ExtendedData><SchemaData schemaUrl="#{layer}">{data}</SchemaData></ExtendedData>'
    return f"<Placemark>{title}{extended}{point}</Placemark>\n"


def _escaped(cell: Any) -> str:
    text = cell.isoformat() if hasattr(cell, "isoformat") else as_text(int(cell) if type(cell) is bool else cell)
    return escape(_NOT_IN_XML.sub("\ufffd", text), {'"': "&quot;", "\r": "&#13;"})
