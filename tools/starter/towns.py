"""Drawing the towns and countries that made-up texts are about, as often as people write about them."""

from functools import cache

import numpy as np

from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, LANDFORM, TOWN, TYPES

ENGLISH_SPEAKING = ("US", "GB", "CA", "AU", "NZ", "IE", "ZA")  # where most namesakes are


def draw_town(rng: np.random.Generator, power: float = 1.0, area: int | None = None) -> int:
    """By its prominence to this power, so a lower one gives smaller towns. An area with no town gives any town."""
    towns, cumulative = _towns(power, area)
    return int(towns[np.searchsorted(cumulative, rng.random())]) if len(towns) else draw_town(rng, power)


def usual_town(rng: np.random.Generator) -> int:
    area = rng.choice(_english_speaking(), p=[0.5, 0.2, 0.12, 0.1, 0.03, 0.02, 0.03]) if rng.random() < 0.4 else None
    return draw_town(rng, 1.0 if rng.random() < 0.85 else 0.5, area)


def draw_landform(rng: np.random.Generator) -> int:
    landforms = _landforms()
    return int(landforms[rng.integers(len(landforms))])


def draw_country(rng: np.random.Generator) -> int:
    return country_of(draw_town(rng, 0.8)) or draw_country(rng)


def country_of(town: int) -> int:
    return int(built_in().places.areas[town, COUNTRY])


def first_city(country: int) -> int:
    """The most prominent, which is nearly always the capital."""
    towns = _towns(1.0, country)[0]
    return int(towns[built_in().places.prominence[towns].argmax()]) if len(towns) else 0


def label(place: int) -> str:
    return built_in().english_names(np.array([place]))[0] or ""


@cache
def _landforms() -> np.ndarray:
    places = built_in().places
    return np.flatnonzero((places.kinds == LANDFORM) & (places.extent_km < 300))


@cache
def _all_towns() -> np.ndarray:
    places = built_in().places
    return np.flatnonzero((places.kinds == TOWN) & (places.types == TYPES.index("town")))


@cache
def _towns(power: float, area: int | None) -> tuple[np.ndarray, np.ndarray]:
    places, towns = built_in().places, _all_towns()
    if area is not None:
        towns = towns[_areas(int(places.kinds[area])) == area]
    weights = np.cumsum(10.0 ** (power * places.prominence[towns].astype(float)))
    return towns, weights / weights[-1:]


@cache
def _areas(level: int) -> np.ndarray:
    return built_in().places.areas[_all_towns(), level]


@cache
def _english_speaking() -> list[int]:
    countries = np.flatnonzero(built_in().places.kinds == COUNTRY)
    by_code = dict(zip(built_in().labels(countries), countries.tolist(), strict=True))
    return [by_code[code] for code in ENGLISH_SPEAKING]
