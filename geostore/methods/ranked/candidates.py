"""Every source's pieces go in. The points that a text may be at come out, each with features for the ranker.

A candidate's main features are each source's votes for it at several distances. So "Paris" and "Texas" support each
other with no rule for it.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.records import NOWHERE
from geostore.grids.sphere import EARTH_KM
from geostore.methods.ranked.batch import Batch
from geostore.methods.ranked.evidence import Pieces, side_by_side
from geostore.methods.ranked.source import Source, Support, all_sources

CANDIDATES = 16

_VOTE_KM = (0.4, 3, 15, 80, 600)
_VOTE_SCALES = ((EARTH_KM / np.array(_VOTE_KM)) ** 2).astype(np.float32)
_SAME_POINT = (0.02 / EARTH_KM) ** 2
_LEVELS = ("county", "region", "country")
_NAMED, _HOLDS_NAMED = int(Support.NAMED), int(Support.HOLDS_NAMED)
_ONE = np.float32(1)

# The features that no source owns, those that every source has, and those that a source has if it votes.
_SHARED = (
    *(f"{level}.{kind}" for level in _LEVELS for kind in ("named", "holds_named", "holds_similar", "examples")),
    "examples",
    "text_length",
    "confined",
)
_PROPOSAL = ("rank", "broad", "sharp", "size", "extra")
_VOTES = (*(f"{weight}_votes_{km}_km" for km in _VOTE_KM for weight in ("broad", "sharp")), "strength")
_ALL_EXAMPLES, _TEXT_LENGTH = _SHARED.index("examples"), _SHARED.index("text_length")
_STRENGTH = _VOTES.index("strength")


class Candidates(NamedTuple):
    points: np.ndarray  # texts by (x, y, z) by CANDIDATES; zeros pad
    features: np.ndarray  # texts by CANDIDATES by `feature_names`
    least_km: np.ndarray  # the largest of the pieces that propose it


class _Layout(NamedTuple):
    """An entry for each source. A block of features is given by where it starts, or -1 if the source lacks it."""

    support: np.ndarray
    proposal: np.ndarray
    votes: np.ndarray
    turns: np.ndarray  # the sources in the order that they propose, each as often as it may


@cache
def feature_names() -> tuple[str, ...]:
    """Those that the sources work out themselves come last."""
    common = (f"{s.name}.{name}" for s in all_sources() for name in _PROPOSAL + _VOTES * s.votes)
    return (*_SHARED, *common, *(f"{s.name}.{name}" for s in all_sources() for name in s.features))


@cache
def _layout() -> _Layout:
    def row(source: type[Source]) -> tuple[int, ...]:
        proposal = feature_names().index(f"{source.name}.{_PROPOSAL[0]}")
        return source.support, proposal, proposal + len(_PROPOSAL) if source.votes else -1

    turns = sorted((rank / each.proposes, i) for i, each in enumerate(all_sources()) for rank in range(each.proposes))
    support, proposal, votes = np.array([row(source) for source in all_sources()]).T.copy()
    return _Layout(support, proposal, votes, np.array([source for _, source in turns]))


def describe_candidates(batch: Batch, evidence: Mapping[str, Pieces]) -> Candidates:
    knowledge, pieces = batch.knowledge, side_by_side(list(evidence.values()))
    starts = np.cumsum([0, *(each.present.shape[1] for each in evidence.values())])
    points, areas, least_km, proposals = _propose(pieces, starts, _layout())
    own = [
        source.describe(batch, evidence[name], points)
        if evidence[name].present.size and source.features
        else np.zeros((len(points), len(source.features), CANDIDATES), np.float32)
        for name, source in knowledge.sources.items()
    ]
    features = np.empty((len(points), CANDIDATES, len(feature_names())), np.float32)
    examples, support = knowledge.arrays["area_examples"], knowledge.area_support
    own_features = np.concatenate(own, axis=1, dtype=np.float32)
    _describe(features, pieces, starts, _layout(), points, areas, proposals, own_features, examples, support)
    features[..., _TEXT_LENGTH : _TEXT_LENGTH + 2] = batch.circumstances[:, None]
    return Candidates(points, features, least_km)


def log_extent(extent_km: np.ndarray) -> np.ndarray:
    """An area's extent on the scale that the ranker is shown."""
    return np.log((extent_km + 0.1) / 30) / 2


def within_extent(middles: np.ndarray, extent_km: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Texts by areas by candidates: near 1 where the candidate is inside the area, and falling to 0 outside it."""
    scales = np.empty(middles.shape[:2], np.float32)
    scales[...] = (EARTH_KM / (1.3 * extent_km + 0.1)) ** 2
    return _within(np.ascontiguousarray(middles), scales, candidates)


@kernel
def _within(middles: np.ndarray, scales: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    inside, squared = np.empty((*scales.shape, CANDIDATES), np.float32), np.empty(CANDIDATES, np.float32)
    for text in range(len(scales)):
        for area in range(scales.shape[1]):
            _measure(candidates[text], middles[text, area], squared)
            for c in range(CANDIDATES):
                inside[text, area, c] = _ONE / (_ONE + (squared[c] * scales[text, area]) ** 2)
    return inside


@part
def _measure(points: np.ndarray, origin: np.ndarray, squared: np.ndarray) -> None:
    x, y, z = origin[0], origin[1], origin[2]
    for c in range(points.shape[1]):  # a loop of a known length would be unrolled, and then not vectorised
        squared[c] = (points[0, c] - x) ** 2 + (points[1, c] - y) ** 2 + (points[2, c] - z) ** 2


@kernel
def _propose(pieces: Pieces, starts: np.ndarray, layout: _Layout) -> tuple[np.ndarray, ...]:
    """The sources' best points, merged where they coincide. The last result is the candidate that each piece became."""
    texts = len(pieces.present)
    points, areas = np.zeros((texts, 3, CANDIDATES), np.float32), np.zeros((texts, CANDIDATES, 3), np.int32)
    least_km, proposals = np.zeros((texts, CANDIDATES), np.float32), np.full(pieces.present.shape, -1, np.int8)
    squared, following = np.empty(CANDIDATES, np.float32), starts.copy()
    for text in range(texts):
        count = 0
        for source in range(len(starts)):
            following[source] = starts[source]
        for source in layout.turns:
            piece = following[source]
            while piece < starts[source + 1] and not pieces.present[text, piece]:
                piece += 1
            following[source], c = piece + 1, count
            if piece >= starts[source + 1]:
                continue
            _measure(points[text], pieces.points[text, piece], squared)
            for other in range(count):
                c = other if squared[other] < _SAME_POINT else c
            if c == count < CANDIDATES:
                for k in range(3):
                    points[text, k, c] = pieces.points[text, piece, k]
                    areas[text, c, k] = pieces.areas[text, piece, k]
                count += 1
            if c < CANDIDATES:
                proposals[text, piece], least_km[text, c] = c, max(least_km[text, c], pieces.least_km[text, piece])
    return points, areas, least_km, proposals


@part
def _vote(broad: float, sharp: float, squared: np.ndarray, size: int, votes: np.ndarray) -> None:
    for scale in range(len(_VOTE_SCALES)):
        for c in range(size):
            near = _ONE / (_ONE + squared[c] * _VOTE_SCALES[scale])
            votes[2 * scale * CANDIDATES + c] += broad * near
            votes[(2 * scale + 1) * CANDIDATES + c] += sharp * near


@part
def _lend_support(
    pieces: Pieces, text: int, starts: np.ndarray, layout: _Layout, support: np.ndarray, keep: float
) -> None:
    """Add the text's pieces to `support`, which has a column for each kind of `Support`. With `keep` 0, clear them."""
    for source in range(len(layout.support)):
        for piece in range(starts[source], starts[source + 1] * (layout.support[source] >= 0)):
            kind = layout.support[source]
            for level in range(3 * pieces.present[text, piece]):
                area = pieces.areas[text, piece, level]
                if area != NOWHERE:
                    support[area, kind] = (support[area, kind] + pieces.broad[text, piece]) * keep
                    kind = _HOLDS_NAMED if kind == _NAMED else kind


@kernel
def _describe(
    found: np.ndarray,
    pieces: Pieces,
    starts: np.ndarray,
    layout: _Layout,
    points: np.ndarray,
    areas: np.ndarray,
    proposals: np.ndarray,
    own: np.ndarray,
    area_examples: np.ndarray,
    support: np.ndarray,
) -> None:
    common = found.shape[2] - own.shape[1]
    flat, squared = np.empty(common * CANDIDATES, np.float32), np.empty(CANDIDATES, np.float32)
    features = flat.reshape(common, CANDIDATES)  # a row for each feature, so that loops over candidates vectorise
    for text in range(len(found)):
        flat[:] = 0
        for source in range(len(layout.votes)):
            rank, row, votes = 0, layout.proposal[source], flat[layout.votes[source] * CANDIDATES :]
            for piece in range(starts[source], starts[source + 1]):
                if not pieces.present[text, piece]:
                    continue
                broad, sharp, c = pieces.broad[text, piece], pieces.sharp[text, piece], proposals[text, piece]
                if c >= 0 and features[row, c] == 0:
                    features[row, c], features[row + 1, c] = 1 / (1 + rank / 2), np.sqrt(broad)
                    features[row + 2, c], features[row + 3, c] = np.sqrt(sharp), pieces.size[text, piece]
                    features[row + 4, c] = pieces.extra[text, piece]
                if layout.votes[source] >= 0:
                    _measure(points[text], pieces.points[text, piece], squared)
                    _vote(broad, sharp, squared, points.shape[2], votes)
                    if not rank:
                        features[layout.votes[source] + _STRENGTH] = broad
                rank += 1
            if rank and layout.votes[source] >= 0:
                for i in range(len(_VOTES) * CANDIDATES):
                    votes[i] = np.sqrt(votes[i])
        _lend_support(pieces, text, starts, layout, support, _ONE)
        for c in range(CANDIDATES):
            for level in range(3):
                area = areas[text, c, level]
                for kind in range(3):
                    features[4 * level + kind, c] = np.sqrt(support[area, kind])
                features[4 * level + 3, c] = area_examples[area] * (area != NOWHERE)
        _lend_support(pieces, text, starts, layout, support, np.float32(0))
        features[_ALL_EXAMPLES] = area_examples[NOWHERE]
        for c in range(CANDIDATES):
            for feature in range(common):
                found[text, c, feature] = features[feature, c]
            for feature in range(own.shape[1]):
                found[text, c, common + feature] = own[text, feature, c]
