"""Responses as bytes. They bypass the models that describe them, which would cost more than the work itself."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field
from starlette.responses import Response

from geostore.client import EXCERPT_CHARACTERS

Result = dict[str, Any]


class Json(Response):
    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)


class GeoJson(Json):
    media_type = "application/geo+json"


class Alternative(BaseModel):
    lat: float
    lon: float
    probability: float


class Mention(BaseModel):
    id: int | str = Field(description="The document's id, or the text's position in the request.")
    field: Literal["title", "text"]
    start: int = Field(description="In Unicode code points.")
    end: int
    text: str
    form: Literal["name", "adjective", "coordinates"]
    name: str | None
    kind: str | None
    geonames_id: int | None
    lat: float | None = Field(description="Null for a name that the gazetteer lacks.")
    lon: float | None
    radius_km: float | None = Field(description="The extent of the place.")
    confidence: float | None = Field(description="The probability that the words mean a place, and this one.")
    county: str | None
    region: str | None
    country: str | None


class Placement(BaseModel):
    source: Literal["given", "predicted", "unlocated"]
    radius_km: float | None = Field(description="The truth lies this near a prediction 90% of the time.")
    confidence: float | None = Field(description="The probability that the truth lies within 25 km of a prediction.")
    place: str | None
    county: str | None
    region: str | None
    country: str | None
    note: str | None = Field(description="Why it is unlocated, or who corrected it.")
    alternatives: list[Alternative]
    model_id: int | None = Field(description="Null for the starter, and for given positions.")


class Properties(Placement):
    id: str
    title: str
    excerpt: str = Field(description=f"The first {EXCERPT_CHARACTERS} characters of the text.")
    attributes: dict[str, Any] | None
    updated_at: datetime
    mentions: list[Mention] | None = Field(None, description="Only for one result, if its collection keeps them.")


class Point(BaseModel):
    type: Literal["Point"]
    coordinates: tuple[float, float] = Field(description="Longitude, latitude.")


class Feature(BaseModel):
    type: Literal["Feature"]
    id: int = Field(description="The document's key. Your own id is in the properties.")
    geometry: Point | None
    properties: Properties


class FeatureCollection(BaseModel):
    type: Literal["FeatureCollection"]
    features: list[Feature]
    next: str | None = Field(description="The path and query of the next page, or null on the last.")


def feature(result: Result) -> dict[str, Any]:
    properties = dict(result)
    key, lat, lon = properties.pop("key"), properties.pop("lat"), properties.pop("lon")
    properties["alternatives"] = [
        dict(zip(("lat", "lon", "probability"), other, strict=True)) for other in result["alternatives"] or ()
    ]
    geometry = None if lat is None else {"type": "Point", "coordinates": [lon, lat]}
    return {"type": "Feature", "id": key, "geometry": geometry, "properties": properties}


def feature_page(results: Sequence[Result], next_page: str | None = None) -> GeoJson:
    headers: Mapping[str, str] = {"Link": f'<{next_page}>; rel="next"'} if next_page else {}
    content = {"type": "FeatureCollection", "features": list(map(feature, results)), "next": next_page}
    return GeoJson(content, headers=headers)
