"""Ways to cut the globe into nested cells."""

from typing import Protocol

import numpy as np

from geostore.arrays import Arrays


class Grid(Protocol):
    def __init__(self, levels: tuple[int, ...], state: Arrays) -> None: ...

    @staticmethod
    def fit(levels: tuple[int, ...], points: np.ndarray) -> Arrays:
        """What the grid learns from the examples' unit vectors. It holds until the next full training."""

    def paths(self, points: np.ndarray) -> np.ndarray:
        """The int64 cell of each point at each level, coarsest first. Within a level, a cell has one parent."""

    def centres(self, leaves: np.ndarray) -> np.ndarray:
        """The centres of cells of the last level, as unit vectors."""
