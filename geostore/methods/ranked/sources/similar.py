"""A text's terms go in, and the examples that are most like it come out."""

import numpy as np

from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.evidence import Pieces
from geostore.methods.ranked.source import Source, Support
from geostore.text.terms import known_shares

_KEPT = 16


class SimilarExamples(Source):
    name, proposes, precedence, support = "similar", 6, 30, Support.HOLDS_SIMILAR
    confines_itself = True

    def gather(self, batch: Batch) -> Pieces | None:
        if not len(self.knowledge.examples.points):
            return None
        examples, cosines = (column[:, :_KEPT] for column in batch.similar)
        sharp = np.square(np.square(cosines, dtype=float))
        # A cosine counts only known terms, so it says less the smaller the known share of a text is.
        known = known_shares(*batch.terms)[:, None]
        return batch.at_examples(
            examples,
            cosines > 0,
            broad=cosines,
            sharp=sharp / (sharp.sum(axis=1, keepdims=True) + 1e-30),
            size=2 * (cosines * known) ** 2,
            extra=cosines - cosines[:, -1:],
        )

    def term_scores(self, batch: Batch, origin: int) -> np.ndarray:
        starts, examples, weights = self.knowledge.fitted.postings
        rows = (slice(starts[term], starts[term + 1]) for term in batch.vectors.columns)
        return batch.vectors.values * [weights[row][examples[row] == origin].sum() for row in rows]
