"""Corrections, and the training that learns from them."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, Field

from geostore.client import Client, NotFoundError
from geostore.client.corrections import StaleWrite
from geostore.errors import InputError
from geostore.methods.settings import choose_settings
from geostore.web import values
from geostore.web.backend import backend_of, follow
from geostore.web.encoding import Json
from geostore.web.problems import Refusal
from geostore.web.routes.jobs import WaitParameter

router = APIRouter(tags=["Correct and train"])


class InCollection(values.Strict):
    collection: values.Name


class Reviewed(InCollection):
    id: values.Id


class OneDocument(Reviewed):
    seen: values.Name | None = Field(None, description="The result's `version`. If that has changed since, 409.")
    alike: bool = Field(False, description="Also the documents that have the same text and areas.")


class Correction(OneDocument):
    lat: values.Latitude
    lon: values.Longitude
    author: values.Name = Field("http", description="Who corrected it, for the history.")


class Mark(OneDocument):
    verdict: Literal["not locatable", "skipped"]
    author: values.Name = Field("http", description="Who marked it, for the history.")


class Change(BaseModel):
    changed: bool


class Review(BaseModel):
    verdict: Literal["corrected", "not locatable", "skipped"] | None
    author: str | None
    version: str = Field(description="Send it as `seen` with a write.")
    alike: int = Field(description="How many other documents a write with `alike` would cover.")


class TrainingOrder(InCollection):
    method: values.Name | None = Field(None, description="By default, the one that the collection remembers.")
    preset: values.Name | None = None
    full: bool = Field(False, description="Learn everything anew.")


class Training(BaseModel):
    id: int | None = Field(description="Of the training, and of the model it makes. Null if nothing had changed.")
    state: Literal["waiting", "training", "done", "failed"]
    steps_done: int
    steps: int = Field(description="Those known so far.")
    note: str | None


_NOTHING_NEW = {"id": None, "state": "done", "steps_done": 0, "steps": 0, "note": "There was nothing new to learn."}


@router.get("/corrections", response_model=Review)
async def read_verdict(document: Annotated[Reviewed, Query()], request: Request) -> Response:
    """What has been decided about a document, and how many others have its text and areas."""
    name, id = document.collection, document.id
    return Json(await _about(request, document, "searches", lambda client: client.review(name, id, alike=True)))


@router.post("/corrections", response_model=Change)
async def correct(correction: Correction, request: Request) -> Response:
    """Put a document at a position, which makes it an example. The next training learns it."""
    return await _change(request, correction, lambda client: client.correct(**correction.model_dump()))


@router.post("/marks", response_model=Change)
async def mark(mark: Mark, request: Request) -> Response:
    """Take a document's point away as not locatable, or skip it. Either way it leaves the review."""
    return await _change(request, mark, lambda client: client.mark(**mark.model_dump()))


@router.delete("/corrections", response_model=Change)
async def undo_correction(document: Annotated[OneDocument, Query()], request: Request) -> Response:
    """Take back a document's latest correction or mark. `changed` is false if it had none."""
    return await _change(request, document, lambda client: client.undo_correction(**document.model_dump()))


@router.post("/train", status_code=202, response_model=Training)
async def train(order: TrainingOrder, request: Request, wait_s: WaitParameter = 0) -> Response:
    """Have the workers learn what has changed. Locating goes on meanwhile."""

    def start(client: Client) -> int | None:
        for field, choice in (("method", (order.method, None)), ("preset", (order.method, order.preset))):
            try:
                choose_settings(*choice)
            except InputError as error:
                raise Refusal(422, f"{field}: {error}", field) from None
        version = client.train(**order.model_dump(), wait=False)
        return version.id if version else None

    training_id = await backend_of(request).call("writes", start, order.collection)
    if training_id is None:
        return Json(_NOTHING_NEW, 202)
    return Json(await _follow(request, training_id, wait_s), 202, {"Location": f"/trainings/{training_id}"})


@router.get("/trainings/{id}", response_model=Training)
async def follow_training(
    id: Annotated[int, Path(ge=1, lt=2**31)], request: Request, wait_s: WaitParameter = 0
) -> Response:
    """How far a training is."""
    training = await _follow(request, id, wait_s)
    if training["id"] is None:
        raise Refusal(404, "There is no such training: it found nothing to learn, or its model was pruned.", "id")
    return Json(training)


@router.post("/refresh", status_code=202)
async def refresh(wanted: InCollection, request: Request) -> Response:
    """Queue again the results of older models. Answers with how many were `queued`."""
    name = wanted.collection
    return Json({"queued": await backend_of(request).call("writes", lambda client: client.refresh(name), name)}, 202)


@router.get("/models")
async def model_versions(wanted: Annotated[InCollection, Query()], request: Request) -> Response:
    """A collection's `models`, with their settings and errors."""
    name = wanted.collection
    return Json({"models": await backend_of(request).call("reads", lambda client: client.models.versions(name), name)})


async def _change(request: Request, document: OneDocument, work: Any) -> Response:
    return Json({"changed": await _about(request, document, "writes", work)})


async def _about(request: Request, document: Reviewed, lane: str, work: Any) -> Any:
    try:
        return await backend_of(request).call(lane, work, document.collection)
    except StaleWrite as error:
        raise Refusal(409, f"seen: {error}", "seen") from None
    except NotFoundError:
        raise Refusal(404, f"There is no document {document.id!r} in {document.collection!r}.", "id") from None


async def _follow(request: Request, training_id: int, wait_s: float) -> dict[str, Any]:
    def read(client: Client) -> dict[str, Any]:
        return client.models.progress(training_id) or _NOTHING_NEW

    return await follow(lambda: backend_of(request).call("reads", read), wait_s)
