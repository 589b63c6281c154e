"""The points that a text may be at, and what all the evidence says about each.

A candidate's main features are each source's votes for it at several distances. So "Paris" and "Texas" support each
other with no rule for it.
"""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.records import NOWHERE
from geostore.grids.sphere import EARTH_KM
from geostore.methods.ranked import evidence as e
from geostore.methods.ranked.evidence import BROAD, EXTRA, OFFSETS, SHARP, SIZE, Evidence

CANDIDATES = 24
_PROPOSED = np.array([6, 2, 6, 2, 2, 3, 3, 1, 2])  # by each source
_VOTE_KM = np.array([0.4, 3, 15, 80, 600])
_VOTE_SCALES = ((EARTH_KM / _VOTE_KM) ** 2).astype(np.float32)
_SAME_POINT = (0.02 / EARTH_KM) ** 2
_AREA_SIZES_KM = 50.0, 250.0  # areas vote as small, middling or large

# Where each block of features starts.
_OWN = 0  # five for each source that proposes the candidate
_VOTES = _OWN + 5 * e.SOURCES  # broad and sharp, at each distance, for each source but the areas
_AREA_VOTES = _VOTES + 2 * len(_VOTE_KM) * e.AREAS
_HEADINGS = _AREA_VOTES + 5
_MEMBERSHIP = _HEADINGS + 3  # the three kinds of support, each for the county, region and country
_EXAMPLES = _MEMBERSHIP + 9  # that those three hold
_TEXT = _EXAMPLES + 3  # the same for all of a text's candidates
FEATURES = _TEXT + e.HOME + 2

_ONE = np.float32(1)


class Candidates(NamedTuple):
    points: np.ndarray  # texts by (x, y, z) by CANDIDATES; zeros pad
    features: np.ndarray  # texts by CANDIDATES by FEATURES


@part
def _propose(evidence: Evidence, text: int, points: np.ndarray, areas: np.ndarray, features: np.ndarray) -> int:
    """Each source's best points, merged where they coincide."""
    values, count = evidence.values[text], 0
    for source in range(e.SOURCES):
        for rank in range(min(evidence.counts[text, source], _PROPOSED[source])):
            piece, c = OFFSETS[source] + rank, count
            x, y, z = values[piece, 0], values[piece, 1], values[piece, 2]
            for other in range(count):
                if (points[0, other] - x) ** 2 + (points[1, other] - y) ** 2 + (
                    points[2, other] - z
                ) ** 2 < _SAME_POINT:
                    c = other
            if c == CANDIDATES:
                continue
            if c == count:
                for k in range(3):
                    points[k, c], areas[k, c] = values[piece, k], evidence.links[text, piece, k]
                count += 1
            own = _OWN + 5 * source
            if features[own, c] == 0:
                size = np.log(values[piece, SIZE] / 30) / 2 if source >= e.AREAS else values[piece, SIZE]
                features[own, c], features[own + 1, c] = 1 / (1 + rank / 2), np.sqrt(values[piece, BROAD])
                features[own + 2, c], features[own + 3, c] = np.sqrt(values[piece, SHARP]), size
                features[own + 4, c] = values[piece, EXTRA]
    return count


@part
def _measure(points: np.ndarray, origin: np.ndarray, squared: np.ndarray) -> None:
    x, y, z = origin[0], origin[1], origin[2]
    for c in range(CANDIDATES):
        squared[c] = (points[0, c] - x) ** 2 + (points[1, c] - y) ** 2 + (points[2, c] - z) ** 2


@part
def _vote(pieces: np.ndarray, points: np.ndarray, squared: np.ndarray, votes: np.ndarray) -> None:
    for piece in range(len(pieces)):
        _measure(points, pieces[piece], squared)
        broad, sharp = pieces[piece, BROAD], pieces[piece, SHARP]
        for scale in range(len(_VOTE_SCALES)):
            for c in range(CANDIDATES):
                near = _ONE / (_ONE + squared[c] * _VOTE_SCALES[scale])
                votes[2 * scale * CANDIDATES + c] += broad * near
                votes[(2 * scale + 1) * CANDIDATES + c] += sharp * near


@part
def _vote_by_areas(
    pieces: np.ndarray, points: np.ndarray, squared: np.ndarray, features: np.ndarray, home: bool
) -> None:
    for piece in range(len(pieces)):
        _measure(points, pieces[piece], squared)
        extent_km, broad, sharp = pieces[piece, SIZE], pieces[piece, BROAD], pieces[piece, SHARP]
        row = _AREA_VOTES + (4 if home else (extent_km > _AREA_SIZES_KM[0]) + (extent_km > _AREA_SIZES_KM[1]))
        scale = np.float32((EARTH_KM / (1.3 * extent_km)) ** 2)
        for c in range(CANDIDATES):
            inside = _ONE / (_ONE + (squared[c] * scale) ** 2)
            features[row, c] += broad * inside
            features[_AREA_VOTES + 3, c] += sharp * inside


@part
def _vote_by_headings(evidence: Evidence, text: int, points: np.ndarray, features: np.ndarray) -> None:
    """Whether a candidate lies in the stated direction from a town, against it, or at the town itself."""
    for i in range(evidence.counts[text, e.BEARINGS]):
        heading, weight = evidence.headings[text, i], evidence.values[text, OFFSETS[e.BEARINGS] + i, BROAD]
        for c in range(CANDIDATES):
            x, y, z = points[0, c] - heading[0], points[1, c] - heading[1], points[2, c] - heading[2]
            squared = x * x + y * y + z * z
            cosine = (x * heading[3] + y * heading[4] + z * heading[5]) / np.sqrt(squared + np.float32(1e-9))
            near = weight / (_ONE + squared * _VOTE_SCALES[4])
            features[_HEADINGS, c] += near * max(cosine, np.float32(0)) ** 8
            features[_HEADINGS + 1, c] += near * (_ONE - cosine) ** 2 / np.float32(4)
            features[_HEADINGS + 2, c] += weight / (_ONE + squared * _VOTE_SCALES[1])


@part
def _lend_support(evidence: Evidence, text: int, support: np.ndarray, lend: bool) -> None:
    """`support[area]` becomes how much the text names it, names places in it, and is like its examples. Or zero."""
    for source in (e.TOWNS, e.AREAS, e.SIMILAR, e.TERMS):
        for piece in range(OFFSETS[source], OFFSETS[source] + evidence.counts[text, source]):
            is_itself = source == e.AREAS
            for level in range(3):
                area = evidence.links[text, piece, level]
                if area != NOWHERE:
                    column, is_itself = 2 if e.SIMILAR <= source <= e.TERMS else int(not is_itself), False
                    support[area, column] = (support[area, column] + evidence.values[text, piece, BROAD]) * lend


@kernel
def describe_candidates(evidence: Evidence, area_shares: np.ndarray, support: np.ndarray) -> Candidates:
    """`support` has a row of zeros for each area, and is left so."""
    texts = len(evidence.counts)
    found = Candidates(
        np.zeros((texts, 3, CANDIDATES), np.float32), np.empty((texts, CANDIDATES, FEATURES), np.float32)
    )
    flat = np.empty(FEATURES * CANDIDATES, np.float32)
    features = flat.reshape(FEATURES, CANDIDATES)  # a row for each feature, so that loops over candidates vectorise
    areas, squared = np.empty((3, CANDIDATES), np.int32), np.empty(CANDIDATES, np.float32)
    for text in range(texts):
        flat[:] = 0
        points = found.points[text]
        count = _propose(evidence, text, points, areas, features)
        for source in range(e.SEATS):
            pieces = evidence.values[text, OFFSETS[source] : OFFSETS[source] + evidence.counts[text, source]]
            if source >= e.AREAS:
                _vote_by_areas(pieces, points, squared, features, source == e.HOME)
            else:
                _vote(pieces, points, squared, flat[(_VOTES + 2 * len(_VOTE_SCALES) * source) * CANDIDATES :])
            if len(pieces):
                strength = np.log(pieces[0, SIZE] / 1000) / 2 if source == e.HOME else np.sqrt(pieces[0, BROAD])
                features[_TEXT + source] = strength
        features[FEATURES - 1] = area_shares[NOWHERE, 0]
        _vote_by_headings(evidence, text, points, features)
        _lend_support(evidence, text, support, True)
        for c in range(count):
            for level in range(3):
                area = areas[level, c]
                for kind in range(3):
                    features[_MEMBERSHIP + 3 * kind + level, c] = support[area, kind]
                features[_EXAMPLES + level, c] = area_shares[area, 0] * (area != NOWHERE)
        _lend_support(evidence, text, support, False)
        for i in range(_VOTES * CANDIDATES, _EXAMPLES * CANDIDATES):
            flat[i] = np.sqrt(flat[i])
        for c in range(CANDIDATES):
            for feature in range(FEATURES):
                found.features[text, c, feature] = features[feature, c]
    return found
