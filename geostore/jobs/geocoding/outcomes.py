"""Commits what became of claimed documents, so that each ends with exactly one result."""

from typing import NamedTuple

from geostore.jobs.geocoding.mentioning import FoundMentions
from geostore.store import collections
from geostore.store.mentions import upkeep
from geostore.store.queue import answers, claims
from geostore.store.queue.answers import Answer, Answerer
from geostore.store.results import results
from geostore.store.server.database import Connection, indexed_transaction


class Outcomes(NamedTuple):
    answerer: Answerer
    keys: list[int]  # of the documents that are done. Those that were queued only for their mentions have no answer.
    answers: list[Answer]
    errors: dict[int, str]  # by key
    mentions: FoundMentions | None  # if the collection keeps them


def record(connection: Connection, outcomes: Outcomes, lease: int) -> None:
    """Documents that were edited or removed meanwhile are left out, and all are if another model is active now."""
    with indexed_transaction(connection):
        now = collections.by_id(connection, outcomes.answerer.collection_id, "FOR SHARE")
        if now is None or Answerer(now.id, now.active_model_id, now.places_version) != outcomes.answerer:
            return
        gazetteer = upkeep.gazetteer_stamp(connection, now.id) if now.keeps_mentions else None
        if gazetteer != (outcomes.mentions and outcomes.mentions.basis.gazetteer):
            return
        taken = claims.take_out(connection, outcomes.keys, lease) if outcomes.keys else set()
        answers.add(connection, outcomes.answerer, (answer for answer in outcomes.answers if answer.key in taken))
        if outcomes.mentions:
            outcomes.mentions.store(connection, taken)
        for key, error in outcomes.errors.items():
            claims.set_aside(connection, key, lease, error)
        results.announce(connection, now.name, len(taken) + len(outcomes.errors), lease)
