"""JSON Lines, JSON and GeoJSON."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from geostore.files.writing import Columns, Header

Records = Iterator[list[dict[str, Any]]]


def _records(header: Header, batches: Iterable[Columns]) -> Records:
    names = header.names
    for columns in batches:
        yield [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def write_lines(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    for records in _records(header, batches):
        stream.write(b"\n".join(map(orjson.dumps, records)) + b"\n")


def write_array(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    _write_list(stream, b"[", _records(header, batches), b"]")


def write_geojson(stream: IO[bytes], header: Header, batches: Iterable[Columns]) -> None:
    features = ([_feature(record, header) for record in records] for records in _records(header, batches))
    _write_list(stream, b'{"type":"FeatureCollection","features":[', features, b"]}")


def _feature(record: dict[str, Any], header: Header) -> dict[str, Any]:
    lon, lat = record[header.lon], record[header.lat]
    point = None if lat is None else {"type": "Point", "coordinates": (lon, lat)}
    return {"type": "Feature", "geometry": point, "properties": record}


def _write_list(stream: IO[bytes], opening: bytes, batches: Records, closing: bytes) -> None:
    stream.write(opening)
    separator = b"\n"
    for items in batches:
        stream.write(separator + b",\n".join(map(orjson.dumps, items)))
        separator = b",\n"
    stream.write(b"\n" + closing + b"\n")
