"""Stored results, as GeoJSON and as vector tiles."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlencode

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field, field_validator, model_validator

from geostore.client import checks
from geostore.store.results import browsing
from geostore.store.results.results import Filter
from geostore.store.server.database import Connection
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import Feature, FeatureCollection, GeoJson, Json, feature, feature_page
from geostore.web.problems import Refusal

MAX_PAGE = 10_000
_TILE_TYPE = "application/vnd.mapbox-vector-tile"

router = APIRouter(tags=["Results"])


class Selected(values.Strict):
    collection: values.Name
    search: values.Text | None = Field(None, description='Words, "a phrase", `or`, and -word.')
    max_radius_km: values.Kilometres | None = Field(None, description="Vaguer results are left out.")

    @field_validator("search")
    @classmethod
    def _check_search(cls, search: str | None) -> str | None:
        if search and len(search) > 1000:
            raise ValueError("A search has at most 1,000 characters")
        return search


class Page(Selected):
    bbox: str | None = Field(None, description="west,south,east,north. West above east crosses the antimeridian.")
    lat: values.Latitude | None = None
    lon: values.Longitude | None = None
    distance_km: values.Kilometres | None = Field(None, description="From `lat` and `lon`.")
    limit: int = Field(1000, ge=1, le=MAX_PAGE)
    after: values.Key | None = Field(None, description="The last key of the page before. `next` sets it.")

    @field_validator("bbox")
    @classmethod
    def _check_box(cls, bbox: str | None) -> str | None:
        _box(bbox)
        return bbox

    @model_validator(mode="after")
    def _check_distance(self) -> Self:
        missing = [field for field in ("lat", "lon", "distance_km") if getattr(self, field) is None]
        if 0 < len(missing) < 3:
            raise Refusal(422, f"{missing[0]}: `lat`, `lon` and `distance_km` go together.", missing[0])
        return self


class Doubts(Selected):
    source: Literal["predicted", "unlocated"] = "predicted"
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    offset: values.Key = 0


@router.get("/results", response_model=FeatureCollection, response_class=GeoJson)
async def results(wanted: Annotated[Page, Query()], request: Request) -> Response:
    """The results that pass every filter, a page at a time. An unlocated one has no geometry."""
    near: Any = None if wanted.lat is None else (wanted.lat, wanted.lon, wanted.distance_km)

    def read(connection: Connection, selection: browsing.Selection) -> Response:
        found = browsing.page(connection, selection, Filter(_box(wanted.bbox), near), wanted.after, wanted.limit + 1)
        following = _same_but(request, after=found[-2]["key"]) if len(found) > wanted.limit else None
        return feature_page(found[: wanted.limit], following)

    return await _select(request, wanted, read)


@router.get("/results/{key}", response_model=Feature, response_class=GeoJson)
async def result(key: values.Key, request: Request) -> Response:
    """One result, with `text`, `collection`, `within`, `corrected` and `correctable` among its properties."""
    found = await backend_of(request).query("reads", lambda connection: browsing.whole(connection, key))
    if found is None:
        raise Refusal(404, "No result has this key: its document was removed, or is still queued.", "key")
    return GeoJson(feature(found))


@router.get("/review", response_model=FeatureCollection, response_class=GeoJson)
async def review(wanted: Annotated[Doubts, Query()], request: Request) -> Response:
    """Predictions, the largest radius first, or the unlocated documents."""

    def read(connection: Connection, selection: browsing.Selection) -> Response:
        found = browsing.least_sure(connection, selection, wanted.source, wanted.offset, wanted.limit + 1)
        following = _same_but(request, offset=wanted.offset + wanted.limit) if len(found) > wanted.limit else None
        return feature_page(found[: wanted.limit], following)

    return await _select(request, wanted, read)


@router.get("/extent")
async def extent(wanted: Annotated[Selected, Query()], request: Request) -> Response:
    """The `bbox` of the results, or null. Across the antimeridian, its east is past 180."""
    return Json({"bbox": await _select(request, wanted, browsing.extent)})


@router.get("/tiles/{z}/{x}/{y}.mvt", response_class=Response, responses={200: {"content": {_TILE_TYPE: {}}}})
async def tile(
    z: Annotated[int, Path(ge=0, le=24)],
    x: Annotated[int, Path(ge=0)],
    y: Annotated[int, Path(ge=0)],
    wanted: Annotated[Selected, Query()],
    request: Request,
) -> Response:
    """A vector tile with the layer `results` (points) or, where they are many, `cells` (HEALPix cells with counts)."""
    for field, number in (("x", x), ("y", y)):
        if number >= 2**z:
            raise Refusal(422, f"{field}: At zoom {z}, tiles run from 0 to {2**z - 1}.", field)
    content = await _select(request, wanted, partial(browsing.tile, z=z, x=x, y=y))
    return Response(content, media_type=_TILE_TYPE, headers={"Cache-Control": "no-store"})


async def _select(request: Request, wanted: Selected, read: Callable[..., Any]) -> Any:
    selection = browsing.Selection(wanted.collection, wanted.max_radius_km, wanted.search)
    lane = "searches" if wanted.search else "reads"
    return await backend_of(request).query(lane, lambda connection: read(connection, selection), wanted.collection)


def _box(bbox: str | None) -> tuple[float, float, float, float] | None:
    if bbox is None:
        return None
    try:
        west, south, east, north = map(float, bbox.split(","))
    except ValueError:
        raise ValueError("A box is four numbers, west,south,east,north, such as -10,35,30,60") from None
    return checks.export_filter(Filter(box=(west, south, east, north))).box


def _same_but(request: Request, **changed: int) -> str:
    return f"{request.url.path}?{urlencode(dict(request.query_params) | changed)}"
