"""Training, model versions, and the checks that use a model."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from geostore.client.servers import waiting
from geostore.client.servers.session import Session
from geostore.errors import InputError
from geostore.store import collections
from geostore.store.collections import Collection
from geostore.store.models import models, parts, trainings
from geostore.store.server.database import Connection

if TYPE_CHECKING:
    from geostore.methods.settings import Settings


def settings_for(
    collection: Collection | None, method: str | None, preset: str | None, overrides: Mapping[str, Any] | None
) -> "Settings":
    """A method or a preset starts afresh. Otherwise the overrides change what the collection remembers."""
    from geostore.jobs.training.scheduling import remembered_settings
    from geostore.methods.settings import Settings, choose_settings

    if method or preset or collection is None:
        return choose_settings(method, preset, **(overrides or {}))
    return Settings.from_json(remembered_settings(collection).to_json() | dict(overrides or {}))


class Models:
    def __init__(self, session: Session) -> None:
        self._session = session

    def train(
        self,
        collection: str | None = None,
        *,
        method: str | None = None,
        preset: str | None = None,
        settings: Mapping[str, Any] | None = None,
        full: bool = False,
        wait: bool = True,
    ) -> models.Version | None:
        """Learn what has changed, or with `full` everything anew. Returns the new version, or None if nothing had."""
        from geostore.jobs.training import scheduling

        with self._session.connected() as connection:
            found = collections.named(connection, collection)
            self._session.check_workers()
            training_id = scheduling.request(connection, found, settings_for(found, method, preset, settings), full)
            if training_id is None or not wait:
                return models.by_id(connection, training_id)
        return waiting.for_training(self._session, training_id)

    def progress(self, training_id: int) -> dict[str, Any] | None:
        """How far a training is, or None if it found nothing to learn or its model was pruned."""
        with self._session.connected() as connection:
            if (version := models.by_id(connection, training_id)) is None:
                return None
            _, done, known = trainings.progress(connection, training_id)
        state = "done" if version.state == "ready" else version.state
        return {"id": version.id, "state": state, "steps_done": done, "steps": known, "note": version.note}

    def versions(self, collection: str | None = None) -> list[dict[str, Any]]:
        with self._session.connected() as connection:
            return models.describe(connection, collections.named(connection, collection).id)

    def compare(self, collection: str | None, first: int, second: int) -> dict[str, Any]:
        """The out-of-fold errors of two versions (a and b) on the examples that both scored."""
        from geostore.jobs.training.workspace import StoredParts
        from geostore.methods.training.compare_versions import compare_models

        with self._session.connected() as connection:
            found = collections.named(connection, collection)
            both = [StoredParts(connection, _usable(connection, found, model_id)) for model_id in (first, second)]
            return compare_models(*both)._asdict()

    def activate(self, collection: str | None, model_id: int) -> None:
        """The collection also takes the version's settings, so that later trainings follow from it."""
        with self._session.connected() as connection, connection.transaction():
            found = collections.named(connection, collection)
            collections.by_id(connection, found.id, "FOR NO KEY UPDATE")
            version = _usable(connection, found, model_id)
            models.activate(connection, found.id, version.id)
            models.update(connection, version.id, note=None)
            collections.update(connection, found.id, settings=version.settings)

    def roll_back(self, collection: str | None = None) -> int:
        """Activate the version that the active one replaced, or else the newest before it. Returns its id."""
        with self._session.connected() as connection:
            found = collections.named(connection, collection)
            versions = {version.id: version for version in models.of_collection(connection, found.id)}
        active = versions.get(found.active_model_id or 0)
        usable = (v for v in versions.values() if v.state == "ready" and not (v.note or v.outdated))
        earlier = [v.id for v in usable if active and v.id < active.id]
        if not (active and earlier):
            raise InputError(f"Collection {found.name!r} has no earlier model to go back to.")
        target = active.parent_id if active.parent_id in earlier else earlier[-1]
        self.activate(found.name, target)
        return target

    def prune(self, collection: str | None = None, keep: int = 0) -> list[int]:
        """Delete every version but the active one and the `keep` newest. Returns the ids of those deleted."""
        with self._session.connected() as connection:
            pruned = models.prune(connection, collections.named(connection, collection).id, keep)
            parts.compact(connection)
        return pruned

    def automate(
        self,
        collection: str | None = None,
        *,
        after_changes: int | None = None,
        every: timedelta | None = None,
        refresh: bool = False,
    ) -> None:
        """Retrain once this many examples have changed, or at this interval if any has. With neither, never.

        With `refresh`, each such retraining also has the results of older models answered again.
        """
        if (after_changes is not None and after_changes < 1) or (every is not None and every <= timedelta()):
            raise InputError("The number of changes and the interval must be above 0.")
        with self._session.connected() as connection:
            found = collections.named(connection, collection)
            collections.update(
                connection,
                found.id,
                retrain_after_changes=after_changes,
                retrain_every=every,
                refresh_after_retraining=refresh,
            )

    def keep(self, collection: str | None, versions: int) -> None:
        """Set how many of the newest versions outlast a training. The active one always does."""
        if versions < 1:
            raise InputError("Keep at least one version.")
        with self._session.connected() as connection:
            collections.update(connection, collections.named(connection, collection).id, keep_versions=versions)

    def doubts(self, collection: str | None = None) -> list[dict[str, Any]]:
        """The examples whose text contradicts their position, and pile-ups on one point."""
        from geostore.jobs.suspect_examples import suspect_examples

        with self._session.connected() as connection:
            return suspect_examples(connection, collections.named(connection, collection).id)


def _usable(connection: Connection, collection: Collection, model_id: int) -> models.Version:
    version = models.by_id(connection, model_id)
    if version is None or version.collection_id != collection.id or version.state != "ready":
        raise InputError(f"Collection {collection.name!r} has no finished model {model_id}: see `geostore models`.")
    if version.outdated:
        raise InputError(f"Model {model_id} can no longer be used, because {version.outdated}: train a new one.")
    return version
