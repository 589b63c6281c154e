"""What the client does with files, tables and frames. Readers and writers are imported on first use."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from geostore.client import checks
from geostore.client.models import settings_for
from geostore.client.servers import waiting
from geostore.client.servers.session import Session
from geostore.client.servers.turns import Turn
from geostore.errors import InputError
from geostore.files.options import ReadOptions
from geostore.files.rows import OutputRow, Source
from geostore.jobs.loading.report import Load
from geostore.store import collections, places
from geostore.store.documents import examples
from geostore.store.models.models import Version
from geostore.store.queue import queue
from geostore.store.results.filters import Filter
from geostore.store.server.database import Connection, snapshot

if TYPE_CHECKING:
    from geostore.jobs.loading.intake import Intake


class Geocoded(NamedTuple):
    collection: str
    examples: int
    loads: list[Load]
    training_loads: list[Load]
    trained: Version | None  # the new model, if there was anything to learn
    terms: queue.Terms | None = None  # on which the rows were answered, if that was waited for
    is_pending: bool = False  # whether `write` has yet to wait for them


class FileMethods:
    """A source is a path, "-", a PostgreSQL URL, a pandas or GeoPandas frame, or an iterable of dicts."""

    session: Session

    def preview(
        self,
        *sources: Any,
        options: ReadOptions | None = None,
        train: Sequence[Any] = (),
        collection: str | None = None,
        sync: bool = False,
        update: bool = False,
    ) -> list[Load]:
        """Count the rows of sources without storing them. With `sync`, also count what would change or be removed."""
        from geostore.jobs.loading import intake, loader

        if not sync:
            with self._opened([*sources, *train], options) as opened:
                return list(map(loader.preview, opened))
        with self._intake(sources, train, options, collection, sync, False, update) as (connection, job):
            return intake.rehearse(connection, job)

    def add(
        self,
        *sources: Any,
        collection: str | None = None,
        options: ReadOptions | None = None,
        sync: bool = False,
        confirm: bool = False,
        update: bool = False,
        mentions: bool = False,
    ) -> list[Load]:
        """Store rows with a position as examples, and queue the rest. With no collection, the first source has its own.

        `sync` removes documents that their source no longer holds, and over half of them only with `confirm`.
        `update` replaces those of other sources by id. With `mentions`, the collection keeps those from now on.
        """
        from geostore.jobs.loading import intake

        with self._intake(sources, (), options, collection, sync, confirm, update) as (connection, job):
            return intake.add(connection, job._replace(mentions=mentions))

    def geocode(
        self,
        *sources: Any,
        train: Sequence[Any] = (),
        collection: str | None = None,
        method: str | None = None,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        max_radius_km: float | None = None,
        within: str | None = None,
        options: ReadOptions | None = None,
        sync: bool = False,
        confirm: bool = False,
        update: bool = False,
        wait: bool = True,
        on_stored: Callable[[list[Load]], None] = lambda loads: None,
        turn: Turn | None = None,
        mentions: bool = False,
        overlap: bool = False,
    ) -> Geocoded:
        """Add the sources and the list `train`, train if there is anything new, and wait for the sources' results.

        Calls that wait take turns at a collection. A `turn` that is also given to `write` lasts until that has begun.
        With such a turn and `overlap`, `write` does the waiting, and writes rows while later ones are being geocoded.
        """
        from geostore.jobs.loading import intake

        checks.confinement(max_radius_km, within)
        if not isinstance(mentions, bool):
            raise InputError("`mentions` is True or False here: `write_mentions` then writes them to a file.")
        settings_for(None, method, preset, settings)  # a mistake shows before the load
        training_sources = train if isinstance(train, list | tuple) else [train]
        terms = queue.Terms(max_radius_km=max_radius_km, within=within)
        with Turn(self.session) as own_turn:
            await_turn = (turn or own_turn).take if wait else lambda found: None
            with self._intake(sources, training_sources, options, collection, sync, confirm, update) as (
                connection,
                job,
            ):
                self.session.check_workers()
                found, loads, training_id = intake.add_for_geocoding(
                    connection,
                    job._replace(terms=terms, mentions=mentions),
                    lambda found: settings_for(found, method, preset, settings),
                    await_turn,
                )
                example_count = examples.count(connection, found.id)
            on_stored(loads)
            done = Geocoded(found.name, example_count, loads[: len(sources)], loads[len(sources) :], None)
            if not wait:
                return done
            trained = waiting.for_training(self.session, training_id) if training_id else None
            if overlap and turn and not mentions:
                return done._replace(trained=trained, terms=terms, is_pending=True)
            for load in done.loads:
                waiting.for_documents(self.session, load.queued_keys + load.kept_keys)
            if mentions:  # of the rows that came with a position too
                with self.session.connected() as connection:
                    keys = queue.keys_in(connection, found.id)
                waiting.for_documents(self.session, keys)
        return done._replace(trained=trained, terms=terms)

    def write(
        self, geocoded: Geocoded, path: Any = None, turn: Turn | None = None, darwin_core: bool = False
    ) -> Counter[str]:
        """Write every row of the geocoded sources in order. Returns how many there are of each `geo_source`."""
        with self._answered(geocoded, turn) as (columns, batches):
            activity = "Geocoding" if geocoded.is_pending else "Writing"
            return self._write(geocoded.collection, path, columns, batches, darwin_core, activity)

    def export(
        self,
        collection: str | None = None,
        path: Any = None,
        darwin_core: bool = False,
        **filters: Any,
    ) -> Counter[str]:
        """Write a collection to `path`, or as CSV to standard output. Returns how many rows of each `geo_source`.

        The filters are the fields of `geostore.client.Filter`.
        """
        from geostore.jobs import exporting

        wanted = self._filter(filters)
        with self.session.connected() as connection, snapshot(connection):
            found = self.check_export(collection, path)
            columns, batches = exporting.of_collection(connection, found, wanted)
            with exporting.read_ahead(batches) as batches:
                return self._write(found.name, path, columns, batches, darwin_core, date_column=wanted.date_column)

    def check_export(self, collection: str | None, path: Any) -> collections.Collection:
        """Raise what would stop `export`, such as a path that its documents, its places or a pack were read from."""
        from geostore.files.writing import check_output
        from geostore.store.documents.sources import identities
        from geostore.store.gazetteer import packs

        with self.session.connected() as connection:
            found = collections.named(connection, collection)
            inputs = [*identities(connection, found.id).values()]
            inputs += [each["source"] for each in (*places.files(connection, found.id), *packs.every(connection))]
        files = chain(inputs, (identity.rpartition("#")[0] for identity in inputs if "#" in identity))
        check_output(path, files, may_be_map=True)
        return found

    def _filter(self, filters: dict[str, Any]) -> Filter:
        """The checked filter. One by area needs every given position to have its names first."""
        from geostore.jobs import naming

        wanted = checks.named_filters(filters)
        if wanted.area:
            with self.session.connected() as connection:
                naming.catch_up(connection)
        return wanted

    @contextmanager
    def _answered(
        self, geocoded: Geocoded, turn: Turn | None = None
    ) -> Iterator[tuple[list[str], Iterator[list[OutputRow]]]]:
        """The columns and rows. Those that another call has since had answered with other limits are answered again."""
        from geostore.jobs import exporting

        terms = geocoded.terms
        with turn or Turn(self.session) as turn:
            if geocoded.is_pending and terms:
                from geostore.client.documents.early_rows import rows_as_answered

                with self.session.connected() as connection:
                    turn.take(collections.named(connection, geocoded.collection))
                yield rows_as_answered(self.session, geocoded.loads, terms)
                return
            while True:
                with self.session.connected() as connection:
                    with snapshot(connection):
                        keys = exporting.not_as_asked(connection, geocoded.loads, terms) if terms else []
                        if not (keys and terms):
                            turn.end()
                            source_ids = [load.source_id for load in geocoded.loads]
                            columns, batches = exporting.of_sources(connection, source_ids)
                            with exporting.read_ahead(batches) as batches:
                                yield columns, batches
                            return
                    turn.take(collections.named(connection, geocoded.collection))
                    queue.renew(connection, keys, terms, retraining=False)
                waiting.for_documents(self.session, keys)

    def _write(
        self,
        collection: str,
        path: Any,
        columns: list[str],
        batches: Iterator[list[OutputRow]],
        darwin_core: bool = False,
        activity: str = "Writing",
        date_column: str | None = None,
    ) -> Counter[str]:
        from geostore.files.round_trip.darwin_core import filled
        from geostore.files.writing import is_map, write_rows

        if darwin_core:
            columns, batches = filled(columns, batches)
        counts: Counter[str] = Counter()

        def counted() -> Iterator[list[OutputRow]]:
            with self.session.reporter.progress(activity) as show:
                for rows in batches:
                    counts.update([row.source for row in rows])
                    yield rows
                    if path is not None:  # a bar would tangle with rows on the terminal
                        show(counts.total(), None)

        if is_map(path):  # All keys are fetched first: they may come as they are geocoded, and on its connection.
            self._write_map(collection, path, [[row.key for row in rows if row.key] for rows in counted()], date_column)
        else:
            write_rows(path, columns, counted())
        return counts

    def _write_map(
        self,
        collection: str,
        path: Any,
        keys: Sequence[list[int]],
        date_column: str | None,
        first_layer: str = "documents",
    ) -> int:
        """Returns how many points its first layer has."""
        from geostore.jobs.map_export import write_map

        found, say = self.check_export(collection, path), self.session.reporter.say
        with self.session.connected() as connection:
            contents = write_map(connection, found, keys, path, say, date_column, first_layer)
        return len(contents.layers.get(first_layer, {}).get("lat", ()))

    @contextmanager
    def _intake(
        self,
        sources: Sequence[Any],
        training_sources: Sequence[Any],
        options: ReadOptions | None,
        collection: str | None,
        sync: bool,
        confirm: bool,
        update: bool,
    ) -> Iterator[tuple[Connection, "Intake"]]:
        from geostore.jobs.loading.intake import Intake

        every, say = [*sources, *training_sources] if sources else [], self.session.reporter.say
        with self._opened(every, options) as opened, self.session.connected() as connection, self._rows() as advance:
            files, training = opened[: len(sources)], opened[len(sources) :]
            yield connection, Intake(files, training, collection, sync, confirm, update, queue.Terms(), say, advance)

    @contextmanager
    def _opened(self, sources: Sequence[Any], options: ReadOptions | None) -> Iterator[list[Source]]:
        from geostore.files.reading import open_sources

        if not sources:
            raise InputError("Name at least one file.")
        with ExitStack() as stack:
            with self._rows("Reading") as advance:
                opened = stack.enter_context(open_sources(sources, options, advance))
            for source in opened:
                self.session.reporter.say(f"{source.name}: {source.choice}")
            yield opened

    @contextmanager
    def _rows(self, activity: str = "Loading") -> Iterator[Callable[[int], None]]:
        total = 0
        with self.session.reporter.progress(activity) as show:

            def advance(rows: int) -> None:
                nonlocal total
                total += rows
                show(total, None)

            yield advance
