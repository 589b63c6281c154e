"""What a row's country, state, county and municipality columns say in, the places that they mean out.

They are resolved from the top down, each within the one above. A value that does not fit is passed over.
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from geostore.gazetteer.confinement import countries_coded, places_called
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
_KINDS_AT_THE_TOP = {"country": (COUNTRY, REGION), "state": (REGION,), "county": (COUNTY,), "municipality": ()}
# Territories that have a code of their own, and that people list as a state of another country.
_TERRITORIES = {
    "US": "PR GU VI AS MP UM", "GB": "IM JE GG GI BM FK KY VG MS TC AI SH GS IO PN", "DK": "GL FO", "NO": "SJ BV",
    "FR": "GF GP MQ RE YT NC PF PM WF BL MF TF", "NL": "AW CW SX BQ", "CN": "HK MO TW", "AU": "CX CC NF HM",
    "NZ": "CK NU TK", "FI": "AX",
}  # fmt: skip
_UNIT_WORDS = re.compile(
    r"\b(?:county|co|cty|parish|par|borough|census area|municipality|munic[ií]pio|mun|mpio|prefecture|pref|prov[ií]ncia"
    r"|province|prov|oblast|district|distrito|distr?|d[eé]parte?a?mento?|dept|depto|dpto|state|estado|edo|regi[oó]n"
    r"|territory|terr|cant[oó]n|shire|council|city|län|fylke|kommune?|landkreis|kreis|lkr)\b"
    r"[.']?(?: (?:of|del?|d[aou])\b)?",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\([^()]*\)|[\[\]?]")
_SIMILAR_SPELLING = 0.86
_NEAR_COUNTY_KM = 15.0  # a town just over the line may still be a county's postal town
_ONE_TOWN_KM = 20.0
_CLEARLY_MORE_PROMINENT = 1.0
_LONGEST_CHARACTERS = 120
_REMEMBERED = 100_000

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
        self.resolve = lru_cache(_REMEMBERED)(self._resolve)
        self._named = lru_cache(_REMEMBERED)(self._look_up)
        self._parts = lru_cache(1_000)(self._parts_of)

    def _resolve(self, stated: tuple[Value, ...]) -> RowAreas:
        values = sorted(stated, key=lambda value: LEVELS.index(value[0]))
        best = first = self._read(values)
        if len(first.used) < len(values):  # one value near the top may be the wrong one, if more agree without it
            others = (self._read([value for value in values if value != doubted]) for doubted in first.used[:3])
            best = max([first, *others], key=_agreement)
        area = self._common_area(best.areas)
        if area == NOWHERE and not best.areas and all(level == "municipality" for level, _ in values):
            return RowAreas()  # with no area above it, a town's name is a word like any other
        passed = [value for value in values if value not in best.used]
        wrong = [value for value in passed if value in first.used or self._is_well_known(value)]
        unknown = "is not known" + (f" in {self._gazetteer.english_names(np.array([area]))[0]}" if area else "")
        reasons = {value: "does not fit the other areas" if value in wrong else unknown for value in passed}
        notes = [f"the {level} {text!r} {reason}, and was passed over" for (level, text), reason in reasons.items()]
        spent = [value for value in best.used + wrong if area and value not in best.as_towns]
        texts = (tuple(text for _, text in chosen) for chosen in (spent, values))
        return RowAreas(area, best.town, *texts, "; ".join(notes) or None)  # type: ignore[arg-type]

    def _is_well_known(self, value: Value) -> bool:
        level, text = value
        return level in ("country", "state") and bool(self._named(text, _KINDS[level][0]))

    def _read(self, values: Sequence[Value]) -> _Reading:
        areas: list[int] = []
        town, used, as_towns = NOWHERE, [], []
        for value in values:
            found = self._within(value, areas)
            if found and self._places.kinds[found[0]] >= TOWN:
                as_towns.append(value)
                town = self._one_town(found) or town
                county = self._places.areas[town, COUNTY]
                if county in self._named(value[1], COUNTY) and self._places.kinds[areas[0]] != COUNTY:
                    areas = [int(county)]  # in many countries, a municipality is an area around its town
            elif found and (not areas or self._places.kinds[found[0]] <= self._places.kinds[areas[0]]):
                areas = found
            used += [value] * bool(found)
        return _Reading(areas, town, used, as_towns)

    def _within(self, value: Value, around: list[int]) -> list[int]:
        """The places that a value can mean, given the areas that the row is known to be in."""
        level, text = value
        for kind in (_KINDS if around else _KINDS_AT_THE_TOP)[level]:
            if found := [place for place in self._named(text, kind) if not around or self._fits(place, around)]:
                return found
        if len(around) != 1 or level == "municipality":
            return []
        labels = self._parts(around[0], _KINDS[level][0])
        closest = get_close_matches(_bare(text).casefold(), labels, 1, _SIMILAR_SPELLING)
        return [labels[closest[0]]] if closest else self._territory(text, around[0])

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

    def _look_up(self, text: str, kind: int) -> tuple[int, ...]:
        """The places of one kind that a value names, in the first of its spellings that names any."""
        text = text[:_LONGEST_CHARACTERS]
        if kind == COUNTRY and len(coded := countries_coded(self._gazetteer, text.replace(".", ""))):
            return tuple(coded.tolist())
        for spelling in dict.fromkeys([text, f"{_bare(text)} County" if kind == COUNTY else text, _bare(text)]):
            places, is_byname = places_called(self._gazetteer, spelling)
            is_kind = self._places.kinds[places].clip(max=TOWN) == kind
            if is_kind.any():
                return tuple(places[is_kind][np.argsort(is_byname[is_kind], kind="stable")].tolist())
        return ()

    def _parts_of(self, area: int, kind: int) -> dict[str, int]:
        """An area's regions or counties, by name, if they are the level right below it."""
        places, count = self._places, self._gazetteer.area_count
        if places.kinds[area] != kind + 1:
            return {}
        parts = np.flatnonzero((places.areas[:count, kind + 1] == area) & (places.kinds[:count] == kind))
        labels = self._gazetteer.labels(parts)
        return {_bare(label or "").casefold(): part for label, part in zip(labels, parts.tolist(), strict=True)}

    def _territory(self, text: str, country: int) -> list[int]:
        codes = _TERRITORIES.get(self._gazetteer.labels(np.array([country]))[0] or "", "").split()
        return [each for each in self._named(text, COUNTRY) if self._gazetteer.labels(np.array([each]))[0] in codes]

    def _one_town(self, towns: list[int]) -> int:
        """The likeliest, unless a namesake elsewhere is about as likely."""
        points, prominence = self._places.points[towns], self._places.prominence[towns]
        is_rival = (arc_km(points, points[0]) > _ONE_TOWN_KM) & (prominence > prominence[0] - _CLEARLY_MORE_PROMINENT)
        return NOWHERE if is_rival.any() else towns[0]

    def _common_area(self, areas: list[int]) -> int:
        """The smallest that holds them all. A name's own bearer comes before those that have it as another name."""
        if len(areas) > 1 and len(set(self._places.areas[areas, COUNTRY].tolist())) == 1:
            labels = [_bare(label or "") for label in self._gazetteer.labels(np.array(areas))]
            areas = [area for area, label in zip(areas, labels, strict=True) if label == labels[0]]
        if len(areas) == 1:
            return areas[0]
        shared = (set(column) for column in self._places.areas[areas].T.tolist())
        return next((each.pop() for each in shared if len(each) == 1 and NOWHERE not in each), NOWHERE)


def _bare(text: str) -> str:
    """Without brackets, and without such words as County or Provincia de."""
    return " ".join(_UNIT_WORDS.sub(" ", _BRACKETS.sub(" ", text)).split()) or text


def _agreement(reading: _Reading) -> int:
    """How many levels fit together. A country's name and its code count as one, and as a tie-break."""
    return 4 * len({level for level, _ in reading.used}) + len(reading.used)
