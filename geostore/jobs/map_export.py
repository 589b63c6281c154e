"""The keys of documents in, a map of them in one HTML file out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from geostore.errors import InputError
from geostore.files.writing import drafted, naming_failures
from geostore.jobs.exporting import read_with_names
from geostore.maps.standalone.contents import Contents, Document, Point
from geostore.maps.standalone.page import map_page
from geostore.store.collections import Collection
from geostore.store.mentions import reading
from geostore.store.results import dates
from geostore.store.server.database import Connection


def write_map(
    connection: Connection,
    collection: Collection,
    pages_of_keys: Sequence[Sequence[int]],
    path: Any,
    say: Callable[[str], None],
    date_column: str | None = None,
    first_layer: str = "documents",
) -> Contents:
    """The map has the documents' mentions too, if the collection keeps them."""
    calendar = None
    try:
        calendar = dates.calendar(connection, collection.name, date_column)
    except InputError as error:
        if date_column:
            raise
        say(f"The map has no time slider. {error}")
    contents = Contents(_documents(connection, collection, pages_of_keys, calendar))
    page = map_page(collection.name, contents, calendar and calendar.column, first_layer)
    with naming_failures(path), drafted(Path(path).expanduser()) as draft:
        draft.write_bytes(page.encode())
    return contents


def _documents(
    connection: Connection, collection: Collection, pages: Iterable[Sequence[int]], calendar: dates.Calendar | None
) -> Iterator[Document]:
    seen: set[int] = set()
    for page in pages:
        keys = [key for key in dict.fromkeys(page) if key not in seen]
        seen.update(keys)
        days = dates.days(connection, calendar, keys) if calendar else {}
        mentions = reading.located_by_document(connection, keys) if collection.keeps_mentions else {}
        for key, row in read_with_names(connection, keys).items():
            point = None
            if row.lat is not None and row.lon is not None:
                point = Point(row.lat, row.lon, row.source, (row.place, row.region, row.country), row.radius_km)
            yield Document(row.title, row.text, days.get(key), point, list(map(_point, mentions.get(key, ()))))


def _point(mention: dict[str, Any]) -> Point:
    name = None if mention["kind"] == "country" else mention["name"]
    return Point(mention["lat"], mention["lon"], "mention", (name, mention["region"], mention["country"]))
