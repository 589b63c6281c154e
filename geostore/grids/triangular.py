"""The Hierarchical Triangular Mesh: an octahedron's 8 faces, each split into 4 at the midpoints of its sides.

A level is a number of splits. The faces are cells 8 to 15, and the children of cell `c` are `4c` to `4c + 3`.
"""

import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError
from geostore.grids.sphere import normalised

_FINEST_LEVEL = 20  # about 10 m across

# For each child, the two corners of its parent whose midpoint is each of its own. Child 3 is the middle one.
_CHILD_CORNERS = np.array(
    [[(0, 0), (0, 1), (0, 2)], [(1, 1), (1, 2), (1, 0)], [(2, 2), (2, 0), (2, 1)], [(1, 2), (2, 0), (0, 1)]]
)


class TriangularMesh:
    """At the last level, an occupied cell whose three siblings are empty is merged with them into their parent."""

    def __init__(self, levels: tuple[int, ...], state: Arrays) -> None:
        self._levels, self._merged = np.array(levels), state["merged"]

    @staticmethod
    def fit(levels: tuple[int, ...], points: np.ndarray) -> Arrays:
        if not 0 <= levels[0] <= levels[-1] <= _FINEST_LEVEL:
            raise InputError(f"The mesh's levels are from 0 to {_FINEST_LEVEL}, such as 1,8, and {levels} are not.")
        parents, occupied = np.unique(np.unique(triangles_at(points, levels[-1])) >> 2, return_counts=True)
        return {"merged": parents[(occupied == 1) & (levels[-1] > 0)]}

    def paths(self, points: np.ndarray) -> np.ndarray:
        paths = triangles_at(points, self._levels[-1])[:, None] >> 2 * (self._levels[-1] - self._levels)
        paths[np.isin(paths[:, -1] >> 2, self._merged), -1] >>= 2
        return paths

    def centres(self, leaves: np.ndarray) -> np.ndarray:
        centres, last = np.empty((len(leaves), 3)), self._levels[-1]
        merged = leaves < 8 << 2 * last
        for chosen, level in ((~merged, last), (merged, max(last - 1, 0))):
            centres[chosen] = normalised(corners_of(leaves[chosen], level).sum(axis=1))
        return centres


def triangles_at(points: np.ndarray, level: int) -> np.ndarray:
    cells = 8 + (points < 0) @ np.array([4, 2, 1])
    # The faces mirror each other, so every point is followed down the one whose corners are the three axes.
    points, corners = np.abs(points, dtype=np.float64), np.tile(np.eye(3), (len(points), 1, 1))
    for _ in range(level):
        middle = _child_corners(corners, np.full(len(points), 3))
        start, end = middle[:, [1, 2, 0]], middle[:, [2, 0, 1]]
        beyond = np.einsum("psx,psx->ps", np.cross(start, end - start), points[:, None] - start) < 0
        children = np.where(beyond.any(axis=1), beyond.argmax(axis=1), 3)
        cells, corners = 4 * cells + children, _child_corners(corners, children)
    return cells


def corners_of(cells: np.ndarray, level: int) -> np.ndarray:
    """Cells by 3 corners by (x, y, z)."""
    corners = np.tile(np.eye(3), (len(cells), 1, 1))
    for below in reversed(range(level)):
        corners = _child_corners(corners, cells >> 2 * below & 3)
    return corners * np.where(cells[:, None, None] >> 2 * level & np.array([4, 2, 1]), -1, 1)


def _child_corners(corners: np.ndarray, children: np.ndarray) -> np.ndarray:
    return normalised(corners[np.arange(len(corners))[:, None, None], _CHILD_CORNERS[children]].sum(axis=2))
