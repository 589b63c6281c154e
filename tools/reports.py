"""Short reports that say where they happened as news and field records do, which Wikipedia seldom does.

The filler is an article's prose with its place names cut out. The place is written from the article's true position.
"""

import re
from functools import cache

import numpy as np
import pycountry
from babel import Locale

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.name_index import PRIMARY
from geostore.gazetteer.records import TOWN
from geostore.gazetteer.spellings import COUNTRIES_THAT_ABBREVIATE, PRESS_ABBREVIATIONS
from geostore.grids.sphere import EARTH_KM, arc_km, lat_lon
from geostore.text.hashing import find_all
from geostore.text.tokens import phrase_keys

PHRASES = {
    "in {town}, {region}": 4,
    "near {town}, {region}": 2,
    "in {town}, {country}": 2,
    "near {town}": 2,
    "in {town}": 1,
    "{bearing} of {town}, {region}": 2,
    "{bearing} of {town}": 1,
    "in {unlisted}, {region}": 2.5,
    "in {unlisted}, {country}": 0.5,
    "in {region}": 1,
    "in {country}": 2,
    "": 3,
}
COMPASS = "north northeast east southeast south southwest west northwest"
FARTHEST_TOWN_KM = 40
FOREIGN_SHARE = 0.3  # of reports whose vowels are shuffled, which stands in for a language that was never seen
CAREFUL_SHARE = 0.85  # of writers who add the region to a town whose name would be taken for another
DECOY_SHARE = 0.25  # of reports with a word or a person whose name happens to be a town's
BARE_SHARE = 0.1  # of reports that are nothing but the place


def namesake(rng: np.random.Generator) -> np.ndarray:
    """The position of a town that shares its name with a better known place, as Paris in Texas does."""
    return _near(*_namesakes(), rng, spread_km=1.3)


def city(rng: np.random.Generator) -> np.ndarray:
    """A position in a town that is drawn by its population, since most news is from large ones."""
    return _near(*_towns_by_population(1), rng, spread_km=2.5)


def report(filler: str, point: np.ndarray, qualified: bool, rng: np.random.Generator) -> str:
    """With `qualified`, it names the town and then its region or country."""
    gazetteer, phrase = built_in(), _phrase(qualified, rng)
    nudged = point + rng.normal(0, 0.002, 3) * ("bearing" in phrase)  # so that the town is not always the nearest
    town = gazetteer.borders.nearest_towns(nudged[None])[0][0]
    name, region, code = gazetteer.labels(np.array([town, *gazetteer.places.areas[town, 1:]]))
    if not (name and region and code) or arc_km(gazetteer.places.points[town], point) > FARTHEST_TOWN_KM:
        return filler
    if phrase.endswith("{town}") and _has_better_known_namesake(name, point) and rng.random() < CAREFUL_SHARE:
        phrase += ", {region}"
    if "," in phrase and (code, region) in _abbreviations() and rng.random() < 0.7:
        region = rng.choice(_abbreviations()[code, region])
    country, bearing = Locale("en").territories[code], _bearing(gazetteer.places.points[town], point, rng)
    if rng.random() < FOREIGN_SHARE:
        vowels = str.maketrans("aeiou", "".join(rng.permutation(list("aeiou"))))
        filler, phrase = filler.translate(vowels), re.sub("^(in|near)", lambda word: word[0].translate(vowels), phrase)
    elif rng.random() < BARE_SHARE:
        filler, phrase = "", phrase.removeprefix("in ")
    words = filler.split()[: rng.integers(2, 40)]
    # A hamlet that the gazetteer lacks may have a name of its own, or that of a town elsewhere.
    unlisted = _any_town(rng) if rng.random() < 0.5 else "".join(rng.permutation(list(name))).strip().capitalize()
    place = phrase.format(town=name, unlisted=unlisted, region=region, country=country, bearing=bearing)
    words.insert(rng.integers(1, len(words) + 2), place)
    if filler and rng.random() < DECOY_SHARE:
        words.insert(rng.integers(len(words) + 1) * rng.integers(2), _any_town(rng))
    return " ".join(words)


def _phrase(qualified: bool, rng: np.random.Generator) -> str:
    weights = np.array([weight * ("," in phrase or not qualified) for phrase, weight in PHRASES.items()])
    return rng.choice(list(PHRASES), p=weights / weights.sum())


def _has_better_known_namesake(name: str, point: np.ndarray) -> bool:
    names, places = built_in().names, built_in().places
    number = find_all(names.table, phrase_keys([name]))[0]
    return number >= 0 and arc_km(places.points[names.places[names.starts[number]]], point) > 5 * FARTHEST_TOWN_KM


def _near(towns: np.ndarray, cumulative: np.ndarray, rng: np.random.Generator, spread_km: float) -> np.ndarray:
    town = towns[np.searchsorted(cumulative, rng.random())]
    return built_in().places.points[town] + rng.normal(0, spread_km / EARTH_KM, 3)


def _any_town(rng: np.random.Generator) -> str:
    """The first word of its name. Large towns come up more often, but most are small."""
    towns, cumulative = _towns_by_population(0.5)
    return built_in().labels(towns[np.searchsorted(cumulative, rng.random(1))])[0].split()[0]


@cache
def _towns_by_population(power: float) -> tuple[np.ndarray, np.ndarray]:
    towns = np.flatnonzero(built_in().places.kinds == TOWN)
    people = np.cumsum(10.0 ** (power * built_in().places.log_population[towns].astype(float)))
    return towns, people / people[-1]


@cache
def _namesakes() -> tuple[np.ndarray, np.ndarray]:
    names, places = built_in().names, built_in().places
    leads = names.places[names.starts[:-1].repeat(np.diff(names.starts))]
    lesser = (names.places != leads) & (names.forms == PRIMARY) & (places.kinds[names.places] == TOWN)
    fame = 10 ** (0.5 * places.log_population[leads[lesser]] + 0.4 * places.log_population[names.places[lesser]])
    return names.places[lesser], np.cumsum(fame, dtype=float) / fame.sum(dtype=float)


@cache
def _abbreviations() -> dict[tuple[str, str], list[str]]:
    return {
        (area.country_code, area.name): [area.code[3:]] * 2 + [PRESS_ABBREVIATIONS.get(area.code, area.code[3:])]
        for area in pycountry.subdivisions
        if area.country_code in COUNTRIES_THAT_ABBREVIATE
    }


def _bearing(start: np.ndarray, end: np.ndarray, rng: np.random.Generator) -> str:
    """As roughly as people give it: one of eight directions, and a distance that may be by road."""
    (lat, lon), (end_lat, end_lon) = lat_lon(start), lat_lon(end)
    degrees = np.degrees(np.arctan2((end_lon - lon) * np.cos(np.radians(lat)), end_lat - lat)) + rng.normal(0, 12)
    km, direction = arc_km(start, end) * rng.lognormal(0.08, 0.15), COMPASS.split()[round(degrees / 45) % 8]
    return f"{max(km, 1):.0f} km {direction}" if rng.random() < 0.5 else f"{max(km / 1.609, 1):.0f} miles {direction}"
