"""Why a text got its answer, from the ranker's own scores."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from geostore.gazetteer import records
from geostore.grids.sphere import arc_km
from geostore.mentions.matching import EVERY_NAME
from geostore.methods.explaining import deciding_words, position, similar_examples, span
from geostore.methods.ranked import evidence as e
from geostore.methods.ranked.mixture import best_points, probabilities_within, radii_km
from geostore.methods.ranked.network import Network, probabilities
from geostore.methods.ranked.ranker import believe
from geostore.methods.ranked.sources import Hearing, Sources
from geostore.methods.tree.cell_tree import path_weights
from geostore.text.tokens import Tokens

_KINDS = {
    records.COUNTY: "county",
    records.REGION: "region",
    records.COUNTRY: "country",
    records.CONTINENT: "continent",
    records.LANDFORM: "landform",
    records.TOWN: "town",
    records.OWN: "own",
}
_PLACES_SHOWN = 500
_FAINTEST_MENTION, _FAINTEST_WEIGHT = 0.15, 0.01
_NEAR_KM = 50.0


def explain(sources: Sources, ranker: Network, tokens: Tokens, hearing: Hearing) -> dict[str, Any]:
    """A word's or name's weight is how much of the belief around the answer is lost when its evidence is taken away."""
    mixture = believe(ranker, *sources.candidates(hearing.evidence))
    answer = best_points(mixture)
    if np.isnan(answer).any():
        return {"words": [], "places": [], "similar": []}
    core_km = radii_km(mixture, answer, np.array([0.5]))

    def losses(dropped: np.ndarray) -> np.ndarray:
        others = believe(ranker, *sources.candidates(_without(hearing.evidence, dropped)))
        return 0.5 - probabilities_within(others, answer.repeat(len(dropped), axis=0), core_km.repeat(len(dropped)))

    present = e.present(hearing.evidence.counts)[0]
    origins = np.where(present, hearing.evidence.links[0, :, e.ORIGIN], -1)
    from_names = present & np.isin(e.SOURCE_OF, e.FROM_NAMES)
    name_of = np.full(len(origins), -1)
    name_of[from_names] = hearing.mentions.names[hearing.readings.mentions[origins[from_names]]]
    names = np.unique(name_of[from_names])
    name_weights = dict(zip(names.tolist(), losses(name_of == names[:, None]).tolist(), strict=True))

    effects = _word_shares(sources, hearing, answer[0], core_km[0]) * max(
        losses((present & ~from_names & (e.SOURCE_OF != e.HOME))[None])[0], 0.01
    )
    return {
        "words": deciding_words(sources.fitted, tokens, hearing.vectors, effects),
        "places": list(islice(_places(sources, tokens, hearing, name_weights, answer[0]), _PLACES_SHOWN)),
        "similar": similar_examples(sources.fitted, hearing.similar),
    }


def _without(evidence: e.Evidence, dropped: np.ndarray) -> e.Evidence:
    """A copy of one text's evidence for each row of `dropped`, without the pieces that the row marks."""
    copies = e.Evidence(*(array.repeat(len(dropped), axis=0) for array in evidence))
    for copy, marks in enumerate(dropped):
        for source, first in enumerate(e.OFFSETS[:-1]):
            kept = np.flatnonzero(~marks[first : first + evidence.counts[0, source]])
            copies.counts[copy, source] = len(kept)
            for array in (copies.values, copies.links):
                array[copy, first : first + len(kept)] = array[copy, first + kept]
            if source == e.BEARINGS:
                copies.headings[copy, : len(kept)] = copies.headings[copy, kept]
    return copies


def _word_shares(sources: Sources, hearing: Hearing, answer: np.ndarray, core_km: float) -> np.ndarray:
    """Each term's share in the scores of the examples, terms and cells that lie around the answer."""
    fitted, (_, terms, weights), evidence = sources.fitted, hearing.vectors, hearing.evidence
    shares = np.zeros(len(terms))
    for source in (e.SIMILAR, e.TERMS, e.CELLS):
        scores = np.zeros(len(terms))
        for piece in range(e.OFFSETS[source], e.OFFSETS[source] + evidence.counts[0, source]):
            values, origin = evidence.values[0, piece], evidence.links[0, piece, e.ORIGIN]
            vote = values[e.BROAD] / (1 + (arc_km(values[:3], answer) / max(2 * core_km, 5.0)) ** 2)
            if source == e.TERMS:
                scores[origin] += vote
            elif source == e.CELLS:
                scores += vote * weights * path_weights(fitted.tree, terms, origin).clip(0)
            else:
                for entry, term in enumerate(terms):
                    row = slice(fitted.postings.starts[term], fitted.postings.starts[term + 1])
                    scores[entry] += (
                        vote
                        * weights[entry]
                        * fitted.postings.values[row][fitted.postings.columns[row] == origin].sum()
                    )
        shares += scores / max(scores.sum(), 1e-9) / 3
    return shares


def _places(
    sources: Sources, tokens: Tokens, hearing: Hearing, weights: dict[int, float], answer: np.ndarray
) -> Iterator[dict[str, Any]]:
    """Each likely mention, with the place that its name most likely means in this text."""
    gazetteer, readings = sources.gazetteer, hearing.readings
    names, places = gazetteer.names, gazetteer.places
    order = np.argsort(hearing.reading_weights @ [1, 4])
    read_as = dict(zip(hearing.mentions.names[readings.mentions[order]].tolist(), readings.places[order], strict=True))
    mentions, _, features = sources.mentions(tokens, EVERY_NAME)
    likely = probabilities(sources.mention_model, features)[:, 0] >= _FAINTEST_MENTION
    for m, name in enumerate(mentions.names.tolist()):
        weight = max(weights.get(name, 0.0), 0.0)
        if not (likely[m] or weight >= _FAINTEST_WEIGHT):
            continue
        # A name that had no say in the answer is taken to mean its likeliest place near the answer.
        entries = slice(names.starts[name], names.starts[name + 1])
        nearness = 1 / (_NEAR_KM + arc_km(places.points[names.places[entries]], answer))
        place = read_as.get(name, names.places[entries][np.argmax(names.shares[entries] * nearness)])
        label, region, country = gazetteer.labels(np.array([place, *places.areas[place, records.REGION :]]))
        named = {"name": label, "kind": _KINDS[places.kinds[place]], "region": region, "country": country}
        where = position(places.points[place])
        yield span(tokens, mentions.first[m], mentions.last[m]) | {"weight": round(weight, 4)} | named | where
