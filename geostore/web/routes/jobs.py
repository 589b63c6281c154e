"""Documents to be stored and located by the workers."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, model_validator

from geostore.client import Client
from geostore.client.documents.jobs import KEPT_DAYS, IdTaken, Submitted
from geostore.web import values
from geostore.web.backend import backend_of, follow
from geostore.web.encoding import FeatureCollection, GeoJson, Json, feature_page
from geostore.web.problems import Refusal

router = APIRouter(tags=["Jobs"])

WaitParameter = Annotated[values.Wait, Query(description="Seconds to wait for the end before answering.")]


class Document(values.Strict):
    id: values.Id = Field(description="Yours. Sending it again replaces the document.")
    text: values.Text
    title: values.Text | None = None
    lat: values.Latitude | None = Field(None, description="With a position, the document is an example.")
    lon: values.Longitude | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.lat is None) != (self.lon is None):
            raise ValueError("Give both `lat` and `lon`, or neither")
        return self


class Submission(values.Strict):
    collection: values.Name = Field(description="It is created if it is new.", examples=["scratch"])
    documents: list[Document] = Field(
        min_length=1,
        max_length=values.MAX_DOCUMENTS,
        fail_fast=True,
        examples=[[{"id": "1", "text": "Flooding closed the road north of Tromsø."}]],
    )
    update: bool = Field(False, description="Let these documents replace those that came from files.")
    mentions: bool = Field(False, description="Have the collection keep its documents' mentions from now on.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        first_with: dict[str, int] = {}
        for number, document in enumerate(self.documents):
            if (first := first_with.setdefault(document.id, number)) != number:
                field = f"documents.{number}.id"
                raise Refusal(422, f"{field}: Document {first} has the same id: give each its own.", field)
        return self


class Job(BaseModel):
    id: UUID
    state: Literal["queued", "done"]
    collection: str
    submitted_at: datetime
    documents: int
    queued: int
    failed: int = Field(description="Documents that were set aside. They are unlocated, with the error as their note.")


@router.post("/jobs", status_code=202, response_model=Job)
async def enqueue(submission: Submission, request: Request, wait_s: WaitParameter = 0) -> Response:
    """Store documents, all or none. Those with no position are queued, and survive any crash once this has answered."""
    documents = [Submitted(d.id, d.text, d.title or "", d.lat, d.lon) for d in submission.documents]

    def submit(client: Client) -> UUID:
        try:
            return client.jobs.submit(submission.collection, documents, submission.update, submission.mentions)
        except IdTaken as taken:
            field = f"documents.{[document.id for document in documents].index(str(taken))}.id"
            remedy = 'choose another id, or send `"update": true` to replace it'
            raise Refusal(409, f"{field}: A different document from a file has this id: {remedy}.", field) from None

    job_id = await backend_of(request).call("writes", submit)
    return Json(await _follow(request, job_id, wait_s), 202, {"Location": f"/jobs/{job_id}"})


@router.get("/jobs/{id}", response_model=Job)
async def follow_job(id: UUID, request: Request, wait_s: WaitParameter = 0) -> Response:
    """How far a job is."""
    return Json(await _follow(request, id, wait_s))


@router.get("/jobs/{id}/results", response_model=FeatureCollection, response_class=GeoJson)
async def job_results(id: UUID, request: Request) -> Response:
    """The results that a job has so far, in the order of its documents."""

    return await backend_of(request).call("reads", lambda client: feature_page(_known(client.jobs.results(id))))


async def _follow(request: Request, job_id: UUID, wait_s: float) -> dict[str, Any]:
    def read(client: Client) -> dict[str, Any]:
        return _known(client.jobs.progress(job_id))

    return await follow(lambda: backend_of(request).call("reads", read), wait_s)


def _known(found: Any) -> Any:
    if found is None:
        detail = f"There is no such job. A job is kept for {KEPT_DAYS} days: GET /results has its results."
        raise Refusal(404, detail, "id")
    return found
