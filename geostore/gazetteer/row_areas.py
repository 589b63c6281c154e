"""What a row's country, state, county and municipality columns say in, the places that they mean out.

They are resolved from the top down, each within the one above. A value that does not fit is passed over.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geostore.gazetteer.area_names import REMEMBERED, AreaNames, bare
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import COUNTRY, COUNTY, NOWHERE, REGION, TOWN
from geostore.gazetteer.within import LEVELS
from geostore.grids.sphere import arc_km

# What a value at each level may be, the likelier first. One country's state is another's county.
_KINDS = {
    "country": (COUNTRY, REGION),
    "state": (REGION, COUNTY),
    "county": (COUNTY, REGION, TOWN),
    "municipality": (TOWN, COUNTY),
}
_KINDS_AT_THE_TOP = {"country": (COUNTRY, REGION), "county": (COUNTY,), "municipality": ()}
_NEAR_COUNTY_KM = 15.0  # a town just over the line may still be a county's postal town
_ONE_TOWN_KM = 20.0
_CLEARLY_MORE_PROMINENT, _OUTWEIGHED = 1.0, 1.5  # for towns, and for areas

Value = tuple[str, str]  # a level, and what the row says there


class RowAreas(NamedTuple):
    area: int = NOWHERE  # the finest area that the row surely lies in
    town: int = NOWHERE  # its municipality, where that is known as a town
    spent: tuple[str, ...] = ()  # the values that are no longer words to read: areas, and wrong values
    values: tuple[str, ...] = ()  # all of them, from the largest area down
    note: str | None = None


class _Reading(NamedTuple):
    areas: list[int]  # more than one where a name is ambiguous
    town: int
    used: list[Value]
    as_towns: list[Value]


class AreaResolver:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._places = gazetteer, gazetteer.places
        self.resolve = lru_cache(REMEMBERED)(self._resolve)
        self._names = AreaNames(gazetteer)

    def _resolve(self, stated: tuple[Value, ...]) -> RowAreas:
        values = sorted(stated, key=lambda value: LEVELS.index(value[0]))
        best = first = self._read(values)
        if len(first.used) < len(values):  # one value near the top may be the wrong one, if more agree without it
            others = (self._read([value for value in values if value != doubted]) for doubted in first.used[:3])
            best = max([first, *filter(self._is_plain, others)], key=_agreement)
        area = self._common_area(best.areas)
        if area == NOWHERE and not best.areas and all(level == "municipality" for level, _ in values):
            return RowAreas()  # with no area above it, a town's name is a word like any other
        passed = [value for value in values if value not in best.used]
        wrong = [value for value in passed if value in first.used or self._is_well_known(value)]
        reasons = {
            value: "does not fit the other areas" if value in wrong else self._unknown(value, area) for value in passed
        }
        notes = [f"the {level} {text!r} {reason}, and was passed over" for (level, text), reason in reasons.items()]
        spent = [value for value in best.used + wrong if area and value not in best.as_towns]
        spent_texts, texts = (tuple(text for _, text in chosen) for chosen in (spent, values))
        return RowAreas(area, best.town, spent_texts, texts, "; ".join(notes) or None)

    def _is_plain(self, reading: _Reading) -> bool:
        """A town that only has the value as another name is too little to overrule a country or a state."""
        own_name = self._names.label(reading.town).casefold()
        return not reading.as_towns or any(text.casefold() == own_name for _, text in reading.as_towns)

    def _unknown(self, value: Value, area: int) -> str:
        _, region, country = self._places.areas[area].tolist()
        above = {"state": country, "county": region or country, "municipality": area}.get(value[0])
        return f"is not known in {self._gazetteer.english_names(np.array([above]))[0]}" if above else "is not known"

    def _is_well_known(self, value: Value) -> bool:
        level, text = value
        return level in ("country", "state") and bool(self._names.named(text, _KINDS[level][0]))

    def _read(self, values: Sequence[Value]) -> _Reading:
        areas: list[int] = []
        town, used, as_towns = NOWHERE, [], []
        for value in values:
            found = list(dict.fromkeys(map(self._locatable, self._within(value, areas))))
            if found and self._places.kinds[found[0]] >= TOWN:
                as_towns.append(value)
                areas = [area for area in areas if any(self._fits(each, [area]) for each in found)]
                town = self._one_town(found) or town
                county = self._places.areas[town, COUNTY]
                if county in self._names.named(value[1], COUNTY) and self._places.kinds[areas[0]] != COUNTY:
                    areas = [int(county)]  # in many countries, a municipality is an area around its town
            elif found and (not areas or self._places.kinds[found[0]] <= self._places.kinds[areas[0]]):
                areas = found
            used += [value] * bool(found)
        return _Reading(areas, town, used, as_towns)

    def _within(self, value: Value, around: list[int]) -> list[int]:
        """The places that a value can mean, given the areas that the row is known to be in."""
        level, text = value
        if level == "state" and not around:  # Granada is a region of Nicaragua and a province of Spain
            counties = (each for each in self._names.named(text, COUNTY) if "County" not in self._names.label(each))
            return [*self._names.named(text, REGION), *counties]
        only = around[0] if len(around) == 1 else NOWHERE
        is_below_country = self._places.kinds[only] == COUNTRY and only != NOWHERE and level in ("state", "county")
        if is_below_country and level == "state" and (found := self._names.territories(text, only)):
            own = [region for region in self._names.named(text, REGION) if self._fits(region, around)]
            if not self._gazetteer.borders.facts.outlined[own].any():  # Florida is also a part of Puerto Rico
                return found
        for kind in (_KINDS if around else _KINDS_AT_THE_TOP)[level]:
            if found := [place for place in self._names.named(text, kind) if not around or self._fits(place, around)]:
                region = int(self._places.areas[found[0], REGION])
                # With no state to tell, Nagano may be the prefecture or the city in it.
                is_regions_too = kind == COUNTY and len(found) == 1 and region in self._names.named(text, REGION)
                return [region] if is_below_country and is_regions_too else found
        return self._names.part_like(text, only, _KINDS[level][0]) if only and level in ("state", "county") else []

    def _locatable(self, place: int) -> int:
        """A former region, of which the gazetteer has the name alone, stands for its country."""
        country = int(self._places.areas[place, COUNTRY])
        is_name_alone = self._places.kinds[place] == REGION and not self._gazetteer.borders.facts.outlined[place]
        return (
            country if is_name_alone and (self._places.points[place] == self._places.points[country]).all() else place
        )

    def _fits(self, place: int, around: list[int]) -> bool:
        """Inside one of the areas, or around it, as when a state is given after one of its counties."""
        places, own = self._places, self._places.areas[place].tolist()
        if any(area in own for area in around) or any(place in places.areas[area] for area in around):
            return True
        if places.kinds[place] < TOWN:
            return False
        facts = self._gazetteer.borders.facts
        listed = facts.listed[place].tolist() if place < len(facts.listed) else []
        return any(
            area in listed
            or places.kinds[area] == COUNTY
            and own[REGION] == places.areas[area, REGION]
            and arc_km(places.points[place], places.points[area]) < facts.reach_km[area] + _NEAR_COUNTY_KM
            for area in around
        )

    def _one_town(self, towns: list[int]) -> int:
        """The likeliest, unless a namesake elsewhere is about as likely."""
        points, prominence = self._places.points[towns], self._places.prominence[towns]
        is_rival = (arc_km(points, points[0]) > _ONE_TOWN_KM) & (prominence > prominence[0] - _CLEARLY_MORE_PROMINENT)
        return NOWHERE if is_rival.any() else towns[0]

    def _common_area(self, areas: list[int]) -> int:
        """The smallest that holds them all. A name's own bearer comes before those that have it as another name."""
        prominence = self._places.prominence[areas]
        areas = [area for area, own in zip(areas, prominence, strict=True) if own > prominence.max() - _OUTWEIGHED]
        if len(areas) > 1 and len(set(self._places.areas[areas, COUNTRY].tolist())) == 1:
            labels = [bare(self._names.label(area)) for area in areas]
            areas = [area for area, label in zip(areas, labels, strict=True) if label == labels[0]]
        if len(areas) == 1:
            return areas[0]
        shared = (set(column) for column in self._places.areas[areas].T.tolist())
        return next((each.pop() for each in shared if len(each) == 1 and NOWHERE not in each), NOWHERE)


def _agreement(reading: _Reading) -> int:
    """How many levels fit together. A country's name and its code count as one, and as a tie-break."""
    return 4 * len({level for level, _ in reading.used}) + len(reading.used)
