"""Seas, rivers, mountains, islands and the like, which no package of towns and districts has."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from geostore.gazetteer import spellings

_ONLY_IN_FORMS = "~"


class Landform(NamedTuple):
    """One site of a landform. The first name is its label."""

    lat: float
    lon: float
    extent_km: float
    names: list[str]


def landforms() -> Iterator[Landform]:
    for kind in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).values():
        for entry in kind["entries"]:
            sites, _, written = entry.partition(": ")
            names = [name for each in written.split("|") for name in _spelt(each, kind["forms"])]
            for site in sites.split(", "):
                lat, lon, extent_km = map(float, site.split())
                yield Landform(lat, lon, extent_km, names)


def _spelt(written: str, forms: list[str]) -> Iterator[str]:
    name = written.removeprefix(_ONLY_IN_FORMS)
    if name == written:
        yield name
    if spellings.is_latin(name):
        yield from (form.format(name) for form in forms)
    yield from spellings.in_other_cases(name)
