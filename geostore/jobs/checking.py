"""Finds a collection's doubtful examples."""

from typing import Any

from geostore.jobs.active_model import active_model
from geostore.jobs.workspace import read_examples, read_inventory
from geostore.methods.doubts import find_doubts
from geostore.store import documents
from geostore.store.database import Connection, snapshot


def doubtful_examples(connection: Connection, collection_id: int) -> list[dict[str, Any]]:
    with snapshot(connection):
        model = active_model(connection, collection_id).model
        doubts = find_doubts(model, read_examples(connection, read_inventory(connection, collection_id).keys))
        labels = documents.labels(connection, [int(doubt.key) for doubt in doubts])
    return [
        dict(zip(("id", "title"), labels[doubt.key], strict=True))
        | {field: found for field, found in doubt._asdict().items() if field != "key"}
        for doubt in doubts
    ]
