"""Finds a collection's doubtful examples."""

from typing import Any

from geostore.jobs.geocoding.active_model import active_model
from geostore.jobs.training.workspace import read_examples, read_inventory
from geostore.methods.training.suspect_examples import find_suspect_examples
from geostore.store.documents import documents
from geostore.store.server.database import Connection, snapshot


def suspect_examples(connection: Connection, collection_id: int) -> list[dict[str, Any]]:
    with snapshot(connection):
        model = active_model(connection, collection_id).model
        doubts = find_suspect_examples(model, read_examples(connection, read_inventory(connection, collection_id).keys))
        labels = documents.labels(connection, [int(doubt.key) for doubt in doubts])
    return [
        dict(zip(("id", "title"), labels[doubt.key], strict=True))
        | {field: found for field, found in doubt._asdict().items() if field != "key"}
        for doubt in doubts
    ]
