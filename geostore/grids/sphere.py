"""Positions as unit vectors, and distances between them."""

import numpy as np

EARTH_KM = 6371.0088
UNLOCATED_KM = 10_000.0  # the error that an unlocated document counts as: that of a blind guess


def unit_vectors(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], axis=-1)


def lat_lon(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In degrees. The vectors may have any length."""
    x, y, z = np.moveaxis(points.astype(np.float64), -1, 0)
    return np.degrees(np.arctan2(z, np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def normalised(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=-1, keepdims=True), 1e-30)


def centroids(points: np.ndarray, groups: np.ndarray, count: int, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The mean direction of each group's points."""
    return normalised(np.column_stack([np.bincount(groups, axis * weights, count) for axis in points.T]))


def chord_to_arc_km(chord_km: np.ndarray) -> np.ndarray:
    return 2 * EARTH_KM * np.arcsin(np.minimum(chord_km / (2 * EARTH_KM), 1))


def arc_km(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Great-circle distance between unit vectors."""
    return chord_to_arc_km(np.linalg.norm(a - b, axis=-1) * EARTH_KM)


def heading(points: np.ndarray, east: np.ndarray, north: np.ndarray) -> np.ndarray:
    """The unit vectors along the ground at these points, given the east and north parts of their directions."""
    x, y, z = points.T
    ring = np.hypot(x, y) + 1e-9
    return np.column_stack([(-east * y - north * z * x) / ring, (east * x - north * z * y) / ring, north * ring])


def travel(points: np.ndarray, east: np.ndarray, north: np.ndarray, km: np.ndarray) -> np.ndarray:
    angle = km[:, None] / EARTH_KM
    return points * np.cos(angle) + heading(points, east, north) * np.sin(angle)


def errors_km(true_lat: np.ndarray, true_lon: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """WGS84 geodesic distance from the truth, and UNLOCATED_KM where there is no answer."""
    from pyproj import Geod

    metres = Geod(ellps="WGS84").inv(true_lon, true_lat, lon, lat)[2]
    return np.nan_to_num(np.asarray(metres) / 1000, nan=UNLOCATED_KM)
