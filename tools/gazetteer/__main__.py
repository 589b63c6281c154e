"""python -m tools.gazetteer SOURCES: writes the outlines and places that ship in `geostore/gazetteer/data/`."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from geostore.gazetteer import spellings
from geostore.gazetteer.building import sources
from geostore.gazetteer.building.sources import Circle, Landform, Subdivision, Town
from geostore.gazetteer.countries import country_name
from geostore.gazetteer.outlines import DATA, STEPS_A_DEGREE, Outline, Rings
from geostore.grids.sphere import arc_km, unit_vectors
from tools.gazetteer import areas, census
from tools.gazetteer.circles import circle_around
from tools.gazetteer.hierarchy import write_json
from tools.gazetteer.landforms import landforms
from tools.gazetteer.natural_earth import features, translations
from tools.gazetteer.units import Reconciliation

_UNRANKED_ZOOM = 6.0


def main(folder: Path) -> None:
    listed_countries, subdivisions, towns = sources.hierarchy()
    countries = {country.code: country for country in listed_countries}
    drawn_countries = features(folder, "admin_0_countries")
    codes = {code: country.names[0] for code, country in countries.items()}
    found = Reconciliation(features(folder, "admin_1_states_provinces_lakes"), subdivisions, towns, codes)
    areas.fill_lakes(found.units, drawn_countries, set(countries))
    labels, names = areas.labels_and_names(found, folder)
    areas.merge_namesakes(found, labels)
    labels |= {code: country_name(code) for code in countries}
    largest = {each["iso_a2_eh"]: each for each in sorted(drawn_countries, key=lambda each: each["shape"].area)}
    names |= {code: translations(largest[code]) for code in countries if code in largest}

    listed = census.entries(folder)
    shapes = _shapes(found, folder, listed)
    circles = _circles(shapes, found, towns)
    outlines = []
    for (kind, key), shape in shapes.items():
        if kind in ("region", "county"):
            outlines.append((_subdivision_outline(kind, key, found, labels), shape))
        elif key in countries:
            own = largest.get(key)
            label_at = (
                (own["label_y"], own["label_x"], own["min_label"]) if own else (*circles[key][:2], _UNRANKED_ZOOM)
            )
            outlines.append(
                (Outline(kind, key, labels[key], key, countries[key].geonames_id, None, key, label_at), shape)
            )
        else:
            outlines.append((Outline(kind, "", key), shape))
    for lake in features(folder, "lakes"):
        outlines.append((Outline("lake", "", lake["name"] or ""), areas.merged([lake["shape"]])))
    _write_outlines([(outline, shape) for outline, shape in outlines if not shape.is_empty])

    small_towns, townships = census.small_places(listed, towns, {key for kind, key in shapes if kind == "region"})
    places = {
        "subdivisions": found.added,
        "demoted": found.demoted,
        "labels": labels,
        "names": names,
        "abbreviations": areas.abbreviations(found.units, spellings.COUNTRIES_THAT_ABBREVIATE),
        "circles": circles,
        "landforms": _not_areas(landforms(folder), labels, circles),
        "towns": small_towns,
        "townships": townships,
    }
    write_json("places.json.gz", places)


def _shapes(found: Reconciliation, folder: Path, listed: list[census.Entry]) -> dict[tuple[str, str], Any]:
    """By kind of outline and key. Land that no country holds has its name for a key."""
    pieces = defaultdict(list)
    for unit in found.units:
        own = [("region", unit.region) if unit.region else ("land", unit.country or unit.feature["admin"])]
        for kind, key in (*own, ("country", unit.country), ("county", unit.county)):
            if key:
                pieces[kind, key].append(unit.feature["shape"])
    for key, name, shape in census.counties(folder, listed):
        if ("region", region := key.rpartition(".")[0]) in pieces and not shape.is_empty:
            pieces["county", key].append(shape)
            if key not in found.areas:
                found.added.append(found.areas.setdefault(key, Subdivision(key, name, [], "", 0, 2, region, "US")))
    return {key: areas.merged(pieces[key]) for key in sorted(pieces)}


def _circles(shapes: dict[tuple[str, str], Any], found: Reconciliation, towns: list[Town]) -> dict[str, Circle]:
    members = defaultdict(list)
    for number, town in enumerate(towns):
        for key in (town.county, town.region, town.country):
            members[key].append(number)
    lat, lon = np.array([(town.lat, town.lon) for town in towns]).T
    points, circles = unit_vectors(lat, lon), {}
    by_size = sorted(found.units, key=lambda unit: unit.feature["shape"].area)
    measured = {unit.same_as: unit.feature["shape"] for unit in by_size if unit.same_as}
    measured |= {key: shape for (kind, key), shape in shapes.items() if kind != "land" and not shape.is_empty}
    for key, shape in measured.items():
        own = np.array(members[key], int)
        own = own[shapely.contains_xy(shape, lon[own], lat[own])]
        circles[key] = circle_around(shape, points[own], draws=800 if key in found.areas else 8000)
    return circles


def _subdivision_outline(kind: str, key: str, found: Reconciliation, labels: dict[str, str]) -> Outline:
    area = found.areas[key]
    around = next((unit.region for unit in found.units if unit.county == key), area.parent)
    region = area if kind == "region" else found.areas[around]
    name, region_name = (labels.get(each.key, each.name) for each in (area, region))
    return Outline(kind, key, name, area.iso_code or None, area.geonames_id or None, region_name, area.country)


def _not_areas(found: list[Landform], labels: dict[str, str], circles: dict[str, Circle]) -> list[Landform]:
    """An island such as Cuba or Sicily is in the gazetteer already, as a country or a region."""
    namesakes = defaultdict(list)
    for key in labels.keys() & circles.keys():
        namesakes[labels[key]].append(circles[key])
    return [
        each
        for each in found
        if not any(
            arc_km(unit_vectors(each.lat, each.lon), unit_vectors(area.lat, area.lon)) < area.extent_km
            and each.extent_km < 2 * area.extent_km
            for area in namesakes[each.names[0]]
        )
    ]


def _write_outlines(outlines: list[tuple[Outline, Any]]) -> None:
    _, degrees, starts = shapely.to_ragged_array([shape for _, shape in outlines])
    steps = np.diff(np.rint(degrees * STEPS_A_DEGREE).astype("<i4"), axis=0, prepend=np.zeros((1, 2), "<i4"))
    planes = ((steps << 1) ^ (steps >> 31)).view(np.uint8).T.copy()
    np.savez_compressed(DATA / "outlines.npz", **Rings(planes, *(each.astype("<i4") for each in starts))._asdict())
    write_json("outlines.json.gz", [outline for outline, _ in outlines])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
