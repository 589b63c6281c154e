"""From a typed name, such as "Texas", "FR,DE" or "Georgia, US", to the labels that results in that area carry."""

from functools import lru_cache

import numpy as np

from geostore.errors import InputError
from geostore.gazetteer.confinement import areas_named
from geostore.gazetteer.gazetteer import built_in
from geostore.gazetteer.records import COUNTRY, REGION


@lru_cache(maxsize=1000)
def labels_of(name: str) -> list[dict[str, str | None]]:
    """For each area that is meant, its `country`, and its `region` if it is one."""
    gazetteer = built_in()
    kinds, above = gazetteer.places.kinds, gazetteer.places.areas
    named = [areas_named(gazetteer, piece.strip()) for piece in _pieces(name)]
    inside = named[0][np.isin(above[named[0], COUNTRY], named[-1]) & (kinds[named[0]] == REGION)]
    if len(named) == 2 and len(inside):
        areas = inside
    else:  # "Georgia" alone is the country
        areas = np.concatenate([each[kinds[each] == kinds[each].max()] for each in named])
    if (kinds[areas] < REGION).any() or len(set(kinds[areas])) > 1:
        raise InputError(f'{name!r} is no country or region: give one as in "France", "Texas, US" or "FR,DE".')
    countries, labels = gazetteer.labels(above[areas, COUNTRY]), gazetteer.labels(areas)
    if kinds[areas[0]] == COUNTRY:
        return [{"country": country} for country in countries]
    # Results from before an upgrade may spell the region as it was typed, and not as the gazetteer now does.
    typed = _pieces(name)[0].strip()
    regions = {(country, each) for country, label in zip(countries, labels, strict=True) for each in (label, typed)}
    return [{"country": country, "region": region} for country, region in sorted(regions)]


def _pieces(name: str) -> list[str]:
    if pieces := [piece for piece in name.split(",") if piece.strip()]:
        return pieces
    raise InputError("Name a country or a region, such as France or Texas.")
