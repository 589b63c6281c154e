"""Positions in a batch's UTF-8 bytes in, positions in its code points out."""

import numpy as np


def code_points_before(data: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """How many code points of `data` come before each of these byte positions."""
    return positions - np.searchsorted(np.flatnonzero(data.view(np.int8) < -64), positions)
