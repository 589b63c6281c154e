"""A search as Nominatim's clients send it in, places in Nominatim's formats out."""

import math
import zlib
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from geostore.client import Client
from geostore.errors import InputError
from geostore.web import values
from geostore.web.backend import backend_of
from geostore.web.encoding import GeoJson, Json

Place = dict[str, Any]

_MOST_RESULTS, _CONSIDERED = 40, 200
_KM_A_DEGREE = 111.2
_HIGHEST_SCORE = 10
_LICENCE = "Data from GeoNames, CC BY 4.0, Natural Earth, and the packs of this store."
# OpenStreetMap's class and type for each kind of place, and Nominatim's rank.
_CLASSES = {
    "continent": ("place", "continent", 2),
    "country": ("boundary", "administrative", 4),
    "region": ("boundary", "administrative", 8),
    "county": ("boundary", "administrative", 12),
    "town": ("place", "city", 16),
    "neighbourhood": ("place", "neighbourhood", 20),
    "postcode": ("place", "postcode", 21),
    "sea": ("place", "sea", 4),
    "island": ("place", "island", 17),
    "lake": ("water", "lake", 22),
    "river": ("waterway", "river", 19),
    "mountain": ("natural", "peak", 18),
    "range": ("natural", "mountain_range", 18),
    "desert": ("natural", "desert", 18),
    "park": ("leisure", "park", 24),
    "road": ("highway", "road", 26),
    "building": ("building", "yes", 30),
}
_OTHER_CLASS = ("place", "locality", 25)
_FEATURE_TYPES = {
    "country": ("country",),
    "state": ("region",),
    "city": ("town",),
    "settlement": ("region", "county", "town", "neighbourhood"),
}

router = APIRouter(tags=["Look up"])


class Search(BaseModel):
    """Nominatim's other parameters are accepted, and change nothing."""

    q: values.Text = Field("", max_length=300, description="A name, or an address.", examples=["Paris, Texas"])
    amenity: values.Text = ""
    street: values.Text = ""
    postalcode: values.Text = ""
    city: values.Text = ""
    county: values.Text = ""
    state: values.Text = ""
    country: values.Text = ""
    format: Literal["json", "jsonv2", "geojson"] = "jsonv2"
    limit: int = Field(10, ge=1, description=f"No more than {_MOST_RESULTS} are given.")
    countrycodes: values.Text = Field("", description="Such as `fr,de`.")
    viewbox: str = Field("", description="Two opposite corners as lon,lat,lon,lat. Places inside come first.")
    bounded: bool = Field(False, description="Leave out the places outside `viewbox`.")
    featureType: str = Field("", description="`country`, `state`, `city` or `settlement`.")
    addressdetails: bool = False
    namedetails: bool = False
    extratags: bool = False


@router.get("/search")
async def search(asked: Annotated[Search, Query()], request: Request) -> Response:
    """Answers as Nominatim does, so that its clients work. There are no streets: an address gets its town."""
    try:
        found = await backend_of(request).call("reads", lambda client: _find(client, asked))
    except InputError as error:
        return Json({"error": {"code": 400, "message": str(error)}}, 400)
    results = [_result(place, asked) for place in found[: min(asked.limit, _MOST_RESULTS)]]
    if asked.format == "geojson":
        return GeoJson({"type": "FeatureCollection", "licence": _LICENCE, "features": list(map(_feature, results))})
    return Json(results)


def _find(client: Client, asked: Search) -> list[Place]:
    box = _box(asked.viewbox) if asked.viewbox else ""
    limits = [box, asked.countrycodes]
    found = _look_up(client, asked, ";".join(filter(None, limits if asked.bounded else limits[1:])) or None)
    if box and not asked.bounded:
        inside = _look_up(client, asked, ";".join(filter(None, limits)))
        inside = [place for place in inside if place["exact"] or not (found and found[0]["exact"])]
        found = inside + [place for place in found if place not in inside]
    kinds = _FEATURE_TYPES.get(asked.featureType)
    return [place for place in found if not kinds or place["kind"] in kinds]


def _look_up(client: Client, asked: Search, within: str | None) -> list[Place]:
    limit = _CONSIDERED if asked.featureType else min(asked.limit, _MOST_RESULTS)
    if asked.q.strip():
        return client.lookup(asked.q, within, limit) or _town_in(client, asked.q, within)
    areas = [part for part in (asked.city, asked.county, asked.state, asked.country) if part.strip()]
    spots = [part for part in (asked.amenity, asked.street, asked.postalcode) if part.strip()]
    if not (areas or spots):
        raise InputError("Nothing to search for: give `q`, or the parts of an address such as `city`.")
    # Without a pack that has it, a street or a postcode gives way to its town, but never to a whole region.
    for parts in [[spot, *areas] for spot in spots] + [areas] * bool(asked.city.strip() or not spots):
        if found := client.lookup(", ".join(parts), within, limit):
            return found
    return []


def _town_in(client: Client, text: str, within: str | None) -> list[Place]:
    """An address or a sentence is no name, but it may name a town."""
    if len(text.replace(",", " ").split()) < 3:
        return []
    answer = client.locate(text, within=within, in_process=True)
    if not answer["place"]:
        return []
    named = client.lookup(
        ", ".join(filter(None, (answer["place"].replace(",", ""), answer["country"]))), within, _CONSIDERED
    )
    towns = [place | {"exact": False} for place in named if place["kind"] not in ("region", "country")]
    return sorted(towns, key=lambda place: math.hypot(place["lat"] - answer["lat"], place["lon"] - answer["lon"]))[:1]


def _box(viewbox: str) -> str:
    try:
        lon, lat, other_lon, other_lat = map(float, viewbox.split(","))
    except ValueError:
        raise InputError("A viewbox is two opposite corners, as lon,lat,lon,lat.") from None
    west, east = (min(max(each, -180), 180) for each in sorted((lon, other_lon)))
    south, north = (min(max(each, -90), 90) for each in sorted((lat, other_lat)))
    return f"{west:f},{south:f},{east:f},{north:f}"


def _result(place: Place, asked: Search) -> dict[str, Any]:
    category, kind, rank = _CLASSES.get(place["kind"], _OTHER_CLASS)
    address_type = {"region": "state", "county": "county", "country": "country"}.get(place["kind"], kind)
    address_type = category if address_type == "yes" else address_type
    areas = {"county": place["county"], "state": place["region"], "country": place["country_name"]}
    address = {address_type: place["name"]} | {part: name for part, name in areas.items() if name}
    spot = f"{place['name']} {place['lat']} {place['lon']}"
    result = {
        "place_id": place["geonames_id"] or 2**32 + zlib.crc32(spot.encode()),
        "licence": _LICENCE,
        "lat": f"{place['lat']:.7f}",
        "lon": f"{place['lon']:.7f}",
        "class" if asked.format == "json" else "category": category,
        "type": kind,
        "place_rank": rank,
        "importance": round(min(max(place["score"] / _HIGHEST_SCORE, 0), 1), 3),
        "addresstype": address_type,
        "name": place["name"],
        "display_name": ", ".join(dict.fromkeys(address.values())),
        "boundingbox": [f"{edge:.7f}" for edge in _bounds(place)],
    }
    if asked.addressdetails:
        result["address"] = address | ({"country_code": place["country"].lower()} if place["country"] else {})
    if asked.namedetails:
        result["namedetails"] = {"name": place["name"]}
    if asked.extratags:
        result["extratags"] = {"geonames_id": str(place["geonames_id"])} if place["geonames_id"] else {}
    return result


def _bounds(place: Place) -> tuple[float, float, float, float]:
    """South, north, west and east of the circle that the place fills."""
    lat, lon, degrees = place["lat"], place["lon"], max(place["radius_km"], 0.1) / _KM_A_DEGREE
    across = degrees / max(math.cos(math.radians(lat)), 1e-6)
    return max(lat - degrees, -90), min(lat + degrees, 90), max(lon - across, -180), min(lon + across, 180)


def _feature(result: dict[str, Any]) -> dict[str, Any]:
    south, north, west, east = map(float, result.pop("boundingbox"))
    point = {"type": "Point", "coordinates": [float(result.pop("lon")), float(result.pop("lat"))]}
    del result["licence"]
    return {"type": "Feature", "properties": result, "bbox": [west, south, east, north], "geometry": point}
