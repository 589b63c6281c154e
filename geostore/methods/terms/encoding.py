"""Texts to the vectors of a trained model."""

from typing import NamedTuple

import numpy as np

from geostore.methods.settings import Settings
from geostore.text.hashing import find_all
from geostore.text.terms import Counts
from geostore.text.tokens import Tokens
from geostore.text.vectors import Rows, damping_table, keep_best, weigh, whole_counts

_SMALL_VOCABULARY = 100_000  # distinct terms


class Lexicon(NamedTuple):
    table: np.ndarray  # from a term's key to its number
    frequencies: np.ndarray
    priority: np.ndarray  # zero for a term that no example holds
    weights: np.ndarray


def term_priority(rarity: np.ndarray) -> np.ndarray:
    """Which of a long text's terms are kept. It ignores positions, so held-out examples do not leak through it."""
    return np.sqrt(rarity)


def term_limit(settings: Settings, vocabulary: int) -> int:
    """The default limit is there for speed, so the default method lifts it where the collection is small."""
    is_default = (settings.method, settings.terms_per_document) == (Settings.method, Settings.terms_per_document)
    return (
        2**31
        if not settings.terms_per_document or (is_default and vocabulary < _SMALL_VOCABULARY)
        else settings.terms_per_document
    )


class Encoder:
    def __init__(self, settings: Settings, lexicon: Lexicon) -> None:
        self.lexicon, self._limit = lexicon, term_limit(settings, len(lexicon.priority))
        self._count, self._weighting = settings.component("terms"), settings.component("weighting")
        self._damping = damping_table(self._weighting.logarithmic)

    def terms(self, tokens: Tokens) -> tuple[Counts, np.ndarray]:
        """The texts' terms, and each one's number, or -1."""
        terms = self._count(tokens)
        return terms, find_all(self.lexicon.table, terms.keys)

    def vectors(self, tokens: Tokens) -> Rows:
        return self.vectors_of(*self.terms(tokens))

    def vectors_of(self, terms: Counts, numbers: np.ndarray) -> Rows:
        counts = Rows(terms.starts, numbers, whole_counts(terms.counts))
        kept = keep_best(counts, self._damping, self.lexicon.priority, self._limit)
        rows = np.arange(len(kept.starts) - 1)
        return weigh(kept, rows, self._damping, self.lexicon.weights, self._weighting.unit_length)
