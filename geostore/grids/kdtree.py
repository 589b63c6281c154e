"""A k-d tree over latitude and longitude, fitted so that its leaves hold about equally many examples.

A level is a number of halvings. The globe is cell 1, and the halves of cell `c` are `2c` and `2c + 1`. A cell that is
not halved keeps its number at the levels below.
"""

import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.grids.sphere import lat_lon, unit_vectors

_DEEPEST_LEVEL = 40
_FEWEST_TO_HALVE = 8
_SAME_DEGREES = 1e-4  # nearer positions are never parted, so rounding cannot carry one across a cut


class KdTree:
    def __init__(self, levels: tuple[int, ...], state: Arrays) -> None:
        self._levels = levels
        self._halved, self._axes, self._cuts = state["halved"], state["axes"], state["cuts"]

    @staticmethod
    def fit(levels: tuple[int, ...], points: np.ndarray) -> Arrays:
        if not 1 <= levels[0] <= levels[-1] <= _DEEPEST_LEVEL:
            raise InputError(f"A k-d tree's levels are from 1 to {_DEEPEST_LEVEL}, such as 6,12, and {levels} are not.")
        halvings = [(0, 0, 0.0)]  # no cell is numbered 0, and the list is never empty
        cells = [(1, np.column_stack(lat_lon(points)))]
        for cell, positions in cells:
            if cell.bit_length() <= levels[-1] and (found := _median_cut(positions)):
                axis, cut = found
                halvings.append((cell, axis, cut))
                above = positions[:, axis] >= cut
                cells += [(2 * cell, positions[~above]), (2 * cell + 1, positions[above])]
        return dict(zip(("halved", "axes", "cuts"), map(np.array, zip(*halvings, strict=True)), strict=True))

    def paths(self, points: np.ndarray) -> np.ndarray:
        positions, cells = np.column_stack(lat_lon(points)), [np.ones(len(points), np.int64)]
        for _ in range(self._levels[-1]):
            at = np.searchsorted(self._halved, cells[-1], side="right") - 1
            above = positions[np.arange(len(points)), self._axes[at]] >= self._cuts[at]
            cells.append(np.where(self._halved[at] == cells[-1], 2 * cells[-1] + above, cells[-1]))
        return np.column_stack([cells[level] for level in self._levels])

    def centres(self, leaves: np.ndarray) -> np.ndarray:
        boxes = np.tile([[-90.0, 90.0], [-180.0, 180.0]], (len(leaves), 1, 1))
        for below in reversed(range(self._levels[-1])):
            rows = np.flatnonzero(leaves >> below > 1)
            halves = leaves[rows] >> below
            at = np.searchsorted(self._halved, halves >> 1)
            boxes[rows, self._axes[at], 1 - halves % 2] = self._cuts[at]
        return unit_vectors(*boxes.mean(axis=2).T)


def _median_cut(positions: np.ndarray) -> tuple[int, float] | None:
    """Across the longer side of the positions' box, in the gap between them that is nearest their median."""
    if len(positions) < _FEWEST_TO_HALVE:
        return None
    sides = np.ptp(positions, axis=0) * (1, np.cos(np.radians(positions[:, 0].mean())))
    axis = int(sides.argmax())
    ordered = np.sort(positions[:, axis])
    gaps = np.flatnonzero(np.diff(ordered) > _SAME_DEGREES) + 1
    if not len(gaps):
        return None
    gap = gaps[np.abs(gaps - len(ordered) / 2).argmin()]
    return axis, float(ordered[gap - 1 : gap + 1].mean())
