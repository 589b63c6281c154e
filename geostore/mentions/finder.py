"""Texts in, every place that they mention out. The stages are tagging, resolution and listing, a batch at a time."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from geostore.gazetteer.confinement import Confinement
from geostore.gazetteer.gazetteer import Gazetteer
from geostore.mentions import listing
from geostore.mentions.offsets.finding import NOT_A_NAME, find_offsets
from geostore.mentions.resolution.candidates import find_candidates
from geostore.mentions.resolution.expectations import Expectations, UsualAreas, count_mentions
from geostore.mentions.resolution.resolver import resolve
from geostore.mentions.tagging import Spans, tag
from geostore.mentions.written_positions import with_positions
from geostore.text.tokens import Tokens, tokenise

Map = Callable[..., Iterable[Any]]  # `map`, or that of a pool of threads

_BATCH_CHARACTERS = 300_000
_SURVEYED_BATCHES = 8  # spread over the texts, they show where the collection lies


class _Tagged(NamedTuple):
    tokens: Tokens
    spans: Spans


class Finder:
    """The mentions in some texts. `titles` has a string or None for each."""

    def __init__(
        self, gazetteer: Gazetteer, texts: Sequence[str], titles: Sequence[str | None] | None = None, run: Map = map
    ) -> None:
        self._gazetteer, self._run = gazetteer, run
        self._texts, self._text_starts = texts, np.zeros(len(texts), np.int64)
        if titles is not None:
            self._texts = [f"{title}\n{text}" if title else text for title, text in zip(titles, texts, strict=True)]
            self._text_starts += [len(title) + 1 if title else 0 for title in titles]
        ends = np.cumsum([0, *(len(text) + 1 for text in self._texts)])
        cuts = np.searchsorted(ends, np.linspace(0, ends[-1], ends[-1] // _BATCH_CHARACTERS + 2)[1:-1])
        starts = np.unique(np.append(0, cuts[cuts < len(texts)])).tolist()
        self._batches = list(zip(starts, [*starts[1:], len(texts)], strict=True))
        self._tagged: dict[tuple[int, int], _Tagged] = {}

    def count_areas(self) -> np.ndarray:
        """How many of the texts are about each area, as `expectations.count_mentions` gives it."""
        sample = self._batches[:: -(-len(self._batches) // _SURVEYED_BATCHES)]
        return np.sum(list(self._run(self._count, sample)), axis=0)

    def mentions(self, counts: np.ndarray, within: Sequence[Confinement | None]) -> listing.Mentions:
        """`counts` has the collection's documents in each area, and `within` each text's own area."""
        usual = UsualAreas.of(self._gazetteer, counts)

        def in_batch(batch: tuple[int, int]) -> listing.Mentions:
            return self._list(batch, Expectations(self._gazetteer, usual, within[slice(*batch)]))

        return listing.joined(list(self._run(in_batch, self._batches)))

    def _tag(self, batch: tuple[int, int]) -> _Tagged:
        tokens = tokenise(self._texts[slice(*batch)])
        return _Tagged(tokens, tag(tokens, self._gazetteer, unknown=True))

    def _count(self, batch: tuple[int, int]) -> np.ndarray:
        tokens, spans = self._tagged[batch] = self._tag(batch)
        return count_mentions(self._gazetteer, spans, find_candidates(tokens, spans, self._gazetteer))

    def _list(self, batch: tuple[int, int], expectations: Expectations) -> listing.Mentions:
        gazetteer, rows = self._gazetteer, slice(*batch)
        tokens, spans = self._tagged.pop(batch) if batch in self._tagged else self._tag(batch)
        resolved = resolve(
            tokens, spans, find_candidates(tokens, spans, gazetteer, lifts=expectations.lifts), gazetteer
        )
        resolved.is_place[find_offsets(tokens, spans.starts, spans.first, spans.last).kinds == NOT_A_NAME] = 0
        found = listing.likely_names(tokens, spans, resolved, gazetteer)
        found = listing.without_overlaps(with_positions(found, tokens, gazetteer))
        return listing.list_mentions(found, tokens, self._texts[rows], self._text_starts[rows], rows.start, gazetteer)
