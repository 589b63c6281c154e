"""Names and the places that they can mean in, a hash table from a name to its likeliest places out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.records import CONTINENT, COUNTRY, Places
from geostore.text.hashing import Numbering, empty_table, expect, slot_of, slots_of
from geostore.text.tokens import phrase_keys, running_keys, tokenise

# Forms of a name.
PRIMARY, ALTERNATE, DERIVED, ABBREVIATED = range(4)

ABBREVIATION_KEY = np.uint64(0x5BD1E995C6A4A793)  # keeps "OR" for Oregon apart from the word
POSTCODE_KEY = np.uint64(0x2545F4914F6CDD1D)  # keeps postcodes apart from numbers
MOST_PLACES_A_NAME = 40

# A name's entry in the table is its number, and above it a profile, so that one look-up says all that a mention needs.
PROFILE_SHIFT = 32
MEANINGS, CONTINUES, ADJECTIVE = 63, 64, 128  # how many places; begins a longer name; is a country's adjective
SMALL_WORD_SLOTS = 1 << 22

# Words that open the names of landforms, and that their languages write in small letters.
_LANDFORM_OPENERS = "mar mer mare océano océan golfo golfe estrecho estreito détroit canal lago lac río monte mont cabo"
_FORM_WEIGHTS = np.array([1.0, 0.15, 0.02, 1.0], np.float32)
_PROMINENCE_POWER = 0.6
_LOOK_AHEAD = 24


class Spellings(NamedTuple):
    """Pairs of a name and a place that it can mean."""

    keys: np.ndarray
    places: np.ndarray
    forms: np.ndarray


class Names(NamedTuple):
    """Name `i` can mean the places `starts[i]` to `starts[i + 1]`, likeliest first. It may only begin longer names.

    Those are at most MOST_PLACES_A_NAME. Any further ones are listed as name `i + 1`, which has the same key. Only the
    table says which names count: a layer gives each name that it changes a new number, and leaves the old rows behind.
    """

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
    names = rank_names(spellings, beginnings, places, first_number=0)
    table = empty_table(len(names.table))
    enter_names(table, names.table)
    adjectives = names.table[names.table[:, 1] >> np.uint64(PROFILE_SHIFT) & np.uint64(ADJECTIVE) > 0, 0]
    bits = np.zeros(SMALL_WORD_SLOTS // 8, np.uint8)
    allow_small(bits, np.concatenate([adjectives, phrase_keys(_LANDFORM_OPENERS.split()), any_case]))
    return names._replace(table=table, small_word_bits=bits)


def rank_names(spellings: Spellings, beginnings: np.ndarray, places: Places, first_number: int) -> Names:
    """Names that cannot be searched yet: their `table` is just the rows for `enter_names`, and they have no filter."""
    numbering = Numbering(np.empty(0, np.uint64))
    names, begun = numbering.number(spellings.keys).astype(np.int64), numbering.number(beginnings)
    keys = numbering.keys
    continues = np.bincount(begun, minlength=len(keys)) > 0

    # One entry for each name and place, in its best form.
    entries = np.sort((names << 32 | spellings.places) << 2 | spellings.forms)
    entries = entries[np.diff(entries >> 2, prepend=-1) > 0]
    names, meant, forms = entries >> 34, (entries >> 2 & 0xFFFFFFFF).astype(np.int32), (entries & 3).astype(np.uint8)
    scores = score_of(forms, places.prominence[meant])
    order = np.argsort(names - scores.astype(np.float64) / 64, kind="stable")
    meant, forms, prior = meant[order], forms[order], 10 ** (_PROMINENCE_POWER * scores[order])

    # A thousand hamlets are together no likelier than the first few dozen, so the further ones dilute no share.
    sizes = np.bincount(names, minlength=len(keys))
    firsts = np.cumsum(sizes) - sizes
    is_read = np.arange(len(names)) - firsts[names] < MOST_PLACES_A_NAME
    shares = (prior / np.bincount(names, prior * is_read)[names]).astype(np.float32)

    rows_each = 1 + (sizes > MOST_PLACES_A_NAME)
    numbers = np.cumsum(rows_each) - rows_each
    starts = np.append(firsts.repeat(rows_each) + MOST_PLACES_A_NAME, len(names)).astype(np.int32)
    starts[numbers] = firsts
    profiles = (np.minimum(sizes, MOST_PLACES_A_NAME) + CONTINUES * continues).astype(np.int64)
    leads = firsts[sizes > 0]
    profiles[sizes > 0] += _describe_leads(places, meant[leads], forms[leads])
    rows = np.column_stack([keys, ((profiles << PROFILE_SHIFT) + first_number + numbers + 1).astype(np.uint64)])
    keys, continues = keys.repeat(rows_each), continues.repeat(rows_each)
    return Names(rows, keys, continues, np.empty(0, np.uint8), starts, meant, places.areas[meant], forms, shares)


def score_of(forms: np.ndarray, prominence: np.ndarray) -> np.ndarray:
    """How often a place is meant by one of its names, on the scale of prominence."""
    return prominence + np.log10(_FORM_WEIGHTS)[forms] / np.float32(_PROMINENCE_POWER)


def entries_of(names: Names, numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All entries of these names, the further ones too, and for each the position of its name in `numbers`."""
    following = np.minimum(numbers + 1, len(names.keys) - 1)
    is_full = names.starts[numbers + 1] - names.starts[numbers] == MOST_PLACES_A_NAME
    has_further = is_full & (following > numbers) & (names.keys[following] == names.keys[numbers])
    firsts = names.starts[numbers]
    sizes = names.starts[numbers + 1 + has_further] - firsts
    owners = np.arange(len(numbers)).repeat(sizes)
    return np.arange(len(owners)) + (firsts - np.cumsum(sizes) + sizes)[owners], owners


def allow_small(bits: np.ndarray, keys: np.ndarray) -> None:
    """Let these words open a name even in small letters."""
    slots = slots_of(keys, SMALL_WORD_SLOTS)
    np.bitwise_or.at(bits, slots >> 3, (1 << (slots & 7)).astype(np.uint8))


@kernel
def enter_names(table: np.ndarray, rows: np.ndarray) -> None:
    """Put rows of a key and its entry into a table, over any that have the same keys. Empty rows are skipped."""
    for i in range(len(rows)):
        expect(table, rows[min(i + _LOOK_AHEAD, len(rows) - 1), 0])
        if rows[i, 1]:
            slot = slot_of(rows[i, 0], len(table))
            while table[slot, 1] and table[slot, 0] != rows[i, 0]:
                slot = (slot + 1) & (len(table) - 1)
            table[slot, 0], table[slot, 1] = rows[i, 0], rows[i, 1]


def _describe_leads(places: Places, leads: np.ndarray, forms: np.ndarray) -> np.ndarray:
    """The part of each name's profile that tells of its likeliest place."""
    kinds, prominence = places.kinds[leads].astype(np.int64), (places.prominence[leads].clip(0) * 16).astype(np.int64)
    is_adjective = (forms == DERIVED) & (kinds >= COUNTRY) & (kinds <= CONTINENT)
    return ADJECTIVE * is_adjective | kinds << 8 | forms.astype(np.int64) << 12 | prominence << 16


@part
def read_profile(profile: int) -> tuple[int, int, int, float]:
    """How many places a name can mean, and the kind, the name's form and the prominence of the likeliest."""
    return profile & MEANINGS, profile >> 8 & 15, profile >> 12 & 15, (profile >> 16) / 16
