"""The state of the store and of the server."""

from fastapi import APIRouter, Request, Response
from starlette.responses import PlainTextResponse

from geostore.client import Client
from geostore.errors import GeostoreError
from geostore.web.backend import backend_of
from geostore.web.encoding import Json
from geostore.web.metrics import CONTENT_TYPE
from geostore.web.problems import Refusal
from geostore.web.routes.learning import InCollection

router = APIRouter(tags=["State"])


@router.get("/health")
async def health(request: Request) -> Response:
    """200 while the database answers, and otherwise 503. It needs no token."""
    try:
        await backend_of(request).call("health", Client.ping)
    except GeostoreError:  # Its message may name the database's host, and anyone may ask here.
        raise Refusal(503, "The database cannot be used: `geostore doctor` says why.") from None
    return Json({"status": "ok"})


@router.get("/status")
async def status(request: Request) -> Response:
    """The queue, the workers, and each collection's counts, model and training, as `geostore status --json`."""
    return Json(await backend_of(request).call("reads", Client.status))


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """The queue, the documents, the models, the workers and this server's requests, in Prometheus's format."""
    page = await backend_of(request).call("reads", request.app.state.metrics.page)
    return Response(page, media_type=CONTENT_TYPE)


@router.get("/collections")
async def list_collections(request: Request) -> Response:
    """The `collections`, each with its `name` and whether it `has_text_index`."""
    return Json({"collections": await backend_of(request).call("reads", lambda client: client.browse.collections())})


@router.post("/text-index")
async def index_texts(wanted: InCollection, request: Request) -> Response:
    """Index a collection's texts, and answer when that is done. Search gets faster, and adding documents slower."""
    name = wanted.collection
    await backend_of(request).call("upkeep", lambda client: client.browse.index_texts(name), name)
    return Json({"has_text_index": True})
