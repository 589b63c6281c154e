"""Words that point somewhere though no gazetteer lists them, such as "Andean" or "Maori", learnt from Wikipedia.

They speak only for terms that the user's own examples hardly hold.
"""

from typing import NamedTuple

import numpy as np

from geostore.arrays import gather
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.evidence import Pieces, Sites, best_entries, pieces_at
from geostore.methods.ranked.place_names.name_likeness import PART_OF_PLACE_NAME
from geostore.methods.ranked.source import Source
from geostore.text.hashing import find_all, table_of
from geostore.text.tokens import CAPITAL

FEWEST_ARTICLES = 3  # that a term must be in, so that it is knowledge and not one article's memory

_KEPT = 6
_WELL_ATTESTED = np.log(15) / 4  # in small letters, a term from fewer articles is more likely an everyday word


class TermTable(NamedTuple):
    keys: np.ndarray
    points: np.ndarray
    measures: np.ndarray  # how reliably the term points there, its spread in km, and its articles on a log scale


class TermPriors(Source):
    name, setting, proposes, precedence = "term_priors", "lore", 2, 60

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        keys, points, measures = gather(TermTable, "term_priors", knowledge.arrays)
        self._table, self._measures = table_of(keys), measures.astype(np.float32)
        self._sites = Sites(points, np.zeros(points.shape, np.int32))
        self._allowed = ~np.isin(keys, knowledge.gazetteer.ignored)
        # The last entry serves the terms that no example has.
        self._is_rare = np.append(knowledge.fitted.encoder.lexicon.frequencies < FEWEST_ARTICLES - 1, True)

    def gather(self, batch: Batch) -> Pieces | None:
        tokens, (terms, numbers) = batch.tokens, batch.terms
        rare = np.flatnonzero(self._is_rare.take(numbers) & (batch.name_likeness != PART_OF_PLACE_NAME))
        found = find_all(self._table, terms.keys.take(rare))
        rare, found = rare[found >= 0], found[found >= 0]
        reliability, _, articles = self._measures.take(found, axis=0).T
        usable = self._allowed[found] & (
            (tokens.flags[terms.tokens[rare, 0]] & CAPITAL > 0) | (articles >= _WELL_ATTESTED)
        )
        if batch.may_be_placeless:
            usable &= batch.place_names.has_place[np.searchsorted(terms.starts, rare, "right") - 1]
        if not usable.any():
            return None
        rare, found, uses = rare[usable], found[usable], terms.counts[rare[usable]]
        scores = reliability[usable] * uses / (uses + 1)
        best = best_entries(np.searchsorted(rare, terms.starts), scores, _KEPT)
        found, scores = found.take(best), scores.take(best)
        _, spread_km, articles = np.moveaxis(self._measures.take(found, axis=0), -1, 0)
        sharp, size = scores / (1 + spread_km / 20), np.log1p(spread_km) / 3
        return pieces_at(self._sites, found, best >= 0, broad=scores, sharp=sharp, size=size, extra=articles)
