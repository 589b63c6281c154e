"""The parts of an explanation that every method shares."""

from typing import Any

import numpy as np

from geostore.grids.sphere import lat_lon
from geostore.methods.fitted_model import FittedModel
from geostore.methods.similar import Similar
from geostore.text.tokens import Tokens, unpack_text
from geostore.text.vectors import Rows

_WORDS_SHOWN, _EXAMPLES_SHOWN = 10, 5


def span(tokens: Tokens, first: int, last: int) -> dict[str, Any]:
    """These tokens of a single text, and where they stand in it, in characters."""
    start, end = tokens.spans[first, 0], tokens.spans[last, 1]
    before, text = map(unpack_text, np.split(tokens.data[:end], [start]))
    return {"text": text, "start": len(before), "end": len(before) + len(text)}


def position(point: np.ndarray) -> dict[str, float]:
    lat, lon = lat_lon(point)
    return {"lat": round(float(lat), 6), "lon": round(float(lon), 6)}


def deciding_words(fitted: FittedModel, tokens: Tokens, vectors: Rows, effects: np.ndarray) -> list[dict[str, Any]]:
    """The terms with the largest effects, given one for each entry of a single text's vector."""
    terms, numbers = fitted.encoder.terms(tokens)
    uses = dict(zip(numbers.tolist(), terms.tokens, strict=True))
    strongest = [entry for entry in np.argsort(-effects)[: 3 * _WORDS_SHOWN] if effects[entry] > 0]
    strongest = [i for i in strongest if not _is_used_everywhere(fitted, vectors.columns[i])][:_WORDS_SHOWN]
    return [span(tokens, *uses[vectors.columns[i]]) | {"weight": round(float(effects[i]), 4)} for i in strongest]


def _is_used_everywhere(fitted: FittedModel, term: int) -> bool:
    """A common word whose examples lie as far apart as the whole collection's, such as "and", explains nothing."""
    points, (starts, examples, _) = fitted.examples.points, fitted.postings
    users = examples[starts[term] : starts[term + 1]]
    if len(users) < max(3, len(points) / 50):
        return False
    own, every = (each[:: len(each) // 500 + 1].astype(float).var(axis=0).sum() for each in (points[users], points))
    return own > every / 2


def similar_examples(fitted: FittedModel, similar: Similar) -> list[dict[str, Any]]:
    return [
        {"key": int(fitted.examples.keys[example]), "similarity": round(float(similarity), 4)}
        | position(fitted.examples.points[example])
        for example, similarity in zip(similar.examples[0, :_EXAMPLES_SHOWN], similar.similarities[0], strict=False)
        if similarity > 0
    ]
