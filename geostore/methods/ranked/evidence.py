"""The shape that every source's evidence has: for each text of a batch, a few weighted points, called pieces."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.kernels import offer


class Sites(NamedTuple):
    """Points that evidence can be at, such as the examples or the gazetteer's places."""

    points: np.ndarray  # unit vectors
    areas: np.ndarray  # the county, region and country of each


class Pieces(NamedTuple):
    """Each array is texts by pieces, best first. Where a piece is not `present`, its other values mean nothing."""

    present: np.ndarray
    points: np.ndarray
    areas: np.ndarray
    broad: np.ndarray  # how strongly it speaks for the region around it, from 0 to about 1
    sharp: np.ndarray  # and for its very spot
    size: np.ndarray  # these two are measures of the source's own choice, near 1 in size, that the ranker is shown
    extra: np.ndarray
    least_km: np.ndarray  # no answer that rests on it is surer than this: a town's extent, an example's uncertainty
    origins: np.ndarray  # what the piece comes from, in the source's own numbering


Measure = np.ndarray | float


def pieces_at(
    sites: Sites,
    numbers: np.ndarray,
    present: np.ndarray,
    *,
    broad: Measure,
    sharp: Measure,
    size: Measure = 0.0,
    extra: Measure = 0.0,
    least_km: Measure = 0.0,
    origins: np.ndarray | None = None,
) -> Pieces:
    """Pieces at the sites with these `numbers`, which are also their origins unless others are given."""
    measures = np.empty((5, *numbers.shape), np.float32)
    measures[0], measures[1], measures[2], measures[3], measures[4] = broad, sharp, size, extra, least_km
    points, areas = (column.take(numbers, axis=0) for column in sites)
    return Pieces(present, points, areas, *measures, origins=numbers if origins is None else origins)  # type: ignore[misc]


def no_pieces(texts: int) -> Pieces:
    sites, numbers = Sites(np.empty((0, 3), np.float32), np.empty((0, 3), np.int32)), np.empty((texts, 0), np.int32)
    return pieces_at(sites, numbers, numbers > 0, broad=0, sharp=0)


def side_by_side(several: Sequence[Pieces]) -> Pieces:
    """Several sources' pieces for the same texts, in the types that the kernels are compiled for."""
    return Pieces(
        *(
            np.concatenate(arrays, axis=1, dtype=like.dtype, casting="unsafe")
            for like, *arrays in zip(_TYPES, *several, strict=True)
        )
    )


def strongest(pieces: Pieces) -> np.ndarray:
    """For each text, x, y, z and the broad weight of its first piece, or zeros if it has none."""
    if not pieces.present.size:
        return np.zeros((len(pieces.present), 4), np.float32)
    first = np.arange(len(pieces.present)), pieces.present.argmax(axis=1)
    return np.where(pieces.present[first][:, None], np.column_stack([pieces.points[first], pieces.broad[first]]), 0)


@kernel
def best_entries(starts: np.ndarray, scores: np.ndarray, wanted: int) -> np.ndarray:
    """For each text's stretch of `scores`, where its best positive ones are, best first. -1 pads."""
    best, kept = np.full((len(starts) - 1, wanted), -1, np.int32), np.empty(wanted, np.float32)
    for text in range(len(best)):
        count = 0
        for entry in range(starts[text], starts[text + 1]):
            if scores[entry] > 0:
                count = offer(kept, best[text], count, scores[entry], entry)
    return best


_TYPES = no_pieces(0)
