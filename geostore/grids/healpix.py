"""Nested HEALPix cells. A level is an Nside, and a cell at any level is a prefix of the finest number."""

import healpy
import numpy as np

from geostore.arrays import Arrays
from geostore.errors import InputError

FINEST_NSIDE = 2**29


def finest_cells(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Each position's nested number at order 29, where a cell is about a centimetre across."""
    return healpy.ang2pix(FINEST_NSIDE, np.asarray(lon, float), np.asarray(lat, float), nest=True, lonlat=True)


class Healpix:
    def __init__(self, levels: tuple[int, ...], state: Arrays) -> None:
        self.nsides = levels

    @staticmethod
    def fit(levels: tuple[int, ...], points: np.ndarray) -> Arrays:
        if not all(healpy.isnsideok(nside, nest=True) for nside in levels):
            raise InputError(f"HEALPix levels are powers of two up to 2^29, such as 4,64,256, and {levels} are not.")
        return {}

    def paths(self, points: np.ndarray) -> np.ndarray:
        finest = healpy.vec2pix(FINEST_NSIDE, *points.astype(np.float64).T, nest=True)
        return finest[:, None] // (FINEST_NSIDE // np.array(self.nsides, np.int64)) ** 2

    def centres(self, leaves: np.ndarray) -> np.ndarray:
        return np.column_stack(healpy.pix2vec(self.nsides[-1], leaves, nest=True))
