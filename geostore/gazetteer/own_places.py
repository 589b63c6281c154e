"""The user's own places, and names to ignore, merged into the built-in gazetteer."""

from collections.abc import Sequence

import numpy as np

from geostore.arrays import flatten
from geostore.gazetteer import name_index, records
from geostore.gazetteer.gazetteer import SHORT_LIST, built_in, own_standing
from geostore.grids.sphere import unit_vectors
from geostore.text.tokens import pack_texts, phrase_keys, tokenise

_LEAST_POPULATION = 50_000  # a place that the user bothered to list is as likely to be meant as a sizeable town


def with_own_places(
    names: Sequence[str], lat: np.ndarray, lon: np.ndarray, population: np.ndarray, ignored_names: Sequence[str]
) -> dict[str, np.ndarray]:
    """A gazetteer's arrays. The built-in places keep their numbers."""
    gazetteer = built_in()
    old, index = gazetteer.places, gazetteer.names
    points = unit_vectors(np.asarray(lat, float), np.asarray(lon, float)).astype(np.float32)
    label_ends, labels = pack_texts(names)
    added_people = _LEAST_POPULATION * own_standing(len(names)) + records.UNCOUNTED_PEOPLE
    new = records.Places(
        points,
        np.full(len(names), records.OWN, np.uint8),
        np.log10(np.asarray(population, np.float32) + np.float32(added_people)),
        np.zeros(len(names), np.float32),
        gazetteer.areas_at(points),
        np.full(len(names), records.NOWHERE, np.int32),
        np.full(len(names), records.OWN, np.uint8),
        np.zeros(len(names), np.int32),
        np.log10(np.asarray(population, np.float32) + np.float32(added_people)),
        label_ends + len(old.labels),
        labels,
    )
    places = records.Places(*map(np.concatenate, zip(old, new, strict=True)))

    own, beginnings = name_index.spell(
        names, len(old.kinds) + np.arange(len(names)), np.full(len(names), name_index.PRIMARY, np.uint8)
    )
    known = name_index.Spellings(index.keys.repeat(np.diff(index.starts)), index.places, index.forms)
    both = name_index.Spellings(*map(np.concatenate, zip(known, own, strict=True)))
    ignored = phrase_keys(ignored_names)
    wanted = ~np.isin(both.keys, np.append(ignored, ignored ^ name_index.ABBREVIATION_KEY))
    spellings = name_index.Spellings(*(column[wanted] for column in both))
    tokens = tokenise(names if len(names) <= SHORT_LIST else [])
    first_words = tokens.keys[tokens.starts[:-1][np.diff(tokens.starts) > 0]]
    merged = name_index.index_names(spellings, np.append(index.keys[index.continues], beginnings), places, first_words)
    return flatten("places", places) | flatten("names", merged) | {"ignored": ignored}
