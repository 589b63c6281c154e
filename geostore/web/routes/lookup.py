"""Names in, places of the gazetteer out."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from geostore.client.gazetteer import MOST_PLACES
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import Json

router = APIRouter(tags=["Look up"])


class Wanted(values.Strict):
    name: str = Field(max_length=300, description='A name, or "name, area".', examples=["Paris, Texas"])
    within: values.Within | None = Field(None, description="Countries and regions, or a box as west,south,east,north.")
    limit: int = Field(10, ge=1, le=MOST_PLACES)


class Place(BaseModel):
    name: str
    kind: str
    geonames_id: int | None
    lat: float
    lon: float
    radius_km: float = Field(description="How far the place reaches from its point.")
    county: str | None
    region: str | None
    country: str | None = Field(description="Its code of two letters.")
    country_name: str | None
    score: float = Field(description="How often the name means this place, on the scale of a town's log population.")
    exact: bool = Field(description="False if a typing error was forgiven.")


class Places(BaseModel):
    places: list[Place] = Field(description="The likeliest first.")


@router.get("/lookup", response_model=Places)
async def lookup(wanted: Annotated[Wanted, Query()], request: Request) -> Response:
    """The places that a name can mean. Case, accents and one typing error are forgiven."""
    found = await backend_of(request).call("reads", lambda client: client.lookup(**wanted.model_dump()))
    return Json({"places": found})
