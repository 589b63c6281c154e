"""Trains again, with their own settings, the models that an upgrade or a change of gazetteer has left behind.

A model of another format or built-in gazetteer cannot be read, so its collection's work waits for the new one.
A model that has only missed a change of packs goes on answering meanwhile.
"""

import logging
from contextlib import suppress
from uuid import UUID

from geostore.errors import GeostoreError, InputError
from geostore.gazetteer.version import gazetteer_version
from geostore.methods.settings import Settings
from geostore.methods.versions import FORMAT_VERSION
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.documents import examples
from geostore.store.gazetteer.packs import version as packs_version
from geostore.store.models import models, trainings, versions
from geostore.store.models.versions import Engine, OutdatedModel
from geostore.store.server.database import Connection, brief_transaction

_log = logging.getLogger(__name__)


def engine() -> Engine:
    return Engine(FORMAT_VERSION, gazetteer_version())


def is_readable(version: models.Version) -> bool:
    """Whether this installation can use the version's parts."""
    return (version.format_version, version.gazetteer_version) == engine()


def renew_outdated(connection: Connection, worker_id: UUID) -> None:
    """Workers that differ renew nothing, or each would undo the other's work for ever."""
    versions.report_engine(connection, worker_id, engine())
    if len(versions.hosts_by_engine(connection)) > 1:
        return
    versions.adopt(connection, engine())
    for collection_id in versions.due_for_renewal(connection, engine()):
        with brief_transaction(connection):
            collection = collections.by_id(connection, collection_id, "FOR NO KEY UPDATE SKIP LOCKED")
            if collection and versions.due_for_renewal(connection, engine(), collection_id):
                _request(connection, collection)


def check_workers_agree(connection: Connection) -> None:
    if len(hosts := versions.hosts_by_engine(connection)) > 1:
        raise GeostoreError(
            f"The workers on {hosts[0]} and {hosts[1]} have different versions of geostore or of its data packages: "
            "install the same on both, and restart them."
        )


def why_unreadable(connection: Connection, collection: Collection, active: models.Version) -> GeostoreError:
    check_workers_agree(connection)
    latest = models.of_collection(connection, collection.id)[-1]
    if latest.state == "failed" and is_readable(latest) and latest.packs_version == packs_version(connection):
        return GeostoreError(
            f"Model {active.id} is outdated, and training it again failed ({latest.note}): "
            f"put that right, then run `geostore train -c {collection.name}`."
        )
    return OutdatedModel(f"Model {active.id} is outdated, and the workers train it again: see `geostore status`.")


def _request(connection: Connection, collection: Collection) -> None:
    active = models.by_id(connection, collection.active_model_id)
    assert active, "only a collection with a model is due"
    settings = active.settings
    with suppress(InputError):  # Then the training fails, and says which setting is at fault.
        settings = Settings.from_json(settings).to_json()
    changes, training_id = examples.clock(connection, collection.id).changed, trainings.reserve_id(connection)
    trainings.request(connection, training_id, collection.id, settings, changes, from_scratch=True, automatic=True)
    reason = active.outdated or "the gazetteer's packs have changed"
    _log.info("Model %s of collection %r will be trained again, because %s.", active.id, collection.name, reason)
