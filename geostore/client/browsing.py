"""Reading stored results by filter. It loads GeoAlchemy2, so the client imports it on first use."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar, get_args

from geostore.client import checks
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.jobs import naming
from geostore.store import collections
from geostore.store.documents import text_index
from geostore.store.mentions import reading
from geostore.store.results import browsing, dates
from geostore.store.results.browsing import Result
from geostore.store.results.filters import Filter
from geostore.store.server.database import snapshot

Grouping = Literal["source", "country", "region", "year", "month", "day"]
T = TypeVar("T")

_PAGE_ROWS = 5000
_EVERYTHING = Filter()


class Browse:
    def __init__(self, session: Session) -> None:
        self._session = session

    def collections(self) -> list[dict[str, Any]]:
        with self._session.connected() as connection:
            names = [collection.name for collection in collections.every(connection)]
            return [{"name": name, "has_text_index": text_index.exists(connection, name)} for name in names]

    def index_texts(self, collection: str) -> None:
        """Make search quick, while others go on reading and writing."""
        with self._session.connected() as connection:
            text_index.create(connection, collection)

    def date_columns(self, collection: str) -> list[str]:
        """The columns that hold dates. The filters use the first, unless they name another."""
        with self._session.connected() as connection:
            return [column.name for column in dates.columns(connection, collection)]

    def every(self, collection: str | None, ids: Iterable[str] | None, wanted: Filter) -> Iterator[Result]:
        """In order of id. No connection is held while the caller works on them."""
        with self._session.connected() as connection:
            name = collections.named(connection, collection).name
        chosen, last = None if ids is None else checks.ids(ids), None
        while found := self._read(browsing.in_order_of_id, name, wanted, chosen, last, _PAGE_ROWS):
            last = dict(found[-1])
            naming.fill_in(found)
            for result in found:
                del result["key"]
            yield from found
            if len(found) < _PAGE_ROWS:
                return

    def page(
        self, collection: str, wanted: Filter = _EVERYTHING, after_key: int | None = None, limit: int = 1000
    ) -> list[Result]:
        """In order of key, each with an excerpt of its text."""
        return self._read(browsing.page, collection, wanted, after_key, limit)

    def least_sure(
        self, collection: str, wanted: Filter, offset: int = 0, limit: int = 100, after: browsing.Doubt | None = None
    ) -> list[Result]:
        """The largest radius first. `after` is the radius and the key of a result to go on from."""
        return self._read(browsing.least_sure, collection, wanted, offset, limit, after)

    def counts(self, collection: str, wanted: Filter = _EVERYTHING, by: Grouping = "source") -> list[dict[str, Any]]:
        """For each group of results, its labels and its `count`."""
        if by not in get_args(Grouping):
            raise InputError(f"Results cannot be counted by {by!r}: choose from {', '.join(get_args(Grouping))}.")
        if by in naming.FIELDS:
            with self._session.connected() as connection:
                naming.catch_up(connection)
        return self._read(browsing.counts, collection, wanted, by)

    def extent(self, collection: str, wanted: Filter = _EVERYTHING) -> list[float] | None:
        return self._read(browsing.extent, collection, wanted)

    def tile(self, collection: str, wanted: Filter, z: int, x: int, y: int) -> bytes:
        return self._read(browsing.tile, collection, wanted, z, x, y)

    def whole(self, key: int) -> Result | None:
        """One result, with its text and its mentions."""
        with self._session.connected() as connection, snapshot(connection):
            if result := browsing.whole(connection, key):
                result["mentions"] = reading.of_document(connection, key)
        naming.fill_in([result] if result else [])
        return result

    def has_document(self, key: int) -> bool:
        """A document that waits in the queue has no result."""
        with self._session.connected() as connection:
            return browsing.has_document(connection, key)

    def circle(self, lat: float, lon: float, radius_km: float) -> dict[str, Any]:
        """As GeoJSON that is valid across the antimeridian and at the poles."""
        with self._session.connected() as connection:
            return browsing.circle(connection, lat, lon, radius_km)

    def _read(self, query: Callable[..., T], collection: str, wanted: Filter, *arguments: Any) -> T:
        with self._session.connected() as connection:
            if wanted.area:
                naming.catch_up(connection)
            return query(connection, collection, checks.export_filter(wanted), *arguments)
