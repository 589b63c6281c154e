"""Stored results, as GeoJSON and as vector tiles."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlencode

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import Field, ValidationInfo, field_validator, model_validator

from geostore.client import Filter, checks
from geostore.client.browsing import Browse, Grouping
from geostore.web import problems, values
from geostore.web.backend import backend_of
from geostore.web.encoding import Feature, FeatureCollection, GeoJson, Json, feature, feature_page
from geostore.web.problems import Refusal
from geostore.web.routes.learning import InCollection

MAX_PAGE = 10_000
_TILE_TYPE = "application/vnd.mapbox-vector-tile"

router = APIRouter(tags=["Results"])


class Selected(InCollection):
    """The filters, which mean the same on every route."""

    search: str | None = Field(None, description='Words, "a phrase", `or` and -word, in the text or the place names.')
    max_radius_km: values.Kilometres | None = Field(None, description="Vaguer results are left out.")
    area: str | None = Field(None, max_length=500, description="A country or a region, such as `FR` or `Texas`.")
    source: str | None = Field(None, description="`given`, `predicted` or `unlocated`, or several with commas.")
    since: str | None = Field(None, description="A year, a month or a day, such as `2024-03`.")
    until: str | None = Field(None, description="Likewise, and all of it is included.")
    date_column: str | None = Field(None, description="By default, the first of those that GET /dates lists.")
    bbox: str | None = Field(None, description="west,south,east,north. West above east crosses the antimeridian.")
    lat: values.Latitude | None = None
    lon: values.Longitude | None = None
    distance_km: values.Kilometres | None = Field(None, description="From `lat` and `lon`.")

    @field_validator("search", "source", "since", "until", "bbox")
    @classmethod
    def _check_alone(cls, given: str | None, about: ValidationInfo) -> str | None:
        """One at a time, so that a refusal names its field."""
        if given is not None:
            checks.named_filters({"box": _box(given)} if about.field_name == "bbox" else {str(about.field_name): given})
        return given

    @model_validator(mode="after")
    def _check_distance(self) -> Self:
        missing = [field for field in ("lat", "lon", "distance_km") if getattr(self, field) is None]
        if 0 < len(missing) < 3:
            raise Refusal(422, f"{missing[0]}: `lat`, `lon` and `distance_km` go together.", missing[0])
        return self

    def as_filter(self) -> Filter:
        near: Any = None if self.lat is None else (self.lat, self.lon, self.distance_km)
        return Filter(_box(self.bbox), near, **self.model_dump(include=set(Filter._fields)))


class Page(Selected):
    limit: int = Field(1000, ge=1, le=MAX_PAGE)
    after: values.Key | None = Field(None, description="The last key of the page before. `next` sets it.")


class Doubts(Selected):
    source: Literal["predicted", "unlocated"] = "predicted"
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    offset: values.Key = 0
    after: values.Key | None = Field(
        None, description="The key of a result to go on from, even if it was reviewed since."
    )
    after_radius_km: float | None = Field(None, description="The radius that this result had, if it had one.")


class Grouped(Selected):
    by: Grouping = "source"


@router.get("/results", response_model=FeatureCollection, response_class=GeoJson)
async def results(wanted: Annotated[Page, Query()], request: Request) -> Response:
    """The results that pass every filter, a page at a time. An unlocated one has no geometry."""

    def read(browse: Browse, collection: str, filter: Filter) -> Response:
        found = browse.page(collection, filter, wanted.after, wanted.limit + 1)
        following = _same_but(request, after=found[-2]["key"]) if len(found) > wanted.limit else None
        return feature_page(found[: wanted.limit], following)

    return await _select(request, wanted, read)


@router.get("/results/{key}", response_model=Feature, response_class=GeoJson)
async def result(key: values.Key, request: Request) -> Response:
    """One result, with `text`, `collection`, `within`, `corrected`, `correctable` and `mentions` in its properties."""
    found = await backend_of(request).call("reads", lambda client: client.browse.whole(key))
    if found is None and await backend_of(request).call("reads", lambda client: client.browse.has_document(key)):
        return problems.response(404, "This document waits to be located.", "key", {"Retry-After": "1"})
    if found is None:
        raise Refusal(404, "No document has this key: it may have been removed.", "key")
    return GeoJson(feature(found))


@router.get("/review", response_model=FeatureCollection, response_class=GeoJson)
async def review(wanted: Annotated[Doubts, Query()], request: Request) -> Response:
    """Predictions, the largest radius first, or the unlocated documents."""

    def read(browse: Browse, collection: str, filter: Filter) -> Response:
        after = None if wanted.after is None else (wanted.after_radius_km, wanted.after)
        found = browse.least_sure(collection, filter, wanted.offset, wanted.limit + 1, after)
        following = _same_but(request, offset=wanted.offset + wanted.limit) if len(found) > wanted.limit else None
        return feature_page(found[: wanted.limit], following)

    return await _select(request, wanted, read)


@router.get("/counts")
async def counts(wanted: Annotated[Grouped, Query()], request: Request) -> Response:
    """How many results pass the filters: the `total`, and `groups` with a `count` each."""
    groups = await _select(request, wanted, partial(Browse.counts, by=wanted.by))
    return Json({"total": sum(group["count"] for group in groups), "groups": groups})


@router.get("/dates")
async def dates(wanted: Annotated[InCollection, Query()], request: Request) -> Response:
    """The `columns` that hold dates. `since` and `until` use the first, unless `date_column` names another."""
    name = wanted.collection
    return Json(
        {"columns": await backend_of(request).call("reads", lambda client: client.browse.date_columns(name), name)}
    )


@router.get("/extent")
async def extent(wanted: Annotated[Selected, Query()], request: Request) -> Response:
    """The `bbox` of the results, or null. Across the antimeridian, its east is past 180."""
    return Json({"bbox": await _select(request, wanted, Browse.extent)})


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
    content = await _select(request, wanted, partial(Browse.tile, z=z, x=x, y=y))
    return Response(content, media_type=_TILE_TYPE, headers={"Cache-Control": "no-store"})


async def _select(request: Request, wanted: Selected, read: Callable[[Browse, str, Filter], Any]) -> Any:
    name, filter = wanted.collection, wanted.as_filter()
    lane = "searches" if filter.reads_documents else "reads"
    return await backend_of(request).call(lane, lambda client: read(client.browse, name, filter), name)


def _box(bbox: str | None) -> tuple[float, float, float, float] | None:
    if bbox is None:
        return None
    try:
        west, south, east, north = map(float, bbox.split(","))
    except ValueError:
        raise ValueError("A box is four numbers, west,south,east,north, such as -10,35,30,60") from None
    return west, south, east, north


def _same_but(request: Request, **changed: int) -> str:
    return f"{request.url.path}?{urlencode(dict(request.query_params) | changed)}"
