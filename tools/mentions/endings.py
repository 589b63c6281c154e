"""Inflected place names in, the rules that lead from each to its dictionary form out."""

import csv
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import Path

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.name_index import DERIVED
from geostore.mentions.tagging import inflections
from geostore.mentions.tagging.lexicon import ENGLISH, LANGUAGE_COUNT
from geostore.text import characters as c
from geostore.text.hashing import find_all, table_of
from geostore.text.tokens import phrase_keys
from tools.mentions.corpora import PLACE, Document, language_number

Pair = tuple[int, str, str]  # a language, a word as it was written, and its dictionary form

_GUESSED_ENDINGS = ("", *"aeiosuy", *"аяьо")
_WELL_KNOWN = 5.0  # prominence; only such places are trusted to be the dictionary form of a marked name
_FEWEST_GUESSES = 4


def listed_pairs(path: Path) -> Iterator[Pair]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for code, form, lemma in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            words = [name.replace("-", " ").split() for name in (form, lemma)]
            if len(words[0]) == len(words[1]):
                yield from ((language_number(code), _folded(a), _folded(b)) for a, b in zip(*words, strict=True))


def guessed_pairs(documents: list[Document], gazetteer: Gazetteer) -> Iterator[Pair]:
    """Marked places that the gazetteer lacks, each with the well-known name that is the smallest change away."""
    marked = {(d.language, d.text[m.start : m.end]) for d in documents for m in d.marks if m.type == PLACE}
    words = sorted({(language, _folded(name)) for language, name in marked if name.isalpha() and name[0].isupper()})
    guesses = [
        (language, word, word[: len(word) - cut] + ending)
        for language, word in words
        for cut in range(min(inflections.LONGEST_ENDING, len(word) - 3))
        for ending in _GUESSED_ENDINGS[: 1 if cut == 0 else None]
        if language != ENGLISH
    ]
    names = gazetteer.names
    numbers = find_all(names.table, phrase_keys([lemma for _, _, lemma in guesses]))
    leads = np.minimum(names.starts[numbers], len(names.places) - 1)
    fits = (numbers >= 0) & (names.starts[numbers + 1] > leads) & (names.forms[leads] != DERIVED)
    fits &= gazetteer.places.prominence[names.places[leads]] >= _WELL_KNOWN
    best: dict[tuple[int, str], str] = {}
    for row in np.flatnonzero(fits):
        best.setdefault(guesses[row][:2], guesses[row][2])
    return ((*word, lemma) for word, lemma in best.items())


def learn_rules(listed: list[Pair], guessed: list[Pair]) -> inflections.Rules:
    counts = _count_rules(listed)
    counts += Counter({rule: count for rule, count in _count_rules(guessed).items() if count >= _FEWEST_GUESSES})
    totals: Counter[int] = Counter()
    for (language, _, _), count in counts.items():
        totals[language] += count
    costs: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.full(LANGUAGE_COUNT, np.inf, np.float32))
    for (language, ending, replacement), count in counts.items():
        if count > 1 or totals[language] < 1000 or len(ending) >= 2:
            # A long ending is seldom there by chance, however rare it is.
            cost = 0.5 * np.log10(totals[language] / count) - 0.1 * len(ending)
            row = costs[ending, replacement]
            row[language], row[0] = cost, min(row[0], cost + 0.3)
    rules = sorted(costs, key=lambda rule: (rule[0], costs[rule][0]))
    endings, starts = np.unique([ending for ending, _ in rules], return_index=True)
    padded = [[*map(ord, replacement.ljust(inflections.LONGEST_REPLACEMENT, "\0"))] for _, replacement in rules]
    return inflections.Rules(
        table_of(phrase_keys([ending[::-1] for ending in endings])),
        np.append(starts, len(rules)).astype(np.int32),
        np.array(padded, np.uint32),
        np.array([costs[rule] for rule in rules]),
    )


def _count_rules(pairs: list[Pair]) -> Counter[tuple[int, str, str]]:
    counts: Counter[tuple[int, str, str]] = Counter()
    for language, word, lemma in set(pairs):
        shared = min(len(commonprefix([word, lemma])), len(word) - 1)
        ending, replacement = word[shared:], lemma[shared:]
        short = len(ending) <= inflections.LONGEST_ENDING and len(replacement) <= inflections.LONGEST_REPLACEMENT
        if word != lemma and word.isalpha() and lemma.isalpha() and shared >= 2 and short:
            counts[language, ending, replacement] += 1
    return counts


def _folded(word: str) -> str:
    kinds, folded = c.characters()
    codes = [int(folded[code]) for code in map(ord, word) if code < c.TABLE_END and kinds[code] != c.IGNORED]
    return "".join(chr(part) for code in codes for part in divmod(code, 1 << c.CODE_BITS)[::-1] if part)
