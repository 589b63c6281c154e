"""A text's terms go in. For those that the examples use in one region only, the densest example comes out."""

import numpy as np

from geostore.arrays import Arrays, flatten, gather
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.evidence import Pieces, best_entries
from geostore.methods.ranked.source import Source, Support
from geostore.methods.terms.locality import TermLocality, term_locality
from geostore.text.vectors import Rows

_KEPT = 8


class LocalTerms(Source):
    name, proposes, precedence, support = "terms", 2, 40, Support.HOLDS_SIMILAR

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._terms = gather(TermLocality, "term_locality", knowledge.arrays)

    @staticmethod
    def compile(arrays: Arrays) -> Arrays:
        starts, examples, weights = gather(Rows, "postings", arrays)
        if not arrays["is_distinct"].all():
            kept = np.flatnonzero(arrays["is_distinct"][examples])
            starts, examples, weights = np.searchsorted(kept, starts), examples[kept], weights[kept]
        return flatten("term_locality", term_locality(Rows(starts, examples, weights), arrays["examples.points"]))

    def gather(self, batch: Batch) -> Pieces | None:
        starts, terms, weights = batch.vectors
        if not len(terms):
            return None
        entries = best_entries(starts, weights * self._terms.locality.take(terms), _KEPT)
        locality, tightness, examples = (column.take(terms.take(entries)) for column in self._terms)
        weights = weights.take(entries) * self.knowledge.fitted.example_weights.take(examples)
        return batch.at_examples(
            examples,
            (entries >= 0) & (weights > 0),
            broad=weights * locality,
            sharp=weights * tightness,
            size=locality,
            extra=tightness,
            origins=entries,
        )

    def term_scores(self, batch: Batch, origin: int) -> np.ndarray:
        return np.arange(len(batch.vectors.columns)) == origin
