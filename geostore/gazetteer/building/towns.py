"""Adds towns to the catalogue, with their names: GeoNames' of 500 people or more, and the US Census's smaller ones."""

from typing import Any, NamedTuple

import numpy as np

from geostore.gazetteer import spellings
from geostore.gazetteer.building import bynames, sources
from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.name_index import ALTERNATE, DERIVED, PRIMARY
from geostore.gazetteer.records import COUNTY, NOWHERE, TOWN, UNCOUNTED_PEOPLE
from geostore.grids.sphere import unit_vectors

_WELL_KNOWN_PEOPLE = 20_000  # a town this large is called by the first part of a long name
PROMINENT_PEOPLE = 100_000  # and one this large gets inflected names
_LABELLED_PEOPLE = 45_000  # a smaller town is a namesake of the one that has an English name
_METROPOLIS_PEOPLE = 5_000_000
_TOWNSHIP_EXTENT_KM = 5.5  # most are squares of six miles a side


class Towns(NamedTuple):
    points: np.ndarray
    population: np.ndarray
    extent_km: np.ndarray
    other_names: np.ndarray  # how many GeoNames has
    is_capital: np.ndarray


def town_extent_km(population: np.ndarray) -> np.ndarray:
    """How far most of a town's built-up land reaches: 0.9 km with a thousand people, and 14 km with a million."""
    return 0.9 * (population / 1000) ** 0.4


def add_towns(catalogue: Catalogue, listed: list[sources.Town], shipped: dict[str, Any]) -> Towns:
    capitals = {code: country["capital"].strip() for code, country in sources.geonames_table("countries").items()}
    small, townships = ([sources.Town(*row) for row in shipped[table]] for table in ("towns", "townships"))
    numbers, towns = catalogue.numbers, listed + small + townships
    largest_capitals: dict[str, tuple[int, int]] = {}
    for row, town in enumerate(towns):
        county, region = numbers.get(town.county, NOWHERE), numbers[town.region]
        if region and catalogue.kinds[region] == COUNTY:
            county, region = region, NOWHERE
        others = town.other_names
        label = spellings.ENGLISH_NAMES.get(town.name, town.name)
        label = label if label in others and town.population >= _LABELLED_PEOPLE else town.name
        type = "area" if row >= len(listed) + len(small) else "town"
        place = catalogue.add(label, TOWN, (county, region, numbers[town.country]), town.geonames_id, type)
        _name(catalogue, place, town, label)
        if (capital := capitals.get(town.country)) == town.name or capital in others:
            largest_capitals[town.country] = max(largest_capitals.get(town.country, (0, 0)), (town.population, row))
        elif town.population >= _METROPOLIS_PEOPLE:  # "New York" is mostly the city, but "Mexico" the country
            catalogue.name(place, PRIMARY, [spellings.first_part(town.name)])

    lat, lon, population = np.array([(town.lat, town.lon, town.population + UNCOUNTED_PEOPLE) for town in towns]).T
    extent_km, is_capital = town_extent_km(population).clip(1), np.zeros(len(towns), bool)
    extent_km[len(listed) + len(small) :] = _TOWNSHIP_EXTENT_KM
    is_capital[[row for _, row in largest_capitals.values()]] = True
    other_names = [len(town.other_names) for town in towns]
    return Towns(unit_vectors(lat, lon), population, extent_km, np.array(other_names), is_capital)


def _name(catalogue: Catalogue, place: int, town: sources.Town, label: str) -> None:
    names = [town.name] if label == town.name else [town.name, label]
    if not town.name.isalpha():
        catalogue.name_in_full_and_short(place, PRIMARY, [town.name, spellings.unqualified(town.name)])
    # Short, capitals-only and lower-case ASCII names are airport codes and machine transliterations.
    others = [n for n in town.other_names if not n.isascii() or (len(n) > 3 and n[0].isupper() and not n.isupper())]
    foreign = [name for name in others if name >= "\u0370"]
    foreign += [spellings.without_unit(name) for name in foreign if name[-1] >= "\u3400"]
    names += filter(spellings.is_transcription, foreign)
    if town.population >= _WELL_KNOWN_PEOPLE:
        others.append(spellings.first_part(town.name))
    if town.population >= PROMINENT_PEOPLE:
        bynames.add_listed(catalogue, place, f"{town.country} {town.name}")
        catalogue.name(place, DERIVED, spellings.derived(label, spellings.TOWN_ENDINGS))
        names += (case for name in foreign for case in spellings.in_other_cases(name))
    catalogue.name(place, PRIMARY, names)
    catalogue.name(place, ALTERNATE, [n for n in others if n < "\u0370"] + [n for n in foreign if n not in names])
