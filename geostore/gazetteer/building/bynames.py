"""Gives places their short names, their abbreviations and the words for their people."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from geostore.gazetteer.building.catalogue import Catalogue
from geostore.gazetteer.name_index import ABBREVIATED, DERIVED, PRIMARY

_WITHOUT_PLURAL = ("s", "se", "sh", "ch", "x", "z", "men")


def listed(table: str, key: str) -> list[str]:
    """From bynames.toml."""
    return _tables()[table][key].split("|") if key in _tables()[table] else []


def add_listed(catalogue: Catalogue, place: int, key: str) -> None:
    catalogue.name(place, PRIMARY, listed("short", key))
    add_abbreviations(catalogue, place, listed("abbreviations", key), with_periods=True)
    add_people(catalogue, place, listed("people", key))


def add_people(catalogue: Catalogue, place: int, words: list[str]) -> None:
    catalogue.name(place, DERIVED, words + [word + "s" for word in words if not word.endswith(_WITHOUT_PLURAL)])


def add_abbreviations(catalogue: Catalogue, place: int, forms: Iterable[str | None], with_periods: bool) -> None:
    """One of several parts, such as "W.Va.", cannot be mistaken for a word, so it is an ordinary name."""
    for form in filter(None, forms):
        catalogue.name(place, PRIMARY if "." in form.rstrip(".") else ABBREVIATED, [form])
        if with_periods and form.isalpha() and form.isupper():
            catalogue.name(place, PRIMARY, [".".join(form)])


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
