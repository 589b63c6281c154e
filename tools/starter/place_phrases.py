"""A town goes in. Out comes one of the ways that people write a place there, with a true position that fits it."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pycountry

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, REGION
from geostore.gazetteer.spellings import COUNTRIES_THAT_ABBREVIATE, PRESS_ABBREVIATIONS
from geostore.grids.sphere import EARTH_KM, arc_km, normalised, travel
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys
from tools.starter.towns import draw_landform, draw_town, label

IN_PROSE = {
    "{town}": 12,
    "{town}, {region}": 2.5,
    "{town}, {country}": 1.5,
    "{town} {region}": 0.3,
    "{unlisted}, {region}": 0.5,
    "{unlisted}, {country}": 0.2,
    "{region}": 1.5,
    "{country}": 1.5,
    "{county}": 0.3,
    "{offset} {town}": 0.3,
    "{landform}": 0.6,
    "halfway between {town} and {neighbour}": 0.1,
}
IN_RECORDS = {
    "{town}": 2,
    "{town}, {region}": 4,
    "{town} {region}": 0.7,
    "{town}, {country}": 2,
    "{town} {country}": 0.7,
    "{town}, {region}, {country}": 2,
    "{town}, {county}, {region}": 1,
    "{country}: {region}; {county}; {town}": 0.7,
    "{number} {street}, {town}, {region}": 1,
    "{number} {street}, {town}, {county}": 0.3,
    "{unlisted}, {town}, {region}": 1,
    "{offset} {town}": 1,
    "{offset} {town}, {region}": 2.5,
    "{offset} {town}, {county}, {region}, {country}": 1,
    "{region}: {county}; {offset} {town}": 0.7,
    "between {town} and {neighbour}": 0.4,
    "halfway between {town} and {neighbour}, {region}": 0.3,
    "{landform}": 0.3,
    "{landform}, {region}": 0.3,
    "{unlisted}, {region}": 1.5,
    "{unlisted}, {county}, {region}": 1,
    "{unlisted}, {country}": 0.5,
    "{county}, {region}": 0.4,
    "{county}, {country}": 0.4,
    "{country}: {unlisted}": 0.2,
    "{region}, {country}": 0.4,
    "{country}": 0.4,
}
IN_ROWS = {  # beside columns that name the areas
    "{town}": 5,
    "{town}, {unlisted}": 1.5,
    "{unlisted}, {town}": 1.5,
    "{unlisted} {feature}, {town}": 1.5,
    "{town} {feature}": 1,
    "{offset} {town}": 3,
    "{town}, {offset}": 1.5,
    "{offset} {town}, {town}": 0.4,
    "{offset} {unlisted}, {town}": 0.4,
    "{country} - {town}": 0.3,
    "between {town} and {neighbour}": 0.3,
    "{unlisted} {feature}": 3,
    "{unlisted}": 2,
}
FEATURES = ("Creek", "Park", "Road", "Point", "Wood", "Forest", "Lake", "Farm", "Hill", "River")
COMPASS = {"north": "N", "northeast": "NE", "east": "E", "southeast": "SE"}
COMPASS |= {"south": "S", "southwest": "SW", "west": "W", "northwest": "NW"}
CAREFUL_SHARE = 0.9  # of writers who add the region to a town whose name would be taken for another
OUTSIDE_SHARE = 0.15  # of things that are said to be in a town, and are only near it


class Phrase(NamedTuple):
    text: str
    point: np.ndarray


def place_phrase(town: int, forms: dict[str, float], rng: np.random.Generator, careful: bool = True) -> Phrase:
    places, weights = built_in().places, np.array(list(forms.values()))
    form = list(forms)[np.searchsorted(weights.cumsum(), rng.random() * weights.sum())]
    if careful and form.endswith("{town}") and "{region}" not in form and _has_better_known_namesake(town):
        form += ", {region}" * (rng.random() < CAREFUL_SHARE)
    if "{landform}" in form:
        town = draw_landform(rng)
    county, region, country = map(int, places.areas[town])
    words = {"town": label(town), "county": label(county), "region": label(region), "country": label(country)}
    short = _abbreviations().get((built_in().labels(np.array([country]))[0], words["region"]))
    if short and not form.startswith("{region}") and rng.random() < 0.55:
        words["region"] = short[rng.integers(len(short))]
    spread_km = rng.lognormal(2, 0.6) if rng.random() < OUTSIDE_SHARE else 0.4 * places.extent_km[town] + 0.3
    point = places.points[town]
    if "{offset}" in form:
        words["offset"], end, spread_km = _offset(point, rng)
        words["offset"] = words["offset"].removesuffix(" of" * form.endswith("{offset}"))
        point, spread_km = (point, arc_km(point, end)) if "{offset} {unlisted}" in form else (end, spread_km)
    elif forms is IN_ROWS and ("{unlisted}" in form or "{feature}" in form):
        spread_km = rng.lognormal(1.2, 0.9)
    elif "{neighbour}" in form:
        other = draw_town(rng, 0.7, region or None)
        words["neighbour"], spread_km = (
            label(other),
            arc_km(point, places.points[other]) / (14 if "half" in form else 6),
        )
        point = normalised(point + places.points[other])
    elif "{landform}" in form:
        words["landform"] = words["town"]
    elif "{town}" not in form:  # what is said of an area is seldom about its largest town
        area = (
            county
            if "{county}" in form and county
            else region
            if form[-9:] != "{country}" or "{region}" in form
            else country
        )
        point, spread_km = places.points[draw_town(rng, 0.2, area) if area else town], 8.0
    # A hamlet that the gazetteer lacks may have a name of its own, or that of a town elsewhere.
    scrambled = "".join(rng.permutation(list(words["town"] + "a"))).strip().capitalize()
    words["unlisted"] = any_name(rng) if rng.random() < 0.3 else scrambled
    words["feature"] = FEATURES[rng.integers(len(FEATURES))]
    words["street"] = f"{any_name(rng)} {('Street', 'Road', 'Ave', 'Court', 'St', 'Lane')[rng.integers(6)]}"
    text = form.format(number=rng.integers(1, 900), **words).replace(", ,", ",").replace("; ;", ";").strip(", ")
    return Phrase(text, normalised(point + rng.normal(0, spread_km / EARTH_KM, 3)))


def any_name(rng: np.random.Generator) -> str:
    """The first word of a town's name. Large towns come up more often, but most are small."""
    return label(draw_town(rng, 0.5)).split()[0]


def _offset(start: np.ndarray, rng: np.random.Generator) -> tuple[str, np.ndarray, float]:
    """As roughly as people give it: one of eight directions, and a distance that may be by road."""
    direction, amount = rng.integers(8), max(round(rng.lognormal(1.9, 0.8)), 1)
    unit, unit_km = (("km", 1.0), ("mi", 1.609), ("miles", 1.609), ("mi.", 1.609))[rng.integers(4)]
    long, short = list(COMPASS.items())[direction]
    text = (f"{amount} {unit} {long} of", f"{amount} {unit} {short} of", f"{amount} {unit} {short}")[rng.integers(3)]
    angle, km = np.radians([45.0 * direction]), np.array([amount * unit_km])
    if rng.random() < 0.15:
        text, km = f"{long} of", rng.lognormal(1.9, 0.6, 1)
    return text, travel(start[None], np.sin(angle), np.cos(angle), km)[0], 0.16 * km[0] + 0.5


@cache
def _has_better_known_namesake(town: int) -> bool:
    names, places = built_in().names, built_in().places
    number = find_all(names.table, phrase_keys([label(town)]))[0]
    lead = names.places[names.starts[number]]
    return number >= 0 and (places.kinds[lead] in (REGION, COUNTRY) or arc_km(*places.points[[lead, town]]) > 100)


@cache
def _abbreviations() -> dict[tuple[str, str], list[str]]:
    return {
        (area.country_code, area.name): [area.code[3:]] * 2 + [PRESS_ABBREVIATIONS.get(area.code, area.code[3:])]
        for area in pycountry.subdivisions
        if area.country_code in COUNTRIES_THAT_ABBREVIATE
    }
