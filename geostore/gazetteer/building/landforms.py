"""Seas, rivers, mountains, islands, parks and the like: Natural Earth's, and from landforms.toml what it lacks."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geostore.gazetteer import spellings
from geostore.gazetteer.building import bynames
from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.building.sources import Landform
from geostore.gazetteer.name_index import PRIMARY
from geostore.gazetteer.records import LANDFORM

_ONLY_IN_FORMS, _MORE_NAMES, _ADJECTIVE = "~", "=", "^"
_RENOWN = 5.7  # of those in landforms.toml, which has only the best known


def landforms(shipped: dict[str, Any]) -> list[Landform]:
    found = [Landform(*row) for row in shipped["landforms"]]
    for each in found:
        if each.names[0].isalpha():  # "Sahara" is also the "Sahara Desert"
            each.names.extend(_spelt(_ONLY_IN_FORMS + each.names[0], each.type))
        each.names.extend([case for name in each.names if " " not in name for case in spellings.in_other_cases(name)])
    largest = {found[row].names[0]: row for row in sorted(range(len(found)), key=lambda row: found[row].extent_km)}
    for type, entries in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items():
        for entry in entries:
            sites, _, written = entry.partition(": ")
            names = [name for each in written.split("|") if each for name in _spelt(each, type)]
            if sites.startswith(_MORE_NAMES):
                known = found[row := largest[sites.removeprefix(_MORE_NAMES)]]
                found[row] = known._replace(names=known.names + names, renown=max(known.renown, _RENOWN))
            else:
                for site in sites.split(", "):
                    lat, lon, extent_km = map(float, site.split())
                    found.append(Landform(names, type, lat, lon, extent_km, _RENOWN))
    return found


def add_landform(catalogue: Catalogue, landform: Landform, geonames_id: int) -> None:
    place = catalogue.add(landform.names[0], LANDFORM, geonames_id=geonames_id, type=landform.type)
    catalogue.name_in_full_and_short(place, PRIMARY, (name for name in landform.names if name[0] != _ADJECTIVE))
    bynames.add_people(catalogue, place, [name[1:] for name in landform.names if name[0] == _ADJECTIVE])


def _spelt(written: str, type: str) -> Iterator[str]:
    name = written.removeprefix(_ONLY_IN_FORMS)
    if name == written:
        yield name
    if spellings.is_latin(name) and name[0] != _ADJECTIVE:
        yield from (form.format(name) for form in spellings.LANDFORM_FORMS.get(type, ()))
    yield from spellings.in_other_cases(name)
