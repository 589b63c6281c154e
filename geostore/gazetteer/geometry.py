"""Positions in, the polygon that holds each or the point that is nearest to each out. Both are compiled searches."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.gazetteer.outlines import STEPS_A_DEGREE, Rings
from geostore.grids.sphere import EARTH_KM, lat_lon

ANY = -1  # as the area that a search is limited to
FARTHEST_EDGE_KM = 25.0  # `polygons_at` sees no farther than this

_KM_A_DEGREE = EARTH_KM * np.pi / 180
_KM_A_STEP = _KM_A_DEGREE / STEPS_A_DEGREE
_BAND_STEPS = 512  # about 6 km
_POINT_CELLS_A_DEGREE = 4
_FIRST_REACH_KM = 8.0


class PolygonIndex(NamedTuple):
    """Each cell of one degree lists the polygons near it, and each polygon its edges by band of latitude."""

    areas: np.ndarray  # each polygon's county, region and country; a last row of zeros answers for the polygon -1
    boxes: np.ndarray  # west, south, east and north, in steps
    cell_starts: np.ndarray
    cell_polygons: np.ndarray
    band_offsets: np.ndarray  # added to a latitude's band, it gives a polygon's row of `band_starts`
    band_starts: np.ndarray
    edges: np.ndarray  # each is the number of its first corner
    corners: np.ndarray


class PointIndex(NamedTuple):
    """Points in the order of their cells, row by row. The last of `numbers` is 0, and answers for the point -1."""

    cell_starts: np.ndarray
    points: np.ndarray
    regions: np.ndarray
    stretches: np.ndarray  # distances to a point count this many times, which is 1 or more
    numbers: np.ndarray


def index_polygons(rings: Rings, chosen: np.ndarray, areas: np.ndarray) -> PolygonIndex:
    """`chosen` has the numbers of the outlines to index, and `areas` a row for each of them."""
    owners, polygons = _spans(rings.outline_starts[chosen], rings.outline_starts[chosen + 1] - 1)
    polygon_of_ring, kept = _spans(rings.polygon_starts[polygons], rings.polygon_starts[polygons + 1] - 1)
    ring_of_corner, corners = _spans(rings.ring_starts[kept], rings.ring_starts[kept + 1] - 1)
    corners, polygon_of_corner = rings.corners[corners], polygon_of_ring[ring_of_corner]
    firsts = np.searchsorted(polygon_of_corner, np.arange(len(polygons)))
    boxes = np.hstack([np.minimum.reduceat(corners, firsts), np.maximum.reduceat(corners, firsts)])

    low, high = boxes[:, 1] // _BAND_STEPS, boxes[:, 3] // _BAND_STEPS
    band_offsets = np.cumsum(high - low + 1, dtype=np.int32) - high - 1
    edges, bands = np.flatnonzero(np.diff(ring_of_corner) == 0).astype(np.int32), corners[:, 1] // _BAND_STEPS
    edge, band = _spans(np.minimum(bands[edges], bands[edges + 1]), np.maximum(bands[edges], bands[edges + 1]))
    by_band = _grouped(band + band_offsets[polygon_of_corner[edges[edge]]], edges[edge], int((high - low + 1).sum()))
    areas = np.vstack([areas[owners], np.zeros(3)]).astype(np.int32)
    return PolygonIndex(areas, boxes, *_polygons_by_cell(boxes), band_offsets, *by_band, corners)


def _polygons_by_cell(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    west, south, east, north = boxes.T / STEPS_A_DEGREE
    up = FARTHEST_EDGE_KM / _KM_A_DEGREE
    across = up / np.cos(np.radians(np.maximum(-south, north).clip(max=85)))
    polygon, row = _spans(*((lat + 90).clip(0, 179).astype(np.int32) for lat in (south - up, north + up)))
    strip, column = _spans(
        *((lon[polygon] + 180).clip(0, 359).astype(np.int32) for lon in (west - across, east + across))
    )
    return _grouped(row[strip] * 360 + column, polygon[strip], 180 * 360)


def index_points(points: np.ndarray, regions: np.ndarray, numbers: np.ndarray, stretches: np.ndarray) -> PointIndex:
    lat, lon = lat_lon(points)
    rows, columns = 180 * _POINT_CELLS_A_DEGREE, 360 * _POINT_CELLS_A_DEGREE
    row, column = (((each + half) * _POINT_CELLS_A_DEGREE).astype(np.int32) for each, half in ((lat, 90), (lon, 180)))
    starts, order = _grouped(row.clip(max=rows - 1) * columns + column % columns, np.arange(len(lat)), rows * columns)
    numbers = np.append(numbers[order], 0).astype(np.int32)
    return PointIndex(starts, points[order], regions[order], stretches[order].astype(np.float32), numbers)


def _spans(firsts: np.ndarray, lasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number from each first to its last, and before that, which pair each number comes from."""
    sizes = lasts - firsts + 1
    owners = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    return owners, np.arange(len(owners), dtype=np.int32) + (lasts + 1 - np.cumsum(sizes, dtype=np.int32))[owners]


def _grouped(groups: np.ndarray, members: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    starts = np.append(0, np.cumsum(np.bincount(groups, minlength=count))).astype(np.int32)
    return starts, np.sort(groups.astype(np.int64) << 32 | members).astype(np.int32)


@part
def _holds(index: PolygonIndex, polygon: int, x: float, y: float) -> bool:
    """Whether a ray to the east crosses an odd number of its edges."""
    band, inside = index.band_offsets[polygon] + int(np.floor(y / _BAND_STEPS)), False
    for at in range(index.band_starts[band], index.band_starts[band + 1]):
        edge = index.edges[at]
        y0, y1 = index.corners[edge, 1], index.corners[edge + 1, 1]
        if (y0 > y) != (y1 > y):
            x0, x1 = index.corners[edge, 0], index.corners[edge + 1, 0]
            inside ^= x < x0 + (y - y0) / (y1 - y0) * (x1 - x0)
    return inside


@part
def _steps_to_edge(index: PolygonIndex, polygon: int, x: float, y: float, squeeze: float, reach: float) -> float:
    """The distance to its nearest edge, or `reach` if that is less. `squeeze` is the cosine of the latitude."""
    low = int(np.floor(max(y - reach, index.boxes[polygon, 1]) / _BAND_STEPS)) + index.band_offsets[polygon]
    high = int(np.floor(min(y + reach, index.boxes[polygon, 3]) / _BAND_STEPS)) + index.band_offsets[polygon]
    least = np.inf
    for at in range(index.band_starts[low], index.band_starts[high + 1]):
        edge = index.edges[at]
        x0, y0 = (index.corners[edge, 0] - x) * squeeze, index.corners[edge, 1] - y
        dx, dy = (index.corners[edge + 1, 0] - x) * squeeze - x0, index.corners[edge + 1, 1] - y - y0
        along = min(max(-(x0 * dx + y0 * dy) / (dx * dx + dy * dy + 1e-9), 0.0), 1.0)
        least = min(least, (x0 + along * dx) ** 2 + (y0 + along * dy) ** 2)
    return min(np.sqrt(least), reach)


@kernel
def _find_polygons(
    index: PolygonIndex,
    lat: np.ndarray,
    lon: np.ndarray,
    level: int,
    wanted: np.ndarray,
    found: np.ndarray,
    away_km: np.ndarray,
) -> None:
    for i in range(len(lat)):
        x, y, reach = lon[i] * STEPS_A_DEGREE, lat[i] * STEPS_A_DEGREE, away_km[i] / _KM_A_STEP
        cell, squeeze = min(int(lat[i] + 90), 179) * 360 + min(int(lon[i] + 180), 359), np.cos(np.radians(lat[i]))
        for by_edges in range(2):
            for at in range(index.cell_starts[cell], index.cell_starts[cell + 1]):
                polygon = index.cell_polygons[at]
                across = max(index.boxes[polygon, 0] - x, x - index.boxes[polygon, 2]) * squeeze
                beyond_box = max(across, max(index.boxes[polygon, 1] - y, y - index.boxes[polygon, 3]))
                if beyond_box >= reach * by_edges or (wanted[i] != ANY and wanted[i] != index.areas[polygon, level]):
                    continue
                if by_edges:
                    steps = _steps_to_edge(index, polygon, x, y, squeeze, reach)
                else:
                    steps = 0.0 if _holds(index, polygon, x, y) else reach
                if steps < reach:
                    found[i], away_km[i], reach = polygon, steps * _KM_A_STEP, steps
            if not reach:
                break


def polygons_at(
    index: PolygonIndex,
    lat: np.ndarray,
    lon: np.ndarray,
    reach_km: float,
    level: int = 0,
    wanted: np.ndarray | int = ANY,
) -> tuple[np.ndarray, np.ndarray]:
    """The polygon that holds each position, or else the nearest within reach, or else -1; and how far away it is.

    Only those count whose area at this `level` is the `wanted` one.
    """
    found, away_km = np.full(len(lat), -1, np.int32), np.full(len(lat), float(reach_km))
    _find_polygons(index, lat, lon, level, np.full(len(lat), wanted, np.int32), found, away_km)
    return found, away_km


@kernel
def _find_points(
    index: PointIndex,
    points: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    wanted: np.ndarray,
    found: np.ndarray,
    away_km: np.ndarray,
) -> None:
    """Searches the cells within a short reach, and widens it until the nearest point found is within that reach."""
    rows, columns = 180 * _POINT_CELLS_A_DEGREE, 360 * _POINT_CELLS_A_DEGREE
    for i in range(len(lat)):
        x, y = (lon[i] + 180) * _POINT_CELLS_A_DEGREE + columns, (lat[i] + 90) * _POINT_CELLS_A_DEGREE
        least, searched_km = (away_km[i] / EARTH_KM) ** 2, 0.0
        while searched_km < away_km[i]:
            searched_km = min(max(4 * searched_km, _FIRST_REACH_KM), away_km[i])
            up = searched_km / _KM_A_DEGREE
            across = min(up / np.cos(np.radians(min(abs(lat[i]) + up, 89.999))), 179.0) * _POINT_CELLS_A_DEGREE
            up *= _POINT_CELLS_A_DEGREE
            for row in range(max(int(y - up), 0), min(int(y + up) + 1, rows)):
                for turn in range(int(x - across) // columns, int(x + across) // columns + 1):
                    first = row * columns + max(int(x - across) - turn * columns, 0)
                    end = row * columns + min(int(x + across) + 1 - turn * columns, columns)
                    for at in range(index.cell_starts[first], index.cell_starts[end]):
                        squared = 0.0
                        for axis in range(3):
                            squared += ((index.points[at, axis] - points[i, axis]) * index.stretches[at]) ** 2
                        if squared < least and (wanted[i] == ANY or wanted[i] == index.regions[at]):
                            found[i], least, away_km[i] = at, squared, np.sqrt(squared) * EARTH_KM


def nearest_points(
    index: PointIndex, points: np.ndarray, reach_km: float, region: np.ndarray | int = ANY
) -> tuple[np.ndarray, np.ndarray]:
    """The number of the nearest point in that region, and the km to it; or 0 and infinity if none is within reach."""
    found, away_km = np.full(len(points), -1, np.int32), np.full(len(points), float(reach_km))
    points = np.array(points, np.float64, order="C")
    _find_points(index, points, *lat_lon(points), np.full(len(points), region, np.int32), found, away_km)
    return index.numbers[found], np.where(found < 0, np.inf, away_km)
