"""The client, and what it does with single documents and texts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from geostore.client import checks
from geostore.client.corrections import CorrectionMethods
from geostore.client.documents.frames import FrameMethods
from geostore.client.documents.jobs import Jobs
from geostore.client.gazetteer import Gazetteer
from geostore.client.mentions import MentionMethods
from geostore.client.models import Models
from geostore.client.places import Places
from geostore.client.reporter import Reporter
from geostore.client.servers import waiting
from geostore.client.servers.session import Session
from geostore.errors import GeostoreError, InputError
from geostore.store import collections
from geostore.store.documents import documents, examples
from geostore.store.mentions import upkeep
from geostore.store.models import models
from geostore.store.models.versions import OutdatedModel
from geostore.store.queue import queue, requests, workers
from geostore.store.server import status
from geostore.store.server.database import Connection

if TYPE_CHECKING:
    from sqlalchemy import Engine

    from geostore.client.browsing import Browse


class Client(FrameMethods, MentionMethods, CorrectionMethods):
    """A store: the one at `database_url` or GEOSTORE_DATABASE_URL, or else the embedded one, which it starts.

    It connects on first use, and may be shared between threads. Where a collection may be None, that is the store's
    only one. Whatever a user can put right is raised as `GeostoreError`.
    """

    def __init__(self, database_url: str | None = None, reporter: Reporter | None = None) -> None:
        self.session = Session(database_url, reporter or Reporter())
        self.models = Models(self.session)
        self.places = Places(self.session)
        self.gazetteer = Gazetteer(self.session)
        self.jobs = Jobs(self.session)
        self.train, self.lookup = self.models.train, self.gazetteer.lookup

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.close()

    @property
    def connection(self) -> Connection:
        """This thread's psycopg connection, in autocommit mode."""
        return self.session.connection

    @property
    def engine(self) -> "Engine":
        """A SQLAlchemy engine on the store, for queries on `geostore.tables`."""
        return self.session.engine

    @cached_property
    def browse(self) -> "Browse":
        from geostore.client.browsing import Browse

        return Browse(self.session)

    def reporting_to(self, reporter: Reporter) -> Self:
        """A client on the same connections, whose loads and exports tell another reporter of their progress."""
        other = copy(self)
        other.session = copy(self.session)
        other.session.reporter = reporter
        return other

    def ping(self) -> None:
        """Raise unless the store can be used."""
        with self.session.connected():
            pass

    def migrate(self) -> None:
        self.session.migrate()

    def status(self) -> dict[str, Any]:
        with self.session.connected() as connection:
            return status.read(connection)

    def count_examples(self, collection: str | None = None) -> int:
        with self.session.connected() as connection:
            return examples.count(connection, collections.named(connection, collection).id)

    def enqueue(self, collection: str, id: str, text: str, title: str = "", mentions: bool = False) -> None:
        """Add or update one document, which may not be one from a file. `wait` waits for its result."""
        self.enqueue_many(collection, {id: text}, [title], mentions)

    def enqueue_many(
        self, collection: str, texts: Mapping[str, str], titles: Sequence[str] | None = None, mentions: bool = False
    ) -> int:
        """Add or update documents, given as texts by id. Returns how many were new or changed."""
        if not isinstance(texts, Mapping):
            raise InputError(f"Give the texts as a dict by id, not a {type(texts).__name__}.")
        ids, contents, headings = checks.ids(texts), checks.texts(texts.values()), checks.texts(titles or [])
        if headings and len(headings) != len(ids):
            raise InputError("Give one title for each text, or none.")
        with self.session.connected() as connection, connection.transaction():
            collections.ensure(connection, collection)
            changed, notices = documents.put(connection, collection, ids, contents, headings)
            if mentions:
                upkeep.keep(connection, collection)
        for notice in notices:
            self.session.reporter.say(notice)
        return changed

    def wait(self, collection: str | None = None) -> None:
        """Wait for the trainings and the documents that are queued now: in one collection, or with None in all."""
        with self.session.connected() as connection:
            chosen = [collections.named(connection, collection)] if collection else collections.every(connection)
            versions = [version for each in chosen for version in models.of_collection(connection, each.id)]
        for version in versions:
            if version.state in ("waiting", "training"):
                waiting.for_training(self.session, version.id)
        with self.session.connected() as connection:
            keys = queue.keys_in(connection, chosen[0].id if collection else None)
        waiting.for_documents(self.session, keys)

    def results(
        self, collection: str | None = None, ids: Iterable[str] | None = None, **filters: Any
    ) -> Iterator[dict[str, Any]]:
        """The results in order of id, with the filters of `export`. A document that is still queued has none."""
        return self.browse.every(collection, ids, checks.named_filters(filters))

    def locate(self, text: str, collection: str | None = None, **options: Any) -> dict[str, Any]:
        """`locate_many` for one text."""
        return self.locate_many([text], collection, **options)[0]

    def locate_many(
        self,
        texts: Iterable[str],
        collection: str | None = None,
        *,
        max_radius_km: float | None = None,
        within: str | None = None,
        explain: bool = False,
        mentions: bool = False,
        in_process: bool = False,
    ) -> list[dict[str, Any]]:
        """Answer at once and store nothing. With no collection, the starter answers.

        A warm worker does the work. With `in_process`, or if no worker runs, this process loads the model and keeps it.
        """
        checks.confinement(max_radius_km, within)
        question: dict[str, Any] = {
            "texts": checks.texts_or_missing(texts),
            "max_radius_km": max_radius_km,
            "within": within,
            "mentions": mentions,
        }
        with self.session.connected() as connection:
            question["collection_id"] = None if collection is None else collections.named(connection, collection).id
            if in_process or not (self.session.is_embedded or workers.alive(connection)):
                from geostore.jobs.geocoding.locating import locate

                with suppress(OutdatedModel):  # A worker answers once it has trained the model again.
                    return locate(connection, **question, explain=explain)
            self.session.check_workers()
            request_id = requests.ask(connection, question | {"explain": explain})
        reply: dict[str, Any] = {}

        def is_answered(connection: Connection) -> bool:
            reply.update(requests.collect(connection, request_id) or {})
            return bool(reply)

        self.session.wait_until(is_answered)
        if "error" in reply:
            raise GeostoreError(reply["error"])
        return reply["answers"]

    def collection_of(self, id: str) -> str:
        """The name of the only collection that has a document with this id."""
        with self.session.connected() as connection:
            return collections.holding(connection, checks.ids(id)[0]).name

    def remove(self, collection: str | None, ids: Iterable[str]) -> int:
        """Erase documents or rejected rows, with their corrections, or none if an id is unknown. Returns how many."""
        wanted = checks.ids(ids)
        with self.session.connected() as connection:
            name = collections.named(connection, collection).name
            return documents.remove(connection, name, wanted)

    def remove_collection(self, collection: str) -> int:
        """Delete a collection with its documents, models and places. Returns how many documents it had."""
        with self.session.connected() as connection:
            return collections.remove(connection, collections.named(connection, collection).id)

    def refresh(self, collection: str | None = None) -> int:
        """Queue again what was answered by another model or with other places. Returns how many documents."""
        with self.session.connected() as connection:
            return queue.refresh(connection, collections.named(connection, collection).id)

    def failures(self, collection: str | None = None) -> list[dict[str, Any]]:
        """The documents that were set aside, with their errors: in one collection, or with None in all."""
        with self.session.connected() as connection:
            return queue.failures(connection, collections.named(connection, collection).id if collection else None)

    def retry(self, collection: str | None = None) -> int:
        """Queue the documents that `failures` lists again. Returns how many."""
        with self.session.connected() as connection:
            chosen = [collections.named(connection, collection)] if collection else collections.every(connection)
            return sum(queue.refresh(connection, each.id, "failed") for each in chosen)
