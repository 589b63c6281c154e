"""Natural Earth's first-order units in, each with the country, region and county of GeoNames that it is or lies in.

The two disagree. In France, Italy or Britain the units are second-order areas, elsewhere they are from before a
reform, and some carry a wrong id. So a unit's codes are checked against the towns that lie in it.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
import shapely

from geostore.gazetteer.building.sources import Subdivision, Town
from tools.gazetteer.natural_earth import Feature, distinct

_NEARLY_ALL = 0.75
_NEAR_DEGREES = 0.5
_FINER = 2.0  # where GeoNames has this many regions to a unit, they are taken as the units' counties


@dataclass
class Unit:
    feature: Feature
    towns: list[Town] = field(default_factory=list)
    country: str = ""
    region: str = ""  # keys of areas; empty where the unit outlines none, or part of none
    county: str = ""
    same_as: str = ""  # the area that it is, which takes its names


class Reconciliation:
    def __init__(
        self, features: list[Feature], areas: list[Subdivision], towns: list[Town], codes: dict[str, str]
    ) -> None:
        """`codes` has each country's name by its ISO code."""
        self.units = [Unit(feature) for feature in features]
        self.areas = {area.key: area for area in areas}
        self.added: list[Subdivision] = []  # units that GeoNames lacks
        self.demoted: list[str] = []  # countries whose GeoNames regions become counties
        self._by_code: dict[object, Subdivision] = {
            code: area for area in areas for code in (area.geonames_id, area.iso_code) if code
        }
        self._sizes = Counter(key for town in towns for key in (town.county, town.region) if key)
        self._a_town = {key: town for town in towns for key in (town.county, town.region)}
        points = shapely.STRtree(shapely.points([(town.lon, town.lat) for town in towns]))
        for unit, town in points.query([feature["shape"] for feature in features], "contains").T:
            self.units[unit].towns.append(towns[town])

        by_country = defaultdict(list)
        outlined = {feature["iso_a2"] for feature in features}
        for unit in self.units:
            unit.country = _country_of(unit, codes, outlined)
            unit.towns = [town for town in unit.towns if town.country == unit.country]
            if unit.country and unit.feature["iso_a2"] in codes:
                by_country[unit.country].append(unit)
        regions = Counter(area.country for area in areas if area.level == 1 and self._sizes[area.key])
        for country, units in by_country.items():
            if len(units) > 1:  # a lone unit is only the country again
                self._reconcile(units, regions[country])

    def _reconcile(self, units: list[Unit], region_count: int) -> None:
        if region_count >= _FINER * len(units):
            self.demoted.append(units[0].country)
            for unit in units:
                unit.region = self._add(unit, level=1)
            return
        matches = [self._match(unit) for unit in units]
        are_counties = sum(bool(area and area.level > 1) for area in matches) > len(units) / 2
        loose = [unit for unit, area in zip(units, matches, strict=True) if not area and len(unit.towns) > 1]
        were_merged = bool(loose) and np.mean([bool(_usual(unit, "region")) for unit in loose]) >= _NEARLY_ALL
        for unit, area in zip(units, matches, strict=True):
            unit.same_as = area.key if area else ""
            if area and area.level == 1:
                unit.region = area.key
            elif area or are_counties or (were_merged and unit.towns):
                unit.region = self._region_around(unit, area, units, matches)
                own = unit.same_as or self._add(unit, level=2)
                if are_counties:  # London's boroughs are units, but its towns' county is Greater London
                    unit.county = own if self._sizes[own] else self._larger_county(unit) or own
            elif unit.feature["name"] not in (None, unit.feature["admin"]):
                unit.region = self._add(unit, level=1)

    def _match(self, unit: Unit) -> Subdivision | None:
        """The area that its codes name, if the towns agree, or else the one that has much the same towns."""
        held = Counter(key for town in unit.towns for key in (town.region, town.county) if key)
        likeness = {key: count / (len(unit.towns) + self._sizes[key] - count) for key, count in held.items()}
        coded = [self._by_code.get(unit.feature[code]) for code in ("gn_id", "iso_3166_2")]
        named = [area for area in coded if area and area.country == unit.country]
        named.sort(key=lambda area: -likeness.get(area.key, 0))
        if named and likeness.get(named[0].key, 0) >= 0.3:
            return named[0]
        best = max(likeness, key=likeness.__getitem__, default="")
        if best and likeness[best] >= 0.7 and (held[best] > 1 or (named and not self._sizes[named[0].key])):
            return self.areas[best]
        for area in named:  # too few towns to judge by
            town = self._a_town.get(area.key)
            is_near = not town or unit.feature["shape"].distance(shapely.Point(town.lon, town.lat)) < _NEAR_DEGREES
            if is_near and min(self._sizes[area.key], len(unit.towns)) < 3:
                return area
        return None

    def _region_around(
        self, unit: Unit, area: Subdivision | None, units: list[Unit], matches: list[Subdivision | None]
    ) -> str:
        while area and area.parent:
            area = self.areas[area.parent]
        if area and area.level == 1:
            return area.key
        if listed := Counter(town.region for town in unit.towns if town.region):
            return listed.most_common(1)[0][0]
        peopled = [pair for pair in zip(units, matches, strict=True) if any(town.region for town in pair[0].towns)]
        middle = unit.feature["shape"].centroid
        nearest = min(peopled, key=lambda pair: pair[0].feature["shape"].distance(middle))
        return self._region_around(*nearest, units, matches)

    def _larger_county(self, unit: Unit) -> str:
        county = _usual(unit, "county")
        return county if county and self._sizes[county] > len(unit.towns) else ""

    def _add(self, unit: Unit, level: int) -> str:
        feature = unit.feature
        names = distinct([feature["name"], feature["name_en"], feature["admin"]])
        geonames_id = int(feature["gn_id"]) if feature["gn_id"] > 0 and feature["gn_id"] not in self._by_code else 0
        parent = unit.region if level > 1 else ""
        area = Subdivision(feature["adm1_code"], names[0], [], "", geonames_id, level, parent, unit.country)
        self.added.append(area)
        self.areas[area.key], unit.same_as = area, area.key
        return area.key


def _country_of(unit: Unit, codes: dict[str, str], outlined: set[str]) -> str:
    """Natural Earth's, unless ISO 3166 files the unit under another country or gives it a code of its own."""
    given, filed = unit.feature["iso_a2"], (unit.feature["iso_3166_2"] or "")[:2]
    listed = _usual(unit, "country")
    if listed and (given not in codes or listed not in outlined or listed == filed):
        return listed
    for code, name in codes.items():
        if code not in outlined and name.partition(" and ")[0] == unit.feature["name"]:
            return code
    return given if given in codes else ""


def _usual(unit: Unit, level: str) -> str:
    """The area that nearly all of its towns are listed under, if there is one."""
    for key, count in Counter(getattr(town, level) for town in unit.towns).most_common(1):
        if count >= _NEARLY_ALL * len(unit.towns):
            return key
    return ""
