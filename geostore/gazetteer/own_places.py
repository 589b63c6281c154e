"""The user's own places and names to ignore in, a gazetteer's arrays with those as their top layer out."""

from collections.abc import Sequence

import numpy as np

from geostore.arrays import Arrays
from geostore.gazetteer import name_index, records
from geostore.gazetteer.gazetteer import SHORT_LIST, built_in, own_standing
from geostore.gazetteer.layers import Layer
from geostore.grids.sphere import unit_vectors
from geostore.text.tokens import pack_texts, phrase_keys, tokenise

_LEAST_POPULATION = 50_000  # a place that the user bothered to list is as likely to be meant as a sizeable town


def with_own_places(
    names: Sequence[str],
    lat: np.ndarray,
    lon: np.ndarray,
    population: np.ndarray,
    ignored_names: Sequence[str],
    beneath: Arrays | None = None,
) -> dict[str, np.ndarray]:
    """`beneath` is a gazetteer with packs. Without it, the built-in one lies beneath."""
    gazetteer = built_in()
    layer = Layer(beneath or gazetteer.arrays, shares_pages=True)
    points = unit_vectors(np.asarray(lat, float), np.asarray(lon, float)).astype(np.float32)
    added_people = _LEAST_POPULATION * own_standing(len(names)) + records.UNCOUNTED_PEOPLE
    log_population = np.log10(np.asarray(population, np.float32) + np.float32(added_people))
    label_ends, labels = pack_texts(names)
    own = records.Places(
        points=points,
        kinds=np.full(len(names), records.OWN),
        log_population=log_population,
        extent_km=np.zeros(len(names)),
        areas=gazetteer.areas_at(points),
        seats=np.full(len(names), records.NOWHERE),
        types=np.full(len(names), records.OWN),
        geonames_ids=np.zeros(len(names)),
        prominence=log_population,
        label_ends=label_ends,
        labels=labels,
    )
    spelt = name_index.spell(names, layer.add_places(own), np.full(len(names), name_index.PRIMARY, np.uint8))
    ignored = phrase_keys(ignored_names)
    layer.add_names([spelt], np.append(ignored, ignored ^ name_index.ABBREVIATION_KEY))
    tokens = tokenise(names if len(names) <= SHORT_LIST else [])
    layer.allow_small(tokens.keys[tokens.starts[:-1][np.diff(tokens.starts) > 0]])
    return layer.arrays | {"ignored": ignored}
