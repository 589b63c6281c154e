"""An area's name as a table's column has it in, the places that it can mean out.

It may be a code, carry a word such as "Co." or "Provincia de", or have a typing error.
"""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from geostore.gazetteer.confinement import countries_coded, places_called
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import COUNTRY, COUNTY, LANDFORM, REGION, TOWN

# Territories that have a code of their own, and that people list as a state of another country.
_TERRITORIES = {
    "US": "PR GU VI AS MP UM", "GB": "IM JE GG GI BM FK KY VG MS TC AI SH GS IO PN", "DK": "GL FO", "NO": "SJ BV",
    "FR": "GF GP MQ RE YT NC PF PM WF BL MF TF", "NL": "AW CW SX BQ", "CN": "HK MO TW", "AU": "CX CC NF HM",
    "NZ": "CK NU TK", "FI": "AX",
}  # fmt: skip
_UNIT_WORDS = re.compile(
    r"\b(?:county|co|cty|parish|par|borough|census area|municipality|munic[ií]pio|mun|mpio|prefecture|pref|prov[ií]ncia"
    r"|province|prov|oblast|district|distrito|distr?|d[eé]parte?a?mento?|dept|depto|dpto|state|estado|edo|regi[oó]n"
    r"|territory|terr|cant[oó]n|shire|council|city|län|fylke|kommune?|landkreis|kreis|lkr|^the)\b"
    r"[.']?(?: (?:of|del?|d[aou])\b)?",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\([^()]*\)|[\[\]?]")
_INVERTED = re.compile(r"([^,(]+?) ?[,(] ?([^,()]+)\)?")  # as lists sort them: "Korea, South", "Gambia (the)"
_SIMILAR_SPELLING = 0.86
_LONGEST_CHARACTERS = 120
REMEMBERED = 100_000


def bare(text: str) -> str:
    """Without brackets, and without such words as County or Provincia de."""
    return " ".join(_UNIT_WORDS.sub(" ", _BRACKETS.sub(" ", text[:_LONGEST_CHARACTERS])).split()) or text


class AreaNames:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer, self._places = gazetteer, gazetteer.places
        self.named = lru_cache(REMEMBERED)(self._named)
        self._parts = lru_cache(1_000)(self._parts_of)

    def label(self, place: int) -> str:
        return self._gazetteer.labels(np.array([place]))[0] or ""

    def territories(self, text: str, country: int) -> list[int]:
        """What a state's name means if it is one of the country's territories, such as Puerto Rico."""
        codes = _TERRITORIES.get(self.label(country), "").split()
        found = (*self.named(text, COUNTRY), *self.named(text, REGION)) if codes else ()
        return [area for area in found if self.label(self._places.areas[area, COUNTRY]) in codes][:1]

    def part_like(self, text: str, area: int, kind: int) -> list[int]:
        """The part of an area that has this ISO code, or nearly this name."""
        import pycountry

        coded = pycountry.subdivisions.get(code=f"{self.label(self._places.areas[area, COUNTRY])}-{text}")
        if coded:
            found = (*self.named(coded.name, REGION), *self.named(coded.name, COUNTY))
            return [part for part in found if area in self._places.areas[part]][:1]
        parts = self._parts(area, kind)
        return [parts[name] for name in get_close_matches(bare(text).casefold(), parts, 1, _SIMILAR_SPELLING)]

    def _named(self, text: str, kind: int) -> tuple[int, ...]:
        """The places of one kind, by the first of the name's spellings that names any. Its own bearers come first."""
        text = text[:_LONGEST_CHARACTERS]
        if kind == COUNTRY and len(coded := countries_coded(self._gazetteer, _country_code(text))):
            return tuple(coded.tolist())
        spellings = [text, f"{bare(text)} County" if kind == COUNTY else text, bare(text)]
        if kind in (COUNTRY, REGION) and (inverted := _INVERTED.fullmatch(text)):
            upright = f"{inverted[2]} {inverted[1]}"
            spellings[1:1] = [upright, bare(upright)]  # before the brackets are dropped, which leaves "Congo"
        for spelling in dict.fromkeys(spellings):
            places, is_byname = places_called(self._gazetteer, spelling)
            kinds = self._places.kinds[places].clip(max=TOWN)
            if kind == REGION and (kinds[~is_byname] == LANDFORM).any() and is_byname[kinds == kind].all():
                continue  # Java is the island, and not the one of its provinces that has it as another name
            if (kinds == kind).any():
                return tuple(places[kinds == kind][np.argsort(is_byname[kinds == kind], kind="stable")].tolist())
        return ()

    def _parts_of(self, area: int, kind: int) -> dict[str, int]:
        """An area's regions or counties, by name, if they are the level right below it."""
        places, count = self._places, self._gazetteer.area_count
        if places.kinds[area] != kind + 1:
            return {}
        parts = np.flatnonzero((places.areas[:count, kind + 1] == area) & (places.kinds[:count] == kind))
        labels = self._gazetteer.labels(parts)
        return {bare(label or "").casefold(): part for label, part in zip(labels, parts.tolist(), strict=True)}


def _country_code(text: str) -> str:
    """For a code with periods, or a name as ISO 3166 has it: "Korea, Republic of"."""
    import pycountry

    with suppress(LookupError):
        return pycountry.countries.lookup(text.replace(".", "")).alpha_2
    return ""
