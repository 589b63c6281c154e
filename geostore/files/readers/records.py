"""Tables made of records with named values, GeoJSON features among them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from geostore.errors import InputError
from geostore.files.limits import check_column_count
from geostore.files.table import Batch, Table, distinct_names, in_batches
from geostore.files.values import json_value

Record = dict[Any, Any]
Entries = Iterator[tuple[int, Record, str | None]]  # line, record, problem

_GEOMETRY = object()  # the key of a feature's geometry, which no property can have


def _flat(record: Record) -> Record:
    if "properties" in record and ("geometry" in record or record.get("type") == "Feature"):
        properties = record.get("properties")
        own_id = {"id": record["id"]} if "id" in record else {}
        return own_id | (properties if isinstance(properties, dict) else {}) | {_GEOMETRY: record.get("geometry")}
    if isinstance(record.get("attributes"), dict) and "geometry" in record and len(record) == 2:
        return record["attributes"] | {_GEOMETRY: _from_esri(record["geometry"])}
    return record


def _from_esri(geometry: Any) -> Any:
    """A geometry of ArcGIS's JSON as GeoJSON."""
    match geometry:
        case {"x": x, "y": y}:
            return {"type": "Point", "coordinates": [x, y]}
        case {"rings": [outer, *_]}:
            return {"type": "Polygon", "coordinates": [outer]}
        case {"paths": paths}:
            return {"type": "MultiLineString", "coordinates": paths}
    return geometry


def records_table(entries: Callable[[], Entries], detail: str = "", crs: str | None = None) -> Table:
    """Reads all records once for their keys, since the first with a position may be the last of a million."""
    seen: Record = {}
    first_problem = None
    for line, record, problem in entries():
        if problem:
            first_problem = first_problem or f"line {line}: {problem}"
        seen.update(_flat(record))
        check_column_count(len(seen))
    if not seen:
        raise InputError(first_problem or "it is empty")
    names = [key for key in seen if key is not _GEOMETRY]
    keys = [*names, _GEOMETRY] if _GEOMETRY in seen else names

    def batches() -> Iterator[Batch]:
        return in_batches((line, list(map(_flat(record).get, keys)), problem) for line, record, problem in entries())

    return Table(distinct_names(names), batches, has_geometry=_GEOMETRY in seen, crs=crs, detail=detail)


def item_record(item: Any) -> tuple[Record, str | None]:
    if isinstance(item, str):
        item = {"text": item}
    if not isinstance(item, dict):
        return {}, "it is not a JSON object"
    try:
        return json_value(item), None
    except InputError as error:
        return {}, str(error)


def item_entries(items: Iterable[Any]) -> Entries:
    return ((number, *item_record(item)) for number, item in enumerate(items, 1))
