"""A collection's own places and ignored names. They count from the next answer on, with no training."""

from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from geostore.client import checks
from geostore.client.mentions import catch_up
from geostore.client.reporter import Progress
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.files.options import ReadOptions
from geostore.jobs.loading.report import Load
from geostore.store import collections, places
from geostore.store.mentions import reading


class Places:
    def __init__(self, session: Session) -> None:
        self._session = session

    def add(self, source: Any, collection: str | None = None, options: ReadOptions | None = None) -> Load:
        """Store a source's names with their positions, in place of what it gave before. `added` counts the names."""
        from geostore.files.gazetteer.places import read_places

        path = _file_identity(source)
        load, digest = Load(Path(path).name if path else "places"), sha256()

        def names(show: Progress) -> Iterator[tuple]:
            for rows in read_places(source, options):
                if path is None:  # a pipe, table or frame is the same source if it has the same content
                    digest.update(repr(rows).encode())
                for row in rows:
                    if row.problem:
                        load.reject(row.line, row.problem)
                        continue
                    load.added += 1 + len(row.alternate_names)
                    yield from ((name, row.lat, row.lon, row.population) for name in (row.name, *row.alternate_names))
                show(load.added, None)

        with self._session.connected() as connection, connection.transaction():
            # Places may come before any document, so a new name makes a collection.
            found = collections.ensure(connection, collection) if collection else collections.named(connection, None)
            with self._session.reporter.progress("Loading") as show:
                stored = places.add(connection, found.id, names(show))
            if not load.added:
                raise load.nothing_usable()
            load.collection = found.name
            places.publish(connection, found.id, stored, path or f"data:{digest.hexdigest()[:16]}")
        return load

    def remove(self, collection: str | None = None, path: str | None = None) -> int:
        """Delete the places that came from one file, or all. Returns how many names."""
        with self._session.connected() as connection, connection.transaction():
            collection_id = collections.named(connection, collection).id
            known = [file["source"] for file in places.files(connection, collection_id)]
            identity = path if path is None or path in known else str(Path(path).expanduser().resolve())
            if identity is not None and identity not in known:
                raise InputError(f"No places came from {path}: `geostore places list` names their files.")
            return places.remove(connection, collection_id, identity)

    def ignore(self, names: Iterable[str], collection: str | None = None, ignored: bool = True) -> int:
        """Stop taking these names for places, or with `ignored=False` start again. Returns how many changed."""
        wanted = [name.strip() for name in checks.texts(names) if name.strip()]
        with self._session.connected() as connection, connection.transaction():
            collection_id = collections.named(connection, collection).id
            return places.set_ignored(connection, collection_id, wanted, ignored)

    def unknown(self, collection: str | None = None, limit: int = 50) -> list[dict[str, Any]]:
        """The commonest names that are surely places, but that the gazetteer lacks. It keeps mentions from now on."""
        if type(limit) is not int or not 0 < limit < 2**31:
            raise InputError(f"The limit must be a whole number above 0, not {limit!r}.")
        with self._session.connected() as connection:
            found = collections.named(connection, collection)
        catch_up(self._session, found)
        with self._session.connected() as connection:
            return reading.unknown_names(connection, found.id, limit)

    def describe(self, collection: str | None = None) -> dict[str, Any]:
        with self._session.connected() as connection:
            collection_id = collections.named(connection, collection).id
            return {
                "files": places.files(connection, collection_id),
                "ignored": places.ignored(connection, collection_id),
            }


def _file_identity(source: Any) -> str | None:
    if isinstance(source, str | Path) and (path := Path(source).expanduser()).is_file():
        return checks.text(str(path.resolve()))
    return None
