"""What the map draws beneath and around the results. Only the map page asks for these."""

from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Query, Request, Response

from geostore.gazetteer import outlines
from geostore.gazetteer.gazetteer import built_in
from geostore.grids.sphere import lat_lon, unit_vectors
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import GeoJson, Json

_TOLERANCE_DEGREES = {"coarse": 0.04, "fine": 0.004}
_LABEL_GRID = 9  # the largest town in each of this many by this many parts of the view is named
_LASTING = {"Cache-Control": "private, max-age=86400"}

router = APIRouter(prefix="/map", include_in_schema=False)

Degrees = Annotated[float, Query(ge=-1000, le=1000)]


@router.get("/settings")
async def settings(request: Request) -> Response:
    return Json({"basemap": request.app.state.basemap})


@router.get("/land")
def land(detail: Literal["coarse", "fine"] = "coarse") -> Response:
    return Response(_land(detail), media_type=GeoJson.media_type, headers=_LASTING)


@router.get("/labels")
def labels(west: Degrees, south: Degrees, east: Degrees, north: Degrees, zoom: float) -> Response:
    """The names worth showing in a view, the most important first."""
    names = [
        _label(name, "country", lat, lon)
        for least_zoom, name, lat, lon in _countries()
        if least_zoom - 0.8 <= zoom < max(6.5, least_zoom + 2)
    ]
    if zoom >= 3 and west < east and south < north:
        names += _towns_in(west, south, east, north, least_log_population=7.6 - 0.7 * zoom)
    for rank, name in enumerate(names):
        name["properties"]["rank"] = rank
    return GeoJson({"type": "FeatureCollection", "features": names})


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


@cache
def _land(detail: str) -> bytes:
    return bytes(GeoJson(outlines.as_geojson(outlines.land() + outlines.lakes(), _TOLERANCE_DEGREES[detail])).body)


@cache
def _countries() -> list[tuple[float, str, float, float]]:
    """The zoom from which each country is named, its name, and where that stands."""
    labelled = ((each.name, *each.label_at) for each in outlines.outlines() if each.kind == "country" and each.label_at)
    return sorted((zoom, name, lat, lon) for name, lat, lon, zoom in labelled)


@cache
def _towns() -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The number, latitude, longitude and log population of each town, the largest first."""
    gazetteer = built_in()
    places = gazetteer.places
    towns = gazetteer.area_count + np.argsort(-places.log_population[gazetteer.area_count :], kind="stable")
    return towns, *lat_lon(places.points[towns]), places.log_population[towns]


def _towns_in(west: float, south: float, east: float, north: float, least_log_population: float) -> list[dict]:
    towns, lat, lon, log_population = _towns()
    across, up = (lon - west) % 360 / (east - west), (lat - south) / (north - south)
    seen = np.flatnonzero((across < 1) & (up >= 0) & (up < 1) & (log_population >= least_log_population))
    parts = (across[seen] * _LABEL_GRID).astype(int) * _LABEL_GRID + (up[seen] * _LABEL_GRID).astype(int)
    chosen = np.sort(seen[np.unique(parts, return_index=True)[1]])
    named = zip(built_in().labels(towns[chosen]), lat[chosen].tolist(), lon[chosen].tolist(), strict=True)
    return [_label(name, "town", *position) for name, *position in named if name]


def _label(name: str, kind: str, lat: float, lon: float) -> dict[str, Any]:
    geometry = {"type": "Point", "coordinates": [round(lon, 5), round(lat, 5)]}
    return {"type": "Feature", "geometry": geometry, "properties": {"label": f"{kind}:{name}"}}
