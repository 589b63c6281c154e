"""US Census data in: county outlines as us-atlas has them, and its gazetteer as weather-util-data has it."""

import configparser
import gzip
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import orjson
import shapely
from pyogrio.raw import read

from geostore.gazetteer.building.sources import Town
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.text.tokens import phrase_keys

_COUNTY_DIGITS, _PLACE_DIGITS = 5, 7  # a county's subdivision has a longer code
_SAME_TOWN_KM = 25.0
_PLACE = re.compile(r"([^(]+?)(?: \(.*\))? (?:city|town|village|borough|CDP)")
_TOWNSHIP = re.compile(r"(\D+?) (?:charter )?township")


class Entry(NamedTuple):
    code: str
    name: str  # with its legal description, as in "Ames city"
    state: str
    lat: float
    lon: float


def entries(folder: Path) -> list[Entry]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(gzip.decompress(next(folder.rglob("places.gz")).read_bytes()).decode())
    found = []
    for section in parser.sections():
        name, _, state = parser[section]["description"].rpartition(", ")
        lat, lon = np.degrees(orjson.loads(f"[{parser[section]['centroid'][1:-1]}]")).round(4).tolist()
        found.append(Entry(section.removeprefix("fips"), name, state, lat, lon))
    return found


def counties(folder: Path, listed: list[Entry]) -> Iterator[tuple[str, str, shapely.Geometry]]:
    """The key, name and shape of each county."""
    states = {entry.code[:2]: entry.state for entry in listed}
    names = {entry.code: entry.name for entry in listed if len(entry.code) == _COUNTY_DIGITS}
    _, _, shapes, columns = read(next(folder.rglob("counties-10m.json")), layer="counties", columns=["id", "name"])
    for shape, code, name in zip(shapely.from_wkb(shapes), *columns, strict=True):
        if code[:2] in states:
            yield f"US.{states[code[:2]]}.{code[2:]}", names.get(code, name), _across_the_antimeridian(shape)


def small_places(listed: list[Entry], known: list[Town], regions: set[str]) -> tuple[list[Town], list[Town]]:
    """The towns that GeoNames' list of larger ones lacks, and the townships."""
    towns, townships = [], []
    for entry in sorted(listed, key=lambda entry: len(entry.code)):
        region = f"US.{entry.state}"
        county = f"{region}.{entry.code[2:_COUNTY_DIGITS]}" if len(entry.code) > _PLACE_DIGITS else ""
        if region in regions and len(entry.code) > _COUNTY_DIGITS:
            if match := _PLACE.fullmatch(entry.name):
                towns.append(Town(match[1], 0, county, region, "US", 0, entry.lat, entry.lon))
            elif match := _TOWNSHIP.fullmatch(entry.name):
                townships.append(Town(f"{match[1]} Township", 0, county, region, "US", 0, entry.lat, entry.lon))
    known = [town for town in known if town.country == "US"]
    return _unknown(towns, known), _unknown(townships, known)


def _unknown(new: list[Town], known: list[Town]) -> list[Town]:
    both = known + new
    plain = (re.sub(r"^Saint\b", "St", town.name).removesuffix(" City").removesuffix(" Town") for town in both)
    keys = phrase_keys(list(plain)).tolist()
    points = unit_vectors(*np.array([(town.lat, town.lon) for town in both]).T)
    namesakes, kept = defaultdict(list), []
    for number, (town, key) in enumerate(zip(both, keys, strict=True)):
        if number >= len(known):
            if (arc_km(points[namesakes[key]], points[number]) < _SAME_TOWN_KM).any():
                continue
            kept.append(town)
        namesakes[key].append(number)
    return kept


def _across_the_antimeridian(shape: shapely.Geometry) -> shapely.Geometry:
    """us-atlas is drawn on a sphere, where a ring may cross it. On a plane such a ring would span the globe."""
    parts = shapely.get_parts(shape)
    west, _, east, _ = shapely.bounds(parts).T
    return shapely.make_valid(shapely.multipolygons(parts[east - west < 180]), method="structure", keep_collapsed=False)
