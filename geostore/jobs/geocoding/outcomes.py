"""Commits what became of claimed documents, so that each ends with exactly one result."""

from typing import NamedTuple

from geostore.store import collections
from geostore.store.queue import answers, claims
from geostore.store.queue.answers import Answer, Answerer
from geostore.store.results import results
from geostore.store.server.database import Connection, indexed_transaction


class Outcomes(NamedTuple):
    answerer: Answerer
    answers: list[Answer]
    errors: dict[int, str]  # by key


def record(connection: Connection, outcomes: Outcomes, lease: int) -> None:
    """Documents that were edited or removed meanwhile are left out, and all are if another model is active now."""
    with indexed_transaction(connection):
        now = collections.by_id(connection, outcomes.answerer.collection_id, "FOR SHARE")
        if now is None or Answerer(now.id, now.active_model_id, now.places_version) != outcomes.answerer:
            return
        keys = [answer.key for answer in outcomes.answers]
        taken = claims.take_out(connection, keys, lease) if keys else set()
        answers.add(connection, outcomes.answerer, (answer for answer in outcomes.answers if answer.key in taken))
        for key, error in outcomes.errors.items():
            claims.set_aside(connection, key, lease, error)
        results.announce(connection, now.name, len(taken) + len(outcomes.errors), lease)
