"""Word frequencies, lists of people's names and marked texts in, the tagger's lexicon out."""

import importlib
import pkgutil
from typing import NamedTuple

import faker.providers.person
import numpy as np
import wordfreq

from geostore.mentions.tagging import lexicon as lx
from geostore.text import tokens as tk
from geostore.text.hashing import Numbering, slots_of
from tools.mentions import corpora
from tools.mentions.corpora import Marked

SLOTS = 1 << 19

_WORDS = {"en": 50_000, "zh": 16_000, "ja": 12_000, "de": 12_000}  # of each language; 5,000 of any other
_CAPITAL_SHARES = (0.03, 0.3, 0.7, 0.95)
_FREQUENCIES, _ENGLISH_FREQUENCIES = (1, 4.3, 5.5), (1, 3.0, 3.5, 4.0, 4.5, 5.2, 6.0)  # on the Zipf scale


class Words(NamedTuple):
    """What is known of words without any labels."""

    keys: np.ndarray
    traits: np.ndarray
    worth: np.ndarray  # when a bucket is full, the least worthy word is left out


def general_knowledge(texts: list[str]) -> Words:
    """`texts` show which words are written with capitals."""
    numbering, tokens = Numbering(np.empty(0, np.uint64)), tk.tokenise(texts)
    telling = np.flatnonzero(tokens.flags & (tk.OPENS_SENTENCE | tk.UNCASED | tk.NUMBER | tk.IN_HASHTAG) == 0)
    seen = numbering.number(tokens.keys[telling])
    lists = [(code, *_frequencies(code)) for code in wordfreq.available_languages("small")]
    lists = [(code, numbering.number(keys), zipf) for code, keys, zipf in lists]
    given, surnames = (numbering.number(tk.phrase_keys(names)) for names in _peoples_names())
    keys = numbering.keys

    counts = np.bincount(seen, minlength=len(keys))
    capitals = np.bincount(seen, tokens.flags[telling] & tk.CAPITAL, len(keys))
    case = (1 + np.searchsorted(_CAPITAL_SHARES, capitals / np.maximum(counts, 1))) * (counts >= 2)
    by_language = np.zeros((lx.LANGUAGE_COUNT, len(keys)), np.float32)
    for code, numbers, zipf in lists:
        np.maximum.at(by_language[corpora.language_number(code)], numbers, zipf)
    second, highest = np.sort(by_language, axis=0)[-2:]
    language = np.where(highest >= np.maximum(second + 0.5, 3.8), by_language.argmax(axis=0), 0)
    listed = np.isin(np.arange(len(keys)), given) + 2 * np.isin(np.arange(len(keys)), surnames)
    traits = case << lx.CASE | listed << lx.LISTED | language << lx.LANGUAGE
    traits |= np.searchsorted(_FREQUENCIES, highest) << lx.FREQUENCY
    traits |= np.searchsorted(_ENGLISH_FREQUENCIES, by_language[lx.ENGLISH]) << lx.ENGLISH_FREQUENCY
    kept = (highest > 0) | (listed > 0) | (counts >= 4)
    return Words(keys[kept], traits[kept], (counts + 10 ** (highest - 3) + 3 * (listed > 0))[kept])


def _frequencies(code: str) -> tuple[np.ndarray, np.ndarray]:
    bands = wordfreq.get_frequency_list(code, "large" if code == "en" else "small")
    pairs = [(word, 9 - band / 100) for band, words in enumerate(bands) for word in words if word.isalpha()]
    words, zipf = zip(*pairs[: _WORDS.get(code, 5000)], strict=True)
    return tk.phrase_keys(words), np.array(zipf, np.float32)


def _peoples_names() -> tuple[list[str], list[str]]:
    given, surnames = set(), set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = importlib.import_module(f"faker.providers.person.{locale.name}").Provider
        for names, found in ((provider.first_names, given), (provider.last_names, surnames)):
            found.update(list(names)[:2000] if not isinstance(names, property) else ())
    return sorted(given), sorted(surnames)


class Uses(NamedTuple):
    """Each time that a word or a marked phrase was seen to name something, or nothing."""

    keys: np.ndarray
    named: np.ndarray  # from lexicon.NOTHING to lexicon.ORGANISATION
    texts: np.ndarray


def find_uses(marked: Marked) -> Uses:
    tokens, texts = marked.tokens, marked.texts_of_tokens()
    marks, position = marked.marks[marked.mark_at], np.arange(len(texts))
    meanings = np.array([lx.NOTHING, lx.PLACE, lx.SURNAME, lx.ORGANISATION, lx.NOTHING])
    named = np.where(
        (marks["type"] == corpora.PERSON) & (position < marks["last"]), lx.GIVEN_NAME, meanings[marks["type"]]
    )
    # Where only places are marked, an unmarked word may be anything else.
    complete = ~np.isin(marked.column("corpus"), corpora.LOCATED)[texts]
    may_name = tokens.flags & (tk.CAPITAL | tk.UNCASED) > 0
    caseless = tokens.data[tokens.spans[:, 0]] >= 0xD6
    telling = np.where(named == lx.NOTHING, complete & (caseless | (tokens.flags & tk.CAPITAL > 0)), may_name)
    telling |= (named == lx.PLACE) & (position > marks["first"]) & (position < marks["last"])  # "de" and "of"
    telling &= ~(
        (named == lx.NOTHING) & (tokens.flags & tk.OPENS_SENTENCE > 0) & (tokens.spans[:, 1] - tokens.spans[:, 0] <= 3)
    )

    phrases = marked.marks[marked.marks["last"] > marked.marks["first"]]
    words = [
        tk.unpack_text(tokens.data[tokens.spans[a, 0] : tokens.spans[b, 1]]) for a, b in phrases[["first", "last"]]
    ]
    return Uses(
        np.append(tokens.keys[telling], tk.phrase_keys(words)),
        np.append(named[telling], meanings[phrases["type"]]),
        np.append(texts[telling], texts[phrases["first"]]),
    )


def build_lexicon(words: Words, uses: Uses, texts: np.ndarray) -> np.ndarray:
    """Only the uses in the texts that `texts` picks count, and each once a text."""
    numbering, chosen = Numbering(words.keys), texts[uses.texts]
    numbers = numbering.number(uses.keys[chosen]).astype(np.int64)
    keys = numbering.keys
    cells = np.unique((numbers * 5 + uses.named[chosen]) << 24 | uses.texts[chosen]) >> 24
    counts = np.bincount(cells, minlength=5 * len(keys)).reshape(-1, 5)
    total, most = counts.sum(axis=1), counts.max(axis=1)
    sureness = np.searchsorted((0.55, 0.78), most / (total + 1))
    traits, worth = (np.append(column, np.zeros(len(keys) - len(column), column.dtype)) for column in words[1:])
    traits |= (1 + 3 * counts.argmax(axis=1) + sureness) * (total > 0) << lx.USE
    worth += total + counts[:, lx.PLACE]

    buckets = slots_of(keys, SLOTS // lx.BUCKET)
    order = np.lexsort((-worth, buckets))
    order = order[worth[order] > 1]
    ranks = np.arange(len(order)) - np.searchsorted(buckets[order], buckets[order])
    kept, lexicon = order[ranks < lx.BUCKET], np.zeros(SLOTS, np.uint32)
    marks = (keys[kept] >> np.uint64(32 + lx.TRAIT_BITS)).astype(np.int64)
    lexicon[buckets[kept] * lx.BUCKET + ranks[ranks < lx.BUCKET]] = marks << lx.TRAIT_BITS | traits[kept]
    return lexicon
