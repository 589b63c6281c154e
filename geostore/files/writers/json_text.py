"""JSON Lines, JSON and GeoJSON."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from geostore.files.writing import Columns

Records = Iterator[list[dict[str, Any]]]


def _records(names: list[str], batches: Iterable[Columns]) -> Records:
    for columns in batches:
        yield [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def write_lines(stream: IO[bytes], names: list[str], batches: Iterable[Columns]) -> None:
    for records in _records(names, batches):
        stream.write(b"\n".join(map(orjson.dumps, records)) + b"\n")


def write_array(stream: IO[bytes], names: list[str], batches: Iterable[Columns]) -> None:
    _write_list(stream, b"[", _records(names, batches), b"]")


def write_geojson(stream: IO[bytes], names: list[str], batches: Iterable[Columns]) -> None:
    features = (list(map(_feature, records)) for records in _records(names, batches))
    _write_list(stream, b'{"type":"FeatureCollection","features":[', features, b"]}")


def _feature(record: dict[str, Any]) -> dict[str, Any]:
    lon, lat = record["geo_lon"], record["geo_lat"]
    point = None if lat is None else {"type": "Point", "coordinates": (lon, lat)}
    return {"type": "Feature", "geometry": point, "properties": record}


def _write_list(stream: IO[bytes], opening: bytes, batches: Records, closing: bytes) -> None:
    stream.write(opening)
    separator = b"\n"
    for items in batches:
        stream.write(separator + b",\n".join(map(orjson.dumps, items)))
        separator = b",\n"
    stream.write(b"\n" + closing + b"\n")
