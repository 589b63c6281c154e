"""Positions in, the box of longitudes and latitudes around them out."""

from typing import NamedTuple

import numpy as np


class Box(NamedTuple):
    """In degrees. Across the antimeridian, a side lies beyond 180."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, lat: np.ndarray, lon: np.ndarray) -> "Box":
        """Holds all but the outermost hundredth, across the antimeridian if that is narrower."""
        south, north = np.quantile(lat, (0.005, 0.995), method="nearest")
        usual, across = (np.quantile(each, (0.005, 0.995), method="nearest") for each in (lon, lon % 360))
        west, east = across if np.ptp(across) < np.ptp(usual) - 1 else usual
        return cls(*map(float, (west, south, east, north)))

    @property
    def span_degrees(self) -> float:
        return max(self.east - self.west, self.north - self.south)

    def widened(self, degrees: float) -> "Box":
        return Box(self.west - degrees, self.south - degrees, self.east + degrees, self.north + degrees)

    def pieces(self) -> list["Box"]:
        """The same area as boxes that lie between -180 and 180."""
        turned = (Box(self.west + turn, self.south, self.east + turn, self.north) for turn in (-360, 0, 360))
        cut = (box._replace(west=max(box.west, -180), east=min(box.east, 180)) for box in turned)
        pieces = [box for box in cut if box.west < box.east and box.south < box.north]
        return [self._replace(west=-180, east=180)] if pieces and self.east - self.west >= 360 else pieces


WORLD = Box(-180, -90, 180, 90)
