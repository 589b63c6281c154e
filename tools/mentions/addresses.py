"""The gazetteer in, made-up addresses, labels and signatures out, which the corpora of prose lack."""

import re
from collections.abc import Iterator

import numpy as np
import pycountry
from babel import Locale
from faker import Faker

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import COUNTRY, COUNTY, REGION, TOWN
from geostore.gazetteer.spellings import PRESS_ABBREVIATIONS
from tools.mentions.corpora import FOLDS, PERSON, PLACE, Document, Mark
from tools.mentions.restyling import RESPELLING, as_headline

CORPUS = "addresses"

_OPENINGS = (
    *("",) * 8,
    *("{number} {street}, ", "{number} {street} ", "{street}, ", "{person}, ", "{noun}, ", "{noun} - ", "{zip} "),
    *("{few} mi {side} ", "{few} km {side} of ", "{few} mi. {side}. of ", "{noun} in ", "{noun} near ", "{noun} at "),
)
_PLACES = (
    *("{town}, {region}", "{town}, {region}", "{town}, {country}", "{town} {country}", "{town} {region}"),
    *("{town}, {region}, {country}", "{town}, {county}, {region}", "{town} ({country})", "{country}: {region}, {town}"),
    *("{town}, {code}", "{town} {code}", "{town}, {code} {zip}", "{town},{code}", "{town}, {code}, {country}"),
    *(
        "{city}",
        "{city}",
        "{city}",
        "{region}",
        "{country}",
        "{city} and {other}",
        "{city} to {other}",
        "#{city}",
        "{unlisted}, {region}",
        "{unlisted} {unit}",
        "the {unit} of {unlisted}",
    ),
)
_CLOSINGS = (*("",) * 6, ".", ", {noun}", " ({noun})", " {zip}", "; {noun}", ", {few} mi {side}")
_PLACELESS = (
    "{person}",
    "{person} and {colleague}",
    "By {person}",
    "Dr. {person}",
    "{person} won the {noun}",
    "{person}, {noun}",
    "{noun}",
)
_KINDS = dict.fromkeys(("town", "city", "other", "county", "region", "country", "code", "street", "unlisted"), PLACE)
_KINDS |= dict.fromkeys(("person", "colleague"), PERSON)
_CITY = 5.0  # prominence


def made_up(gazetteer: Gazetteer, count: int, rng: np.random.Generator) -> Iterator[Document]:
    places, fake, english = gazetteer.places, Faker("en_US"), Locale("en").territories
    fake.seed_instance(0)
    towns = np.flatnonzero((places.kinds == TOWN) & (places.areas[:, REGION] > 0))
    odds = 10 ** (0.5 * places.prominence[towns].astype(float))
    picked = rng.choice(towns, count, p=odds / odds.sum())
    cities = rng.choice(towns[places.prominence[towns] >= _CITY], (count, 2))
    codes = _region_codes()
    for row, town in enumerate(picked):
        numbers = [town, *cities[row], *places.areas[town, [COUNTY, REGION, COUNTRY]]]
        parts = dict(zip(_KINDS, gazetteer.labels(np.array(numbers)), strict=False))
        parts["code"] = rng.choice(codes.get((parts["country"], parts["region"]), [""]))
        parts["country"] = english.get(parts["country"]) if row % 9 or parts["country"] != "US" else "US"
        parts |= {"person": f"{fake.first_name()} {fake.last_name()}", "colleague": fake.name()}
        if row % 5 == 0:  # many people share a name with a town
            parts["person"] = (
                f"{parts['city']} {fake.last_name()}" if row % 2 else f"{fake.first_name()} {parts['town']}"
            )
        parts |= {"unlisted": parts["town"].translate(RESPELLING), "unit": rng.choice(["village", "town", "district"])}
        parts |= {"street": f"{fake.last_name()} {rng.choice(['St', 'Street', 'Road', 'Ave', 'Court', 'Lane', 'Rd'])}"}
        parts |= {"noun": fake.word(part_of_speech="noun"), "side": rng.choice(["N", "S", "E", "W", "NE", "SW", "SSE"])}
        parts |= {"number": rng.integers(1, 999), "few": rng.integers(1, 30), "zip": rng.integers(1000, 99999)}
        layouts = [layout for layout in _PLACES if all(parts[name] for name in re.findall(r"\w+(?=})", layout))]
        layouts += [layout for layout in layouts if "{code}" in layout] * 3
        pieces = (_OPENINGS, layouts, _CLOSINGS) if row % 6 else (_PLACELESS, _CLOSINGS)
        text, marks = _filled("".join(choices[rng.integers(len(choices))] for choices in pieces), parts)
        styled = (str, str, str, str.lower, str.upper, as_headline)[rng.integers(6)](text[0].upper() + text[1:])
        if len(styled) == len(text):
            yield Document(styled, marks, CORPUS, 1, int(rng.integers(FOLDS)), original=False)


def _filled(layout: str, parts: dict) -> tuple[str, list[Mark]]:
    text, marks = "", []
    for i, piece in enumerate(re.split("[{}]", layout)):
        words = str(parts[piece]) if i % 2 else piece
        if i % 2 and piece in _KINDS:
            marks.append(Mark(len(text), len(text) + len(words), _KINDS[piece]))
        text += words
    return text, marks


def _region_codes() -> dict[tuple[str, str], list[str]]:
    codes = {}
    for area in (area for area in pycountry.subdivisions if area.country_code in ("US", "CA", "AU", "BR")):
        code, short = (
            area.code.partition("-")[2],
            PRESS_ABBREVIATIONS.get(area.code, area.name[: 3 + len(area.name) % 2]),
        )
        codes[area.country_code, area.name] = [code, code, f"{short}." if area.country_code != "BR" else code]
    return codes
