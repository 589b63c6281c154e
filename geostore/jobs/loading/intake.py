"""Takes in files as one transaction, so that a command that is cut short has stored either all or nothing."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from geostore.files.rows import Source
from geostore.jobs.loading import moved_files
from geostore.jobs.loading.loader import Loader
from geostore.jobs.loading.report import Load
from geostore.jobs.training import scheduling
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.documents import corrections, documents, sources
from geostore.store.documents.merging import Origin
from geostore.store.mentions import upkeep
from geostore.store.models import trainings
from geostore.store.queue import queue
from geostore.store.server.database import Connection

if TYPE_CHECKING:
    from geostore.methods.settings import Settings


class Intake(NamedTuple):
    files: Sequence[Source]
    training_files: Sequence[Source]
    collection: str | None  # None for the first file's own
    sync: bool
    is_sync_confirmed: bool
    update: bool
    terms: queue.Terms
    say: Callable[[str], None]
    advance: Callable[[int], None]  # is told of each run of rows
    mentions: bool = False  # whether the collection is to keep them from now on


class Receipt(NamedTuple):
    collection: Collection
    loads: list[Load]  # of the files, then of the training files
    training_id: int | None


def add(connection: Connection, intake: Intake) -> list[Load]:
    _follow_moved_files(connection, intake)
    with connection.transaction():
        collection = _collection_for(connection, intake)
        loads = _load(connection, collection, intake)
        if intake.mentions:
            upkeep.keep(connection, collection.name)
        return loads


def rehearse(connection: Connection, intake: Intake) -> list[Load]:
    """What `add` would do. The load runs, and is then rolled back."""
    with connection.transaction(force_rollback=True):
        loads = add(connection, intake._replace(is_sync_confirmed=True))
    for load in loads:
        load.collection = None
    return loads


def add_for_geocoding(
    connection: Connection,
    intake: Intake,
    settings_for: Callable[[Collection], "Settings"],
    await_turn: Callable[[Collection], None],
) -> Receipt:
    """Also ask for a training if there is anything new to learn, and have the files' rows answered after it."""
    _follow_moved_files(connection, intake)
    with connection.transaction():
        collection = _collection_for(connection, intake)
        await_turn(collection)
        terms = intake.terms._replace(training_id=trainings.reserve_id(connection))
        loads = _load(connection, collection, intake._replace(terms=terms))
        # No model becomes active and no batch is committed between this look at the models and the commit.
        collection = collections.by_id(connection, collection.id, "FOR NO KEY UPDATE") or collection
        training_id = scheduling.request_if_new(connection, collection, settings_for(collection), terms.training_id)
        for load in loads[: len(intake.files)]:
            queue.renew(connection, load.kept_keys, terms, retraining=training_id is not None)
        if intake.mentions:
            upkeep.keep_after_training(connection, collection.id, terms.training_id)
    return Receipt(collection, loads, training_id)


def _follow_moved_files(connection: Connection, intake: Intake) -> None:
    """Before the load's transaction, which must not hold the collection's row while workers need it."""
    name = intake.collection
    for source in (*intake.files, *intake.training_files):
        if old_path := moved_files.follow(connection, source, name):
            intake.say(f"{source.name}: this is the file that was at {old_path}, and it keeps that file's documents.")
        name = name or collections.home_of(connection, source.identity)
        if name is None:
            return


def _collection_for(connection: Connection, intake: Intake) -> Collection:
    if intake.collection is not None:
        return collections.ensure(connection, intake.collection)
    first = intake.files[0]
    is_new = collections.home_of(connection, first.identity) is None
    collection = collections.ensure_for_source(connection, first.identity, first.name)
    if is_new and collection.name.startswith(f"{first.name}-"):
        intake.say(
            f"{first.name}: it starts the new collection {collection.name!r}. To use the examples and corrections "
            f"of the collection {first.name!r}, name that with -c."
        )
    return collection


def _load(connection: Connection, collection: Collection, intake: Intake) -> list[Load]:
    connection.execute("SET LOCAL jit = off")
    collections.lock_for_loading(connection, collection.id)
    file_ids, training_ids = (
        [sources.ensure(connection, collection.id, source.identity) for source in group]
        for group in (intake.files, intake.training_files)
    )
    loads = []
    for group, ids, unrelated in (
        (intake.files, file_ids, training_ids),
        (intake.training_files, training_ids, file_ids),
    ):
        for source, source_id in zip(group, ids, strict=True):
            last_old_key = documents.last_key(connection, collection.id)
            origin = Origin(
                collection.id, source_id, intake.update, unrelated, last_old_key, corrections.current_user()
            )
            loader = Loader(connection, source, origin, intake.terms)
            loads.append(loader.run(intake.advance))
            loads[-1].collection = collection.name
            if intake.sync:
                loader.remove_missing(intake.is_sync_confirmed)
    return loads
