"""Decides when a collection is trained. The workers do the training."""

from datetime import datetime
from typing import Any

from geostore.errors import InputError
from geostore.jobs.training.renewal import is_readable
from geostore.methods.settings import Settings, choose_settings
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.documents import examples
from geostore.store.models import models, trainings
from geostore.store.server.database import Connection, value

_UNFINISHED = ("waiting", "training")


def can_follow(version: models.Version | None, settings: dict[str, Any]) -> bool:
    """Whether a training with these settings can build on a version."""
    return bool(version and is_readable(version) and version.settings == settings)


def remembered_settings(collection: Collection) -> Settings:
    return Settings.from_json(collection.settings) if collection.settings else choose_settings()


def request(connection: Connection, collection: Collection, settings: Settings, full: bool) -> int | None:
    """The id of a training that will learn every change so far, or None if the active model has learnt them."""
    with connection.transaction():
        collection = collections.by_id(connection, collection.id, "FOR NO KEY UPDATE") or collection
        active = models.by_id(connection, collection.active_model_id)
        changes = examples.clock(connection, collection.id).changed
        if active is None and not examples.count(connection, collection.id):
            raise InputError(f"Collection {collection.name!r} has no examples: add rows that have a position first.")
        wanted = settings.to_json()
        collections.update(connection, collection.id, settings=wanted)
        unfinished = [v for v in models.of_collection(connection, collection.id) if v.state in _UNFINISHED]
        if unfinished:
            last = unfinished[-1]
            is_as_good = last.settings == wanted and last.from_scratch >= full and not last.automatic
            if is_as_good and (last.state == "waiting" or last.changes_seen == changes):
                return last.id
        elif active and not full and active.changes_seen == changes and can_follow(active, wanted):
            return None
        training_id = trainings.reserve_id(connection)
        trainings.request(connection, training_id, collection.id, wanted, changes, from_scratch=full)
        return training_id


def request_if_new(connection: Connection, collection: Collection, settings: Settings, training_id: int) -> int | None:
    """Changes that a version has learnt are not new, even if it was rolled back or held back."""
    wanted = settings.to_json()
    collections.update(connection, collection.id, settings=wanted)
    active = models.by_id(connection, collection.active_model_id)
    changes = examples.clock(connection, collection.id).changed
    ready = [version for version in models.of_collection(connection, collection.id) if version.state == "ready"]
    if active is None:
        is_needed = examples.count(connection, collection.id) > 0
    else:
        is_needed = not can_follow(active, wanted) or changes > max(version.changes_seen or 0 for version in ready)
    if not is_needed:
        return None
    trainings.request(connection, training_id, collection.id, wanted, changes)
    return training_id


def request_due(connection: Connection) -> None:
    """Start the automatic retrainings whose number of changes, or whose time, has come."""
    now = value(connection, "SELECT now()")
    for listed in collections.every(connection):
        if _is_due(connection, listed, now):
            with connection.transaction():
                collection = collections.by_id(connection, listed.id, "FOR NO KEY UPDATE SKIP LOCKED")
                if collection and _is_due(connection, collection, now):
                    settings = remembered_settings(collection).to_json()
                    changes = examples.clock(connection, collection.id).changed
                    training_id = trainings.reserve_id(connection)
                    trainings.request(connection, training_id, collection.id, settings, changes, automatic=True)


def _is_due(connection: Connection, collection: Collection, now: datetime) -> bool:
    after_changes, every = collection.retrain_after_changes, collection.retrain_every
    if after_changes is None and every is None:
        return False
    versions = models.of_collection(connection, collection.id)
    if any(version.state in _UNFINISHED for version in versions):
        return False
    seen = max((version.changes_seen or 0 for version in versions), default=0)
    changes = examples.clock(connection, collection.id).changed - seen
    if changes == 0 or (collection.active_model_id is None and not examples.count(connection, collection.id)):
        return False
    is_time = every is not None and all(now - version.requested_at >= every for version in versions)
    return is_time or (after_changes is not None and changes >= after_changes)
