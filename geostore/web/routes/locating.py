"""Texts in, answers out, with nothing stored."""

from typing import Annotated, Any, Self

from fastapi import APIRouter, Body, Request, Response
from pydantic import BaseModel, Field, model_validator

from geostore.client import Client, checks
from geostore.errors import InputError
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import Json, Mention, Placement
from geostore.web.problems import Refusal

MAX_EXPLAINED = 100
_QUICK_CHARACTERS = 100_000

router = APIRouter(tags=["Locate"])


class Question(values.Strict):
    text: values.Text | None = Field(None, description="One text. Its first line is its title.")
    texts: list[values.Text] | None = Field(None, max_length=values.MAX_DOCUMENTS, fail_fast=True)
    collection: values.Name | None = Field(None, description="Whose model answers. With none, the starter does.")
    max_radius_km: values.Kilometres | None = Field(None, description="Vaguer answers are withheld.")
    within: values.Within | None = Field(None, description="Country codes, or a box as west,south,east,north.")
    explain: bool = Field(False, description="Add the words, places and examples that decided.")
    mentions: bool = Field(False, description="Add every place that the text names.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.text is not None and self.texts is not None:
            raise Refusal(422, "Give `text` or `texts`, not both.", "texts")
        if self.text is None and self.texts is None:
            raise Refusal(422, "Give one text as `text`, or a list as `texts`.", "text")
        if self.explain and len(self.texts or ()) > MAX_EXPLAINED:
            raise Refusal(422, f"At most {MAX_EXPLAINED} texts can be explained in one request.", "explain")
        return self


class Answer(Placement):
    lat: float | None
    lon: float | None
    explanation: dict[str, list[dict[str, Any]]] | None = Field(
        None, description="`words`, `places` and `similar`. Spans count Unicode code points."
    )
    mentions: list[Mention] | None = None


class Answers(BaseModel):
    answers: list[Answer] = Field(description="In the order of the texts.")


_EXAMPLES: dict[str, Any] = {
    "One text": {"value": {"text": "Flooding closed the road north of Tromsø."}},
    "A batch": {"value": {"texts": ["A ferry from Piraeus", "Snow in Sapporo"]}},
}


@router.post("/locate", response_model=Answer | Answers)
async def locate(question: Annotated[Question, Body(openapi_examples=_EXAMPLES)], request: Request) -> Response:
    """Locate one text, or a batch, and store nothing. All answers of a request come from one model."""
    backend = backend_of(request)

    async def answer(texts: list[str], lane: str = "texts") -> list[dict[str, Any]]:
        return await backend.call(lane, lambda client: _locate(client, question, texts), question.collection)

    if question.text is None:
        return Json({"answers": await answer(question.texts or [], "batches")})
    if question.explain or len(question.text) > _QUICK_CHARACTERS:
        return Json((await answer([question.text], "batches"))[0])
    if question.mentions:  # they carry the position of their text, so it shares no call with those of other requests
        return Json((await answer([question.text]))[0])
    terms = question.collection, question.max_radius_km, question.within
    return Json(await backend.batcher.answer(question.text, terms, answer))


def _locate(client: Client, question: Question, texts: list[str]) -> list[dict[str, Any]]:
    try:
        checks.confinement(None, question.within)
    except InputError as error:
        raise Refusal(422, f"within: {error}", "within") from None
    options = question.model_dump(include={"max_radius_km", "within", "explain", "mentions"})
    return client.locate_many(texts, question.collection, in_process=True, **options)
