"""Adds countries, continents, regions and counties to the catalogue, with their names.

They are from GeoNames and ISO 3166. Further names are from iso-codes (pycountry), Unicode CLDR (babel) and Natural
Earth, and the words for countries' people from countryinfo.
"""

import gettext
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import babel
import countryinfo
import pycountry

from geostore.gazetteer import spellings
from geostore.gazetteer.building import bynames, sources
from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.name_index import ALTERNATE, DERIVED, PRIMARY
from geostore.gazetteer.records import CONTINENT, COUNTRY, COUNTY, NOWHERE, REGION

_LANGUAGES = (
    "en de es pt fr it nl pl ru uk cs sk sv da nb fi hu ro bg el tr ca hr sr id vi sw "
    "ar fa he hi bn th zh zh_Hant ja ko"
)
_SOUTH_AMERICA = "AR BO BR CL CO EC FK GF GY PE PY SR UY VE"
_EUROPEAN_UNION = "AT BE BG CY CZ DE DK EE ES FI FR GR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"
_REGION_ENDINGS = spellings.TOWN_ENDINGS + " ns ans ians ers ese ische ischen ano ana ense"


def add_countries(
    catalogue: Catalogue, countries: list[sources.Country], shipped: dict[str, Any], cities: set[str]
) -> dict[int, list[int]]:
    """Returns the countries of each continent. `cities` has the names of large towns."""
    locales = [babel.Locale.parse(language) for language in _LANGUAGES.split()]
    facts: dict[str, Any] = {}
    for each in countryinfo.all_countries():  # Wales follows the United Kingdom, under the same code
        facts.setdefault(each.info().get("ISO", {}).get("alpha2"), each.info())
    members = defaultdict(list)
    for country in countries:
        code = country.code
        place = catalogue.numbers[code] = catalogue.add(code, COUNTRY, geonames_id=country.geonames_id)
        catalogue.name_in_full_and_short(place, PRIMARY, [*country.names, shipped["labels"][code]])
        people = re.findall(r"[^,/ ][^,/]*", facts.get(code, {}).get("demonym") or "")
        bynames.add_people(catalogue, place, people)
        bynames.add_listed(catalogue, place, code)
        aliases = (alias for alias in country.aliases if alias not in people + bynames.listed("people", code))
        catalogue.name(place, ALTERNATE, (alias for alias in aliases if len(alias) > 3))
        for name in (*shipped["names"].get(code, ()), *_translate(catalogue, place, code, locales)):
            # "Tunis" is Tunisia in Serbian, and "Israeli" is Israel in Swahili.
            catalogue.name(place, DERIVED if name in people else ALTERNATE if name in cities else PRIMARY, [name])
        bynames.add_abbreviations(catalogue, place, spellings.COUNTRY_ABBREVIATIONS.get(code, ()), with_periods=True)
        for continent in country.continents:
            members[continent].append(place)
    _add_former_names(catalogue)
    members["005"] = [catalogue.numbers[code] for code in _SOUTH_AMERICA.split()]
    members["003"] = [place for place in members["019"] if place not in members["005"]]
    members["EU"] = [catalogue.numbers[code] for code in _EUROPEAN_UNION.split()]
    ids = {each["name"]: each["geonameId"] for each in sources.geonames_table("continents").values()}
    ids = shipped["geonames_ids"] | ids
    continents = {}
    for code, inside in members.items():
        label = locales[0].territories[code]
        place = catalogue.add(label, CONTINENT, geonames_id=ids.get(label, 0))
        catalogue.name(place, PRIMARY, _translate(catalogue, place, code, locales))
        bynames.add_listed(catalogue, place, code)
        continents[place] = inside
    return continents


def _add_former_names(catalogue: Catalogue) -> None:
    """ISO 3166-3's code for a former country ends in its successor's. One without a number was only a part of that."""
    for former in pycountry.historic_countries:
        if hasattr(former, "numeric") and (successor := catalogue.numbers.get(former.alpha_4[2:])):
            catalogue.name(successor, ALTERNATE, [spellings.unqualified(former.name)])


def _translate(catalogue: Catalogue, place: int, code: str, locales: list[babel.Locale]) -> list[str]:
    """Returns its names in other languages, and adds the adjectives that derive from them."""
    names = [(locale.language, locale.territories[code]) for locale in locales if code in locale.territories]
    catalogue.name(place, DERIVED, (each for language, name in names for each in spellings.derived_in(language, name)))
    return [name for _, name in names]


def add_subdivisions(catalogue: Catalogue, subdivisions: list[sources.Subdivision], shipped: dict[str, Any]) -> None:
    translations = _iso_translations()
    known_as = {
        area.key: {area.name, *area.aliases, *translations.get(area.iso_code, ()), *shipped["names"].get(area.key, ())}
        for area in subdivisions
    }
    generic = spellings.generic_words(name for names in known_as.values() for name in names)
    added = [sources.Subdivision(*row) for row in shipped["subdivisions"]]
    demoted = {area.key for area in subdivisions if area.country in shipped["demoted"]}
    for area in sorted(subdivisions + added, key=lambda area: area.level):
        kind = REGION if area.level == 1 and area.key not in demoted else COUNTY
        areas = (
            NOWHERE,
            catalogue.areas[catalogue.numbers.get(area.parent, NOWHERE)][REGION],
            catalogue.numbers[area.country],
        )
        label = shipped["labels"].get(area.key, area.name)
        place = catalogue.numbers[area.key] = catalogue.add(label, kind, areas, area.geonames_id)
        names = known_as.get(area.key) or {area.name, *shipped["names"].get(area.key, ())}
        plain = {spellings.bare(name, generic) for name in names} - names
        catalogue.name_in_full_and_short(place, PRIMARY, sorted({area.name, label}))
        catalogue.name(place, PRIMARY, sorted(names) if area.level == 1 else ())
        catalogue.name(place, ALTERNATE, sorted(name for name in names | plain if len(name) > 2 or not name.isascii()))
        catalogue.name(place, ALTERNATE, [short for name in area.aliases for short in spellings.abbreviated(name)])
        if area.level == 1:
            bynames.add_listed(catalogue, place, area.iso_code)
        if kind == REGION:
            for name in sorted({spellings.bare(name, generic) for name in (area.name, label, *area.aliases)}):
                catalogue.name(place, DERIVED, spellings.derived(name, _REGION_ENDINGS))
        if kind == REGION and area.iso_code and area.country in spellings.COUNTRIES_THAT_ABBREVIATE:
            usual = spellings.PRESS_ABBREVIATIONS.get(area.iso_code), shipped["abbreviations"].get(area.key)
            forms = area.iso_code.partition("-")[2], *usual, *spellings.OLDER_ABBREVIATIONS.get(area.iso_code, ())
            bynames.add_abbreviations(catalogue, place, forms, with_periods=" " in area.name)


def _iso_translations() -> dict[str, set[str]]:
    codes, translations = defaultdict(list), defaultdict(set)
    for area in pycountry.subdivisions:
        codes[area.name].append(area.code)
    for path in sorted(Path(pycountry.LOCALES_DIR).glob("*/LC_MESSAGES/iso3166-2.mo")):
        with path.open("rb") as file:
            messages = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
        for name in messages.keys() & codes.keys():
            for code in codes[name]:
                translations[code].add(messages[name])
    return translations
