"""What the map draws beneath and around the results, and where its pin may go. Only the map page asks for these."""

from functools import cache
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response

from geostore.errors import InputError
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import unit_vectors
from geostore.maps import backdrop, labels
from geostore.maps.boxes import WORLD, Box
from geostore.mentions.coordinates.reading import typed_position
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import GeoJson, Json
from geostore.web.guard import MAX_UPLOAD_BYTES
from geostore.web.problems import Refusal

_TOLERANCE_DEGREES = {"coarse": 0.04, "fine": 0.004}
_MATCHES_OFFERED = 8
_LASTING = {"Cache-Control": "private, max-age=86400"}

router = APIRouter(prefix="/map", include_in_schema=False)

Degrees = Annotated[float, Query(ge=-1000, le=1000)]


@router.get("/settings")
async def settings(request: Request) -> Response:
    return Json({"basemap": request.app.state.basemap, "max_upload_bytes": MAX_UPLOAD_BYTES})


@router.get("/countries")
def countries(detail: Literal["coarse", "fine"] = "coarse") -> Response:
    return Response(_countries(detail), media_type=GeoJson.media_type, headers=_LASTING)


@router.get("/regions")
def regions(west: Degrees, south: Degrees, east: Degrees, north: Degrees) -> Response:
    """The borders of the regions in a view, about as fine as its pixels."""
    box = Box(west, south, east, north)
    return GeoJson(backdrop.as_geojson(["regions"], box, max(box.span_degrees / 1500, _TOLERANCE_DEGREES["fine"])))


@router.get("/labels")
def labels_in_view(west: Degrees, south: Degrees, east: Degrees, north: Degrees, zoom: float) -> Response:
    return GeoJson(labels.as_geojson(labels.in_view(Box(west, south, east, north), zoom)))


@router.get("/name")
def name_point(lat: values.Latitude, lon: values.Longitude) -> Response:
    naming = built_in().name(unit_vectors(np.array([lat]), np.array([lon])), np.zeros(1))
    return Json({field: names[0] for field, names in naming._asdict().items()})


@router.get("/circle")
async def circle(
    lat: values.Latitude, lon: values.Longitude, radius_km: values.Kilometres, request: Request
) -> Response:
    shape = await backend_of(request).call("reads", lambda client: client.browse.circle(lat, lon, radius_km))
    return GeoJson(shape)


@router.get("/find")
async def find(typed: Annotated[str, Query(max_length=300)], request: Request) -> Response:
    """The `position` that someone typed, or else the `places` of that name. Nothing is guessed from other words."""
    try:
        return Json({"position": dict(zip(("lat", "lon"), typed_position(typed), strict=True)), "places": []})
    except InputError as error:
        not_a_position = str(error)
    places = await backend_of(request).call("reads", lambda client: client.lookup(typed, limit=_MATCHES_OFFERED))
    if not places and any(map(str.isdigit, typed)):
        raise Refusal(422, f"{not_a_position}.", "typed")
    return Json({"position": None, "places": places})


@cache
def _countries(detail: str) -> bytes:
    return bytes(GeoJson(backdrop.as_geojson(backdrop.COUNTRIES, WORLD, _TOLERANCE_DEGREES[detail])).body)
