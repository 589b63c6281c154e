"""One text goes in, and the names, words and examples that decided its answer come out.

To weigh a name, the text is scored again without it. The weight is how much less likely the answer becomes.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from geostore.gazetteer import records
from geostore.grids.sphere import arc_km
from geostore.methods.explaining import deciding_words, position, similar_examples, span
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.candidates import describe_candidates
from geostore.methods.ranked.evidence import Pieces
from geostore.methods.ranked.mixture import best_points, probabilities_within, radii_km
from geostore.methods.ranked.ranker import score_candidates
from geostore.network import Network

_PLACES_SHOWN = 500
_LIKELY_PLACE, _FAINTEST_WEIGHT = 0.4, 0.01


def explain(batch: Batch, ranker: Network) -> dict[str, Any]:
    evidence, fitted = batch.evidence(), batch.knowledge.fitted
    mixture = score_candidates(ranker, describe_candidates(batch, evidence))
    answer = best_points(mixture)
    if np.isnan(answer).any():
        return {"words": [], "places": [], "similar": []}
    core_km = radii_km(mixture, answer, np.array([0.5]))

    # The text is scored once without each name, and a last time with nothing but its names and the collection's middle.
    names_of = {
        name: batch.knowledge.sources[name].names(batch, each) for name, each in evidence.items() if each.present.any()
    }
    names = np.unique([n for source, own in names_of.items() if own is not None for n in own[evidence[source].present]])
    trials = {
        name: Pieces(*(column.repeat(len(names) + 1, axis=0) for column in each)) for name, each in evidence.items()
    }
    for source, own in names_of.items():
        if own is None:
            trials[source].present[-1] &= source == "home"
        else:
            trials[source].present[:-1] &= own != names[:, None]
    others = score_candidates(ranker, describe_candidates(batch, trials))
    around = answer.repeat(len(names) + 1, axis=0), core_km.repeat(len(names) + 1)
    *losses, loss_of_words = (0.5 - probabilities_within(others, *around)).tolist()

    effects = _word_shares(batch, answer[0], core_km[0]) * max(loss_of_words, 0.01)
    return {
        "words": deciding_words(fitted, batch.tokens, batch.vectors, effects),
        "places": list(islice(_places(batch, dict(zip(names.tolist(), losses, strict=True))), _PLACES_SHOWN)),
        "similar": similar_examples(fitted, batch.similar),
    }


def _word_shares(batch: Batch, answer: np.ndarray, core_km: float) -> np.ndarray:
    """Each term's share in the scores of the pieces that lie around the answer. Every source counts the same."""
    shares = []
    for name, source in batch.knowledge.sources.items():
        pieces, scores = batch.pieces(name), np.zeros(len(batch.vectors.columns))
        votes = pieces.broad / (1 + (arc_km(pieces.points, answer) / max(2 * core_km, 5.0)) ** 2)
        for vote, origin in zip(votes[pieces.present], pieces.origins[pieces.present], strict=True):
            if (own := source.term_scores(batch, origin)) is not None:
                scores += vote * own
        shares.append(scores / max(scores.sum(), 1e-9))
    return np.sum(shares, axis=0) / max(np.sum(shares), 1)


def _places(batch: Batch, weights: dict[int, float]) -> Iterator[dict[str, Any]]:
    """Each likely mention, with the place that its name most likely means in this text."""
    gazetteer, named = batch.knowledge.gazetteer, batch.place_names
    spans, places, order = named.spans, gazetteer.places, np.argsort(named.weights @ [1, 4])
    read_as = dict(zip(spans.names[named.meanings.spans[order]].tolist(), named.meanings.places[order], strict=True))
    for s, name in enumerate(spans.names.tolist()):
        weight = max(weights.get(name, 0.0), 0.0)
        if name in read_as and (spans.place[s] >= _LIKELY_PLACE or weight >= _FAINTEST_WEIGHT):
            place = read_as[name]
            label, region, country = gazetteer.labels(np.array([place, *places.areas[place, records.REGION :]]))
            labels = {"name": label, "kind": records.TYPES[places.kinds[place]], "region": region, "country": country}
            words = span(batch.tokens, spans.first[s], spans.last[s])
            yield words | {"weight": round(weight, 4)} | labels | position(places.points[place])
