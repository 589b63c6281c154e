"""Takes in files as one transaction, so that a command that is cut short has stored either all or nothing."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from geostore.files.rows import Source
from geostore.jobs.loading.identity import Claim
from geostore.jobs.loading.loader import Loader
from geostore.jobs.loading.report import Load
from geostore.jobs.training import scheduling
from geostore.store import collections
from geostore.store.documents import sources
from geostore.store.models import trainings
from geostore.store.queue import queue
from geostore.store.server.database import Connection, indexed_transaction

if TYPE_CHECKING:
    from geostore.methods.settings import Settings

_KEYS_A_STATEMENT = 50_000


class Intake(NamedTuple):
    files: Sequence[Source]
    training_files: Sequence[Source]
    collection: str | None  # None for the first file's own
    sync: bool
    update: bool
    terms: queue.Terms


class Receipt(NamedTuple):
    collection: collections.Collection
    loads: list[Load]  # of the files, then of the training files
    training_id: int | None


def add(connection: Connection, intake: Intake, advance: Callable[[int], None]) -> Receipt:
    with connection.transaction():
        return _load(connection, intake, advance)


def add_for_geocoding(
    connection: Connection,
    intake: Intake,
    settings_for: Callable[[collections.Collection], "Settings"],
    advance: Callable[[int], None],
) -> Receipt:
    """Also ask for a training if there is anything new to learn, and have the files' rows answered after it."""
    with connection.transaction():
        terms = intake.terms._replace(training_id=trainings.reserve_id(connection))
        collection, loads, _ = _load(connection, intake._replace(terms=terms), advance)
        # No model becomes active and no batch is committed between this look at the models and the commit.
        collection = collections.by_id(connection, collection.id, "FOR NO KEY UPDATE") or collection
        training_id = scheduling.request_if_new(connection, collection, settings_for(collection), terms.training_id)
        with indexed_transaction(connection):
            for load in loads[: len(intake.files)]:
                for start in range(0, len(load.kept_keys), _KEYS_A_STATEMENT):
                    keys = load.kept_keys[start : start + _KEYS_A_STATEMENT]
                    queue.renew(connection, keys, terms, retraining=training_id is not None)
    return Receipt(collection, loads, training_id)


def _load(connection: Connection, intake: Intake, advance: Callable[[int], None]) -> Receipt:
    connection.execute("SET LOCAL jit = off")
    if intake.collection is None:
        collection = collections.ensure_for_source(connection, intake.files[0].identity, intake.files[0].name)
    else:
        collection = collections.ensure(connection, intake.collection)
    collections.lock_for_loading(connection, collection.id)
    file_ids, training_ids = (
        [sources.ensure(connection, collection.id, source.identity) for source in group]
        for group in (intake.files, intake.training_files)
    )
    claims = chain(
        (Claim(source_id, intake.update, training_ids) for source_id in file_ids),
        (Claim(source_id, intake.update, file_ids) for source_id in training_ids),
    )
    loads = []
    for source, claim in zip([*intake.files, *intake.training_files], claims, strict=True):
        loader = Loader(connection, collection.id, source, claim, intake.terms)
        loads.append(loader.run(intake.sync, advance))
        loads[-1].collection = collection.name
    return Receipt(collection, loads, None)
