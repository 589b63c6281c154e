"""Waiting for a training, and for queued documents."""

from collections.abc import Sequence

from geostore.client.servers.session import Session
from geostore.errors import GeostoreError
from geostore.store.models import models, trainings
from geostore.store.queue import queue
from geostore.store.server.database import Connection

_KEYS_A_POLL = 1000


def for_training(session: Session, training_id: int) -> models.Version | None:
    """The version that it made, or None if it found nothing to learn."""
    ended: list[models.Version | None] = []
    with session.reporter.progress("Training") as show:

        def has_ended(connection: Connection) -> bool:
            state, done, known = trainings.progress(connection, training_id)
            if state in ("waiting", "training"):
                show(done, known if done else None)
            else:
                ended.append(models.by_id(connection, training_id))
            return bool(ended)

        session.wait_until(has_ended)
    version = ended[0]
    if version and version.state == "failed":
        raise GeostoreError(f"Training failed, and the model is as it was ({version.note}): see the worker's log.")
    return version


def for_documents(session: Session, keys: Sequence[int]) -> None:
    done = 0
    with session.reporter.progress("Geocoding") as show:

        def are_answered(connection: Connection) -> bool:
            nonlocal done
            while done < len(keys) and not queue.holds_any(connection, keys[done : done + _KEYS_A_POLL]):
                done += _KEYS_A_POLL
            show(min(done, len(keys)), len(keys))
            return done >= len(keys)

        session.wait_until(are_answered)
