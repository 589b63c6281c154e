"""Reconciled units in, the shape, English label and further names of each area out."""

import re
from collections import Counter, defaultdict
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import orjson
import shapely

from geostore.gazetteer.outlines import STEPS_A_DEGREE
from tools.gazetteer.natural_earth import Feature, distinct, translations
from tools.gazetteer.units import Reconciliation, Unit

_SMALLEST_LAKE = 5e-4  # square degrees; smaller gaps between a country and its units are slivers
_ALIKE = 0.8
_TITLE = re.compile("^(?:State|Autonomous Republic|Community|Province) of (?:the )?")


def fill_lakes(units: list[Unit], countries: list[Feature], codes: set[str]) -> None:
    """The units leave out large lakes, which the countries include. Each part goes to the unit with the nearest shore.

    A country that has no unit becomes one.
    """
    by_country = defaultdict(list)
    for unit in units:
        by_country[unit.feature["adm0_a3"]].append(unit)
    for country in countries:
        own = by_country[country["adm0_a3"]]
        code = country["iso_a2_eh"] if country["iso_a2_eh"] in codes else ""
        if not own:
            units.append(Unit(country, country=code))
            continue
        for unit in own:
            unit.country = unit.country or code
        shapes = np.array([unit.feature["shape"] for unit in own])
        gaps = shapely.get_parts(shapely.difference(country["shape"], shapely.union_all(shapes)))
        for lake in gaps[shapely.area(gaps) > _SMALLEST_LAKE]:
            for number, piece in _shared_out(lake, shapes):
                own[number].feature["shape"] = shapely.union(own[number].feature["shape"], piece)


def _shared_out(lake: shapely.Geometry, shapes: np.ndarray) -> list[tuple[int, shapely.Geometry]]:
    shore = shapely.points(np.unique(shapely.get_coordinates(shapely.segmentize(lake, 0.05)).round(6), axis=0))
    found, owners = shapely.STRtree(shapes).query_nearest(shore, max_distance=0.002, all_matches=False)
    if len(set(owners)) < 2:
        return [(owner, lake) for owner in set(owners)]
    cells = shapely.voronoi_polygons(shapely.multipoints(shore[found]), extend_to=lake, ordered=True)
    cells = shapely.make_valid(shapely.get_parts(cells), method="structure")
    return [(owner, shapely.intersection(lake, shapely.union_all(cells[owners == owner]))) for owner in set(owners)]


def merged(shapes: list[shapely.Geometry]) -> shapely.MultiPolygon:
    """The union as a valid shape, with its corners rounded as they are stored."""
    parts = shapely.get_parts(shapely.get_parts(shapes))
    parts = parts[shapely.area(parts) > 0]
    whole = shapely.union_all(parts) if len(shapes) > 1 else shapely.multipolygons(parts)
    rounded = shapely.get_parts(
        shapely.set_precision(shapely.make_valid(whole, method="structure"), 1 / STEPS_A_DEGREE)
    )
    return shapely.MultiPolygon([_without_slivers(part) for part in rounded if part.area])


def _without_slivers(polygon: shapely.Polygon) -> shapely.Polygon:
    holes = [ring for ring in polygon.interiors if shapely.Polygon(ring).area > ring.length / STEPS_A_DEGREE]
    return shapely.Polygon(polygon.exterior, holes)


def labels_and_names(found: Reconciliation, folder: Path) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Natural Earth's English names are sometimes another place's, so one is a label only if something confirms it."""
    listed = {row["code"]: row["name"] for row in orjson.loads(next(folder.rglob("admin1.json")).read_bytes())}
    labels = {key: _TITLE.sub("", name) for key, name in listed.items() if key in found.areas}
    names = defaultdict(list, {key: [name] for key, name in labels.items()})
    by_size = sorted(found.units, key=lambda unit: unit.feature["shape"].area)
    units = {unit.same_as: unit for unit in by_size if unit.same_as}.values()
    uses = Counter((unit.country, unit.feature["name_en"]) for unit in units)
    called = defaultdict(set)
    for area in found.areas.values():
        called[area.country, area.level, area.name].add(area.key)
    for unit in units:
        area, feature, english = found.areas[unit.same_as], unit.feature, unit.feature["name_en"]
        attested = distinct([feature["name"], feature["gn_name"], *(feature["name_alt"] or "").split("|")])
        witnesses = [*attested, area.name, *area.aliases, labels.get(area.key, "")]
        is_own = bool(english) and uses[unit.country, english] == 1
        if not called[area.country, area.level, english] <= {area.key}:
            continue  # it is drawn under its neighbour's name
        if is_own and get_close_matches(english, witnesses, cutoff=_ALIKE):
            labels[area.key] = _TITLE.sub("", english)
        names[area.key] += [feature["name"], *(translations(feature) if is_own else ())]
    return labels, {key: distinct(each) for key, each in names.items()}


def merge_namesakes(found: Reconciliation, labels: dict[str, str]) -> None:
    """Results tell regions apart by country and name, so a town that is drawn apart from its region joins it."""
    keys: dict[tuple[str, str], str] = {}
    for unit in sorted(found.units, key=lambda unit: -unit.feature["shape"].area):
        if unit.region:
            label = labels.get(unit.region, found.areas[unit.region].name)
            unit.region = keys.setdefault((unit.country, label), unit.region)


def abbreviations(units: list[Unit], countries: frozenset[str]) -> dict[str, str]:
    """Such as "Ont." and "W.Va."."""
    abbreviated = (unit for unit in units if unit.country in countries and unit.same_as)
    return {unit.same_as: unit.feature["abbrev"] for unit in abbreviated if "." in (unit.feature["abbrev"] or "")}
