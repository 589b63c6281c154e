"""Geographic spread: on a grid of one degree, a term's groups of touching cells over its count in the fullest cell."""

import numpy as np

from geostore.compiling import kernel
from geostore.grids.sphere import lat_lon
from geostore.text.vectors import Rows

_ROWS, _COLUMNS = 180, 360


def geographic_spread(postings: Rows, points: np.ndarray) -> np.ndarray:
    """Lower is more local. A term that one example holds has 1."""
    lat, lon = lat_lon(points)
    rows, columns = np.minimum(lat + 90, _ROWS - 1).astype(np.int32), (lon + 180).astype(np.int32) % _COLUMNS
    return _spread(postings, rows * _COLUMNS + columns)


@kernel
def _spread(postings: Rows, cells: np.ndarray) -> np.ndarray:
    spread = np.zeros(len(postings.starts) - 1, np.float32)
    counts, waiting = np.zeros(_ROWS * _COLUMNS, np.int32), np.empty(_ROWS * _COLUMNS, np.int32)
    for term in range(len(spread)):
        own, fullest, groups = cells[postings.columns[postings.starts[term] : postings.starts[term + 1]]], 1, 0
        for cell in own:
            counts[cell] += 1
            fullest = max(fullest, counts[cell])
        for cell in own:
            size = int(counts[cell] > 0)
            groups, waiting[0], counts[cell] = groups + size, cell, 0
            while size:  # empty every cell that touches this one, corners and the antimeridian included
                size -= 1
                row, column = divmod(waiting[size], _COLUMNS)
                for near_row in range(max(row - 1, 0), min(row + 2, _ROWS)):
                    for near_column in range(column - 1, column + 2):
                        near = near_row * _COLUMNS + near_column % _COLUMNS
                        if counts[near]:
                            counts[near], waiting[size] = 0, near
                            size += 1
        spread[term] = groups / fullest
    return spread
