"""A text's own names go in, such as "Hut Seven". Examples that use them at one spot come out.

With a handful of examples every word is rare, so rarity cannot tell a shared name from a shared "below". Capitals can.
"""

import numpy as np

from geostore.arrays import gather
from geostore.methods.ranked.batch import Batch, Knowledge
from geostore.methods.ranked.evidence import Pieces, best_entries
from geostore.methods.ranked.source import Source
from geostore.methods.terms.locality import TermLocality

_KEPT = 2


class SharedNames(Source):
    name, setting, proposes, precedence, votes = "shared_names", "terms", 1, 35, False

    def __init__(self, knowledge: Knowledge) -> None:
        super().__init__(knowledge)
        self._terms = gather(TermLocality, "term_locality", knowledge.arrays)

    def gather(self, batch: Batch) -> Pieces | None:
        terms, numbers = batch.terms
        entries = np.flatnonzero((batch.name_likeness > 0) & (numbers >= 0))
        if not len(entries):
            return None
        numbers, likeness = numbers.take(entries), batch.name_likeness.take(entries)
        best = best_entries(
            np.searchsorted(entries, terms.starts), likeness * self._terms.tightness.take(numbers), _KEPT
        )
        (locality, tightness, examples), likeness = (
            (c.take(numbers.take(best)) for c in self._terms),
            likeness.take(best),
        )
        uses = self.knowledge.fitted.encoder.lexicon.frequencies.take(numbers.take(best))
        return batch.at_examples(
            examples,
            best >= 0,
            broad=likeness * locality,
            sharp=likeness * tightness,
            size=1 / uses.clip(1),
            extra=likeness,
        )
