"""Builds the gazetteer: gathers the places and their names, puts them in their areas, measures and indexes them."""

import gc
from typing import NamedTuple

import numpy as np

from geostore.arrays import flatten
from geostore.gazetteer import name_index, records, spellings
from geostore.gazetteer.borders import WIDEST_CITY_KM, BorderFacts, Borders
from geostore.gazetteer.building import areas, placing, sources
from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.building.landforms import add_landform, landforms
from geostore.gazetteer.building.measuring import Measures, measure
from geostore.gazetteer.building.prominence import prominence
from geostore.gazetteer.building.towns import PROMINENT_PEOPLE, Towns, add_towns
from geostore.gazetteer.geometry import index_points
from geostore.gazetteer.records import COUNTRY, COUNTY, LANDFORM, NOWHERE, REGION, TOWN, Places
from geostore.grids.sphere import EARTH_KM, normalised, unit_vectors
from geostore.text.tokens import pack_texts, phrase_keys

_NEARLY_ALL, _GOOD_PART = 0.8, 0.25
_LEAST_CITY_KM = 3.0
_WIDEST_BAY_KM, _WIDEST_IN_AREA_KM = 150.0, 1000.0  # a wider sea, or other landform, is in no one area
_SAMPLES = 40


class Unranked(NamedTuple):
    """All but the places' prominence and the index of names."""

    catalogue: Catalogue
    places: Places
    towns: Towns
    borders: dict[str, np.ndarray]


def build_gazetteer() -> dict[str, np.ndarray]:
    was_collecting = gc.isenabled()
    gc.disable()  # millions of names are made and kept, and searching them for cycles takes a third of the time
    try:
        catalogue, places, towns, borders = gather_places()
        spelt, beginnings = catalogue.spellings()
    finally:
        if was_collecting:
            gc.enable()
    places = places._replace(prominence=prominence(places, towns, _namesakes(catalogue, places, spelt)))
    # An area that has no outline and no town, and lies in none that has, has no position.
    spelt = name_index.Spellings(*(column[places.log_population[spelt.places] > 0] for column in spelt))
    names = name_index.index_names(spelt, beginnings, places, beginnings[:0])
    return flatten("places", places) | flatten("names", names) | borders


def gather_places() -> Unranked:
    catalogue, shipped = Catalogue(), sources.shipped_places()
    countries, subdivisions, listed_towns = sources.hierarchy()
    cities = {town.name for town in listed_towns if town.population >= PROMINENT_PEOPLE}
    continents = areas.add_countries(catalogue, countries, shipped, cities)
    areas.add_subdivisions(catalogue, subdivisions, shipped)
    first_landform, found = len(catalogue.labels), landforms(shipped)
    for landform in found:
        add_landform(catalogue, landform, shipped["geonames_ids"].get(landform.names[0], 0))
    area_count = len(catalogue.labels)
    towns = add_towns(catalogue, listed_towns, shipped)

    kinds, listed = np.array(catalogue.kinds, np.uint8), np.array(catalogue.areas, np.int32)
    count, layers = len(kinds), placing.index_outlines(catalogue, area_count)
    sizes = Measures.blank(kinds, listed.copy())
    lat, lon, extent_km, renown = np.array([(each.lat, each.lon, each.extent_km, each.renown) for each in found]).T
    sizes.points[first_landform:] = np.vstack([unit_vectors(lat, lon), towns.points]).astype(np.float32)
    sizes.population[first_landform:] = np.append(10**renown, towns.population)
    sizes.extent_km[first_landform:] = np.append(extent_km, towns.extent_km)
    misplaced = np.zeros(count, bool)
    sizes.areas[area_count:], misplaced[area_count:] = placing.place_towns(
        layers, sizes.points[area_count:], listed[area_count:]
    )
    circles = {catalogue.numbers[key]: sources.Circle(*row) for key, row in shipped["circles"].items()}
    measure(sizes, listed, continents, circles)

    places = _as_places(catalogue, sizes)
    overruled = np.bincount(listed[area_count:][(listed != places.areas)[area_count:]], minlength=area_count) > 0
    overruled[NOWHERE] = False
    reach_km = sizes.reach_km[:area_count].astype(np.float32)
    facts = BorderFacts(
        layers.outlined, layers.has_outlined_counties, overruled & ~layers.outlined, reach_km, listed, misplaced
    )
    borders = flatten("borders", facts) | flatten("land", layers.land) | flatten("counties", layers.counties)
    borders |= _index_towns(places)
    _place_landforms(places, Borders(flatten("places", places) | borders))
    _name_after_successors(catalogue, places, facts)
    return Unranked(catalogue, places, towns, borders)


def _as_places(catalogue: Catalogue, sizes: Measures) -> Places:
    log_population = np.log10(sizes.population + 1).astype(np.float32)
    types = {name: number for number, name in enumerate(records.TYPES)}
    return Places(
        sizes.points.astype(np.float32),
        sizes.kinds,
        log_population,
        sizes.extent_km.astype(np.float32),
        sizes.areas,
        sizes.seats,
        np.array([types[name] for name in catalogue.types], np.uint8),
        np.array(catalogue.geonames_ids, np.int32),
        log_population,
        *pack_texts(catalogue.labels),
    )


def _index_towns(places: Places) -> dict[str, np.ndarray]:
    towns = np.flatnonzero(places.types == records.TYPES.index("town"))
    cities = towns[places.extent_km[towns] >= _LEAST_CITY_KM]
    layers = {"towns": (towns, np.ones(len(towns))), "cities": (cities, WIDEST_CITY_KM / places.extent_km[cities])}
    arrays: dict[str, np.ndarray] = {}
    for name, (rows, stretches) in layers.items():
        arrays |= flatten(name, index_points(places.points[rows], places.areas[rows, REGION], rows, stretches))
    return arrays


def _place_landforms(places: Places, borders: Borders) -> None:
    """Each stands as its own county, in the region and country that nearly all the land in its extent is in."""
    rows = np.flatnonzero(places.kinds == LANDFORM)
    places.seats[rows] = places.areas[rows, COUNTY] = rows
    is_sea = places.types[rows] == records.TYPES.index("sea")
    rows = rows[places.extent_km[rows] < np.where(is_sea, _WIDEST_BAY_KM, _WIDEST_IN_AREA_KM)]
    spread = np.random.default_rng(0).normal(0, 0.3 / EARTH_KM, (_SAMPLES, 3))
    samples = normalised(places.points[rows, None] + places.extent_km[rows, None, None] * spread)
    around = borders.locate(samples.reshape(-1, 3)).areas.reshape(len(rows), _SAMPLES, 3)
    on_land = np.count_nonzero(around[..., COUNTRY], axis=1)
    for level in (REGION, COUNTRY):
        found = around[..., level]
        votes = (found[:, :, None] == found[:, None, :]).sum(axis=2) * (found != NOWHERE)
        usual = found[np.arange(len(rows)), votes.argmax(axis=1)]
        places.areas[rows, level] = np.where(votes.max(axis=1) >= _NEARLY_ALL * on_land, usual, NOWHERE)


def _name_after_successors(catalogue: Catalogue, places: Places, facts: BorderFacts) -> None:
    """Where the outlines predate a reform, a new region's name also serves for the old ones that hold its towns.

    So "town, region" is read with either.
    """
    moved = np.flatnonzero(facts.overruled[facts.listed[:, REGION]] & (places.kinds == TOWN))
    pairs, counts = np.unique([facts.listed[moved, REGION], places.areas[moved, REGION]], axis=1, return_counts=True)
    for new, old in pairs.T[counts >= _GOOD_PART * np.bincount(pairs[0], counts)[pairs[0]]].tolist():
        if old not in (NOWHERE, new) and places.areas[new, COUNTRY] == places.areas[old, COUNTRY]:
            label = catalogue.labels[new]
            catalogue.name(old, name_index.ALTERNATE, [label, spellings.bare(label, {"province", "region", "pradesh"})])


def _namesakes(catalogue: Catalogue, places: Places, spelt: name_index.Spellings) -> np.ndarray:
    """For each region and county, its largest town if that town's label is one of its names, and otherwise NOWHERE."""
    seats = places.seats[: np.argmax(places.kinds == LANDFORM)]
    seat_keys = phrase_keys([catalogue.labels[seat] for seat in seats.tolist()])
    rows = np.flatnonzero((places.kinds[spelt.places] <= REGION) & (spelt.forms <= name_index.ALTERNATE))
    areas = spelt.places[rows][spelt.keys[rows] == seat_keys[spelt.places[rows]]]
    namesakes = np.zeros(len(places.kinds), np.int32)
    namesakes[areas] = seats[areas] * (seats[areas] != areas)
    return namesakes
