"""The state of the store and of the server."""

from typing import Any

from fastapi import APIRouter, Request, Response

from geostore.client import Client
from geostore.errors import GeostoreError
from geostore.store import collections
from geostore.store.documents import text_index
from geostore.store.server.database import Connection
from geostore.web.backend import backend_of
from geostore.web.encoding import Json
from geostore.web.problems import Refusal
from geostore.web.routes.learning import InCollection

router = APIRouter(tags=["State"])


@router.get("/health")
async def health(request: Request) -> Response:
    """200 while the database answers, and otherwise 503. It needs no token."""
    try:
        await backend_of(request).query("health", lambda connection: connection.execute("SELECT"))
    except GeostoreError:  # Its message may name the database's host, and anyone may ask here.
        raise Refusal(503, "The database cannot be used: `geostore doctor` says why.") from None
    return Json({"status": "ok"})


@router.get("/status")
async def status(request: Request) -> Response:
    """The queue, the workers, and each collection's counts, model and training, as `geostore status --json`."""
    return Json(await backend_of(request).call("reads", Client.status))


@router.get("/collections")
async def list_collections(request: Request) -> Response:
    """The `collections`, each with its `name` and whether it `has_text_index`."""

    def read(connection: Connection) -> list[dict[str, Any]]:
        names = [collection.name for collection in collections.every(connection)]
        return [{"name": name, "has_text_index": text_index.exists(connection, name)} for name in names]

    return Json({"collections": await backend_of(request).query("reads", read)})


@router.post("/text-index")
async def index_texts(wanted: InCollection, request: Request) -> Response:
    """Index a collection's texts, and answer when that is done. Search gets faster, and adding documents slower."""
    name = wanted.collection
    await backend_of(request).query("upkeep", lambda connection: text_index.create(connection, name), name)
    return Json({"has_text_index": True})
