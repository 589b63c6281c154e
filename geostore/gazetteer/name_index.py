"""Names and the places that they can mean in, a hash table from a name to its likeliest places out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import part
from geostore.gazetteer.records import CONTINENT, COUNTRY, Places
from geostore.text.hashing import Numbering, slots_of, table_of
from geostore.text.tokens import phrase_keys, running_keys, tokenise

# Forms of a name.
PRIMARY, ALTERNATE, DERIVED, ABBREVIATED = range(4)

ABBREVIATION_KEY = np.uint64(0x5BD1E995C6A4A793)  # keeps "OR" for Oregon apart from the word
MOST_PLACES_A_NAME = 40

# A name's entry in the table is its number, and above it a profile, so that one look-up says all that a mention needs.
PROFILE_SHIFT = 32
MEANINGS, CONTINUES, ADJECTIVE = 63, 64, 128  # how many places; begins a longer name; is a country's adjective
SMALL_WORD_SLOTS = 1 << 22

# Words that open the names of landforms, and that their languages write in small letters.
_LANDFORM_OPENERS = "mar mer mare océano océan golfo golfe estrecho estreito détroit canal lago lac río monte mont cabo"
_FORM_WEIGHTS = np.array([1.0, 0.15, 0.02, 1.0], np.float32)


class Spellings(NamedTuple):
    """Pairs of a name and a place that it can mean."""

    keys: np.ndarray
    places: np.ndarray
    forms: np.ndarray


class Names(NamedTuple):
    """Name `i` can mean the places `starts[i]` to `starts[i + 1]`, likeliest first. It may only begin longer names."""

    table: np.ndarray
    keys: np.ndarray
    continues: np.ndarray  # some longer name begins with it
    small_word_bits: np.ndarray  # a filter that spares most words in small letters the look-up
    starts: np.ndarray
    places: np.ndarray
    areas: np.ndarray  # of those places, repeated here so that reading a name touches one stretch of memory
    forms: np.ndarray
    shares: np.ndarray


def spell(names: Sequence[str], places: np.ndarray, forms: np.ndarray) -> tuple[Spellings, np.ndarray]:
    """The names' keys, and the keys of their beginnings."""
    tokens = tokenise(names)
    keys, worded = running_keys(tokens), np.diff(tokens.starts) > 0
    last = tokens.starts[1:][worded] - 1
    whole = np.where(forms[worded] == ABBREVIATED, keys[last] ^ ABBREVIATION_KEY, keys[last])
    return Spellings(whole, places[worded], forms[worded]), np.delete(keys, last)


def index_names(spellings: Spellings, beginnings: np.ndarray, places: Places, any_case: np.ndarray) -> Names:
    """`any_case` has the keys of words that may open a name even in small letters, as countries' adjectives do."""
    numbering = Numbering(np.empty(0, np.uint64))
    names, begun = numbering.number(spellings.keys).astype(np.int64), numbering.number(beginnings)
    keys = numbering.keys

    # One entry for each name and place, in its best form.
    entries = np.sort((names << 32 | spellings.places) << 2 | spellings.forms)
    entries = entries[np.append(True, entries[1:] >> 2 != entries[:-1] >> 2)]
    names, meant, forms = entries >> 34, (entries >> 2 & 0xFFFFFFFF).astype(np.int32), (entries & 3).astype(np.uint8)
    prior = _FORM_WEIGHTS[forms] * 10 ** (0.6 * places.prominence[meant])
    shares = (prior / np.bincount(names, prior)[names]).astype(np.float32)

    order = np.argsort(names - 0.5 * shares.astype(np.float64), kind="stable")
    order = order[np.arange(len(order)) - np.searchsorted(names, names) < MOST_PLACES_A_NAME]
    starts = np.searchsorted(names[order], np.arange(len(keys) + 1)).astype(np.int32)
    continues = np.bincount(begun, minlength=len(keys)) > 0
    meant, forms = meant[order], forms[order]

    meanings, lead = np.diff(starts), np.minimum(starts[:-1], len(meant) - 1)
    kinds = places.kinds[meant[lead]].astype(np.uint64)
    adjective = (meanings > 0) & (forms[lead] == DERIVED) & (kinds >= COUNTRY) & (kinds <= CONTINENT)
    fields = (
        meanings + CONTINUES * continues + ADJECTIVE * adjective,
        kinds,
        forms[lead],
        places.log_population[meant[lead]] * 16,
    )
    profiles = sum(
        field.astype(np.uint64) << np.uint64(shift) for field, shift in zip(fields, (0, 8, 12, 16), strict=True)
    )
    table = table_of(keys)
    filled = np.flatnonzero(table[:, 1])
    table[filled, 1] += np.asarray(profiles)[table[filled, 1] - np.uint64(1)] << np.uint64(PROFILE_SHIFT)
    openers = np.concatenate([keys[adjective], phrase_keys(_LANDFORM_OPENERS.split()), any_case])
    bits = np.bincount(slots_of(openers, SMALL_WORD_SLOTS), minlength=SMALL_WORD_SLOTS) > 0
    return Names(
        table,
        keys,
        continues,
        np.packbits(bits, bitorder="little"),
        starts,
        meant,
        places.areas[meant],
        forms,
        shares[order],
    )


@part
def read_profile(profile: int) -> tuple[int, int, int, float]:
    """How many places a name can mean, and the kind, the name's form and the log population of the likeliest."""
    return profile & MEANINGS, profile >> 8 & 15, profile >> 12 & 15, (profile >> 16) / 16
