"""Commits what became of claimed documents, so that each ends with exactly one result."""

from typing import NamedTuple

from geostore.store import collections
from geostore.store.queue import claims
from geostore.store.results import results
from geostore.store.server.database import Connection, indexed_transaction


class Outcomes(NamedTuple):
    collection_id: int
    model_id: int | None
    places_version: int
    answers: list[tuple]  # as `results.ANSWER_TYPES`, up to `within`
    errors: dict[int, str]  # by key


def record(connection: Connection, outcomes: Outcomes, lease: int) -> None:
    """Documents that were edited or removed meanwhile are left out, and all are if another model is active now."""
    origin = outcomes[:3]
    with indexed_transaction(connection):
        now = collections.by_id(connection, outcomes.collection_id, "FOR SHARE")
        if now is None or (now.id, now.active_model_id, now.places_version) != origin:
            return
        taken = claims.take_out(connection, [row[0] for row in outcomes.answers], lease) if outcomes.answers else set()
        results.add_answers(connection, (row + origin for row in outcomes.answers if row[0] in taken))
        for key, error in outcomes.errors.items():
            claims.set_aside(connection, key, lease, error)
        results.announce(connection, now.name, len(taken) + len(outcomes.errors), lease)
