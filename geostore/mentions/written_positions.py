"""Tokens and the places that they name in, the coordinates written in them out, as mentions."""

import numpy as np

from geostore.gazetteer.gazetteer import Gazetteer
from geostore.gazetteer.records import NOWHERE
from geostore.grids.sphere import arc_km, unit_vectors
from geostore.mentions.coordinates.finding import find_positions
from geostore.mentions.listing import FORMS, Found
from geostore.text.tokens import Tokens

_AGREEING_KM = 150  # beyond a named place's own extent
_MOST_NAMES = 50  # on each side of a doubtful position, that may vouch for it
_SURE, _VOUCHED_FOR = 0.99, 0.9  # confidences that are set, not learnt
_MERIT = 2  # more than any name's, so that the "N" of a position is never a place


def with_positions(names: Found, tokens: Tokens, gazetteer: Gazetteer) -> Found:
    """Numbers that may mean something else count only near a place that their text names."""
    positions = find_positions(tokens)
    if not len(positions.texts):
        return names
    points, confidence = unit_vectors(positions.lat, positions.lon), _SURE * positions.is_sure
    firsts = np.searchsorted(names.spans[:, 0], tokens.bounds)
    for row in np.flatnonzero(~positions.is_sure):
        at, text = np.searchsorted(names.spans[:, 0], positions.spans[row, 0]), positions.texts[row]
        around = slice(max(firsts[text], at - _MOST_NAMES), min(firsts[text + 1], at + _MOST_NAMES))
        if (arc_km(names.points[around], points[row]) < names.radius_km[around] + _AGREEING_KM).any():
            confidence[row] = _VOUCHED_FOR
    kept = np.flatnonzero(confidence)
    written = Found(
        positions.spans[kept],
        _MERIT + confidence[kept],
        np.full(len(kept), FORMS.index("coordinates")),
        np.full(len(kept), NOWHERE),
        points[kept],
        positions.precision_km[kept],
        confidence[kept],
        gazetteer.areas_at(points[kept]),
    )
    return Found(*map(np.concatenate, zip(names, written, strict=True)))
