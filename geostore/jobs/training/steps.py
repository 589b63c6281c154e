"""Runs the engine's training steps on a stored workspace, and activates the model once it is whole."""

import logging

import psycopg

from geostore.jobs.gazetteer import gazetteer_arrays
from geostore.jobs.geocoding.active_model import compile_parts
from geostore.jobs.memory import give_back_memory_if_grown
from geostore.jobs.training import renewal
from geostore.jobs.training.renewal import is_readable
from geostore.jobs.training.scheduling import can_follow
from geostore.jobs.training.workspace import StoredParts, StoredWorkspace
from geostore.methods.settings import Settings
from geostore.methods.training.compare_versions import compare_models
from geostore.methods.training.stages import Stage
from geostore.methods.training.steps import count_changes, first_step, run_step, summary
from geostore.methods.training.workspace import Step
from geostore.store import collections
from geostore.store.documents import examples
from geostore.store.gazetteer.packs import version as packs_version
from geostore.store.models import models, parts, trainings
from geostore.store.models.models import Version
from geostore.store.models.trainings import ClaimedStep
from geostore.store.queue import queue
from geostore.store.server.database import Connection, brief_transaction, snapshot, value, wake_workers

# It needs no calibration, so it runs beside the folds, and geocoding on its machine then goes straight on.
_COMPILATION = Step(Stage.EXAMINE, kind="compile", arguments={})
_ACTIVATION = Step(stage=2**31 - 1, kind="activate", arguments={})

_log = logging.getLogger(__name__)


def run_next_step(connection: Connection, lease: int) -> bool:
    """Returns whether there was a step to run."""
    _start_next(connection)
    step = trainings.claim_step(connection, lease)
    version = step and models.by_id(connection, step.model_id)
    if not (step and version):
        return False
    if not is_readable(version):
        renewal.check_workers_agree(connection)
        with brief_transaction(connection):
            trainings.start_over(connection, version.id)
        _log.info("Training %s was begun by another version of geostore, and starts again.", version.id)
        return True
    try:
        run = _activate if step.kind == _ACTIVATION.kind else _run_first if version.examples is None else _run
        run(connection, version, step, lease)
    except (psycopg.OperationalError, OSError):
        raise  # the fault is not the step's, so it runs again
    except Exception as error:
        _log.exception("Training %s failed in its step %r.", version.id, step.kind)
        with brief_transaction(connection):
            if trainings.finish_step(connection, step.id, lease):
                trainings.end(connection, version.id, "failed", f"{type(error).__name__}: {error}")
    give_back_memory_if_grown()
    return True


def _start_next(connection: Connection) -> None:
    with brief_transaction(connection):
        version = models.by_id(connection, trainings.start_next(connection))
        if version is None:
            return
        parent = models.by_id(connection, version.parent_id)
        packs = packs_version(connection)
        follows = parent and parent.packs_version == packs and can_follow(parent, version.settings)
        from_scratch = version.from_scratch or not follows
        if parent and not from_scratch:
            parts.inherit(connection, version.id, parent.id)
        made_with = renewal.engine()._asdict() | {"packs_version": packs, "outdated": None}
        models.update(connection, version.id, from_scratch=from_scratch, **made_with)
        trainings.add_steps(
            connection, version.id, [first_step(from_scratch, version.automatic, split=True), _COMPILATION, _ACTIVATION]
        )
    kind = "automatic" if version.automatic else "requested"
    _log.info("Training %s of collection %s started (%s).", version.id, version.collection_id, kind)


def _run_first(connection: Connection, version: Version, step: ClaimedStep, lease: int) -> None:
    """The first step sees one snapshot of the examples. A change after it counts as not yet learnt."""
    with StoredWorkspace(connection, version) as workspace:
        with snapshot(connection):
            clock, inventory = examples.clock(connection, version.collection_id), workspace.inventory()
            count = len(inventory.keys)
            is_needed = count > 0 and (version.from_scratch or count_changes(workspace, inventory) > 0)
            following = _compute(connection, version, step, workspace) if is_needed else []
        seen = {"changes_seen": clock.changed, "retired_seen": clock.retired}
        with brief_transaction(connection):
            if not trainings.finish_step(connection, step.id, lease):
                return
            if is_needed:
                models.update(connection, version.id, examples=count, **seen)
                workspace.commit()
                trainings.add_steps(connection, version.id, following)
                return
            if count == 0:
                models.activate(connection, version.collection_id, None)
            elif version.parent_id:
                models.update(connection, version.parent_id, **seen)
            models.delete(connection, version.collection_id, [version.id])
            wake_workers(connection)
        _log.info("Training %s found nothing to learn.", version.id)


def _run(connection: Connection, version: Version, step: ClaimedStep, lease: int) -> None:
    with StoredWorkspace(connection, version) as workspace:
        following = _compute(connection, version, step, workspace)
        with brief_transaction(connection):
            if trainings.finish_step(connection, step.id, lease):
                workspace.commit()
                trainings.add_steps(connection, version.id, following)


def _compute(connection: Connection, version: Version, step: ClaimedStep, workspace: StoredWorkspace) -> list[Step]:
    if step.kind == _COMPILATION.kind:
        compile_parts(connection, version, workspace)
        return []
    places = gazetteer_arrays(connection, collections.by_id(connection, version.collection_id))
    return run_step(Step(*step[2:]), Settings.from_json(version.settings), workspace, places=places)


def _activate(connection: Connection, version: Version, step: ClaimedStep, lease: int) -> None:
    whole = StoredParts(connection, version)
    description = summary(whole)
    objection = _objection(connection, version, whole) if version.automatic else None
    with brief_transaction(connection):
        if not trainings.finish_step(connection, step.id, lease):
            return
        collection = collections.by_id(connection, version.collection_id, "FOR NO KEY UPDATE")
        assert collection, "its steps are deleted with it"
        if version.automatic and collection.active_model_id != version.parent_id:
            objection = f"model {collection.active_model_id} was activated by hand while it trained"
        models.update(
            connection,
            version.id,
            summary=description,
            examples=description["examples"],
            from_scratch=description["generation"] == 0,
        )
        trainings.end(connection, version.id, "ready", objection and f"not activated: {objection}")
        if objection is None:
            models.activate(connection, collection.id, version.id)
            if version.automatic and collection.refresh_after_retraining:
                queue.refresh(connection, collection.id)
        models.prune(connection, collection.id, collection.keep_versions)
        examples.compact_clock(connection, collection.id)
        took_s = (value(connection, "SELECT clock_timestamp()") - version.started_at).total_seconds()
    outcome = f"not activated: {objection}" if objection else "active"
    kind = "incremental" if description["generation"] else "full"
    message = "Training %s of collection %r ended (%s, %s examples, %.1f s). The model is %s."
    _log.info(message, version.id, collection.name, kind, description["examples"], took_s, outcome)


def _objection(connection: Connection, version: Version, whole: StoredParts) -> str | None:
    """Why an automatic retraining must not replace the version that it follows."""
    parent = models.by_id(connection, version.parent_id)
    if parent is None or not is_readable(parent):
        return None
    found = compare_models(StoredParts(connection, parent), whole)
    if not found.clearly_worse:
        return None
    return (
        f"clearly worse than model {parent.id} on the {found.shared:,} examples that both scored (median error "
        f"{found.median_km_b:.1f} km against {found.median_km_a:.1f}, "
        f"mean {found.mean_km_b:.0f} against {found.mean_km_a:.0f})"
    )
