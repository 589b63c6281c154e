"""A shape in, its middle and its size out."""

import numpy as np
import shapely
from scipy.stats import qmc

from geostore.gazetteer.building.sources import Circle
from geostore.grids.sphere import arc_km, lat_lon, normalised, unit_vectors

_DRAWS = qmc.Halton(3, seed=0).random(8000)
_EVEN_TOWNS = 10  # with this many, towns have half of their full say in an area's extent


def circle_around(shape: shapely.Geometry, towns: np.ndarray | None = None, draws: int = 800) -> Circle:
    """The middle is the geometric median, which remote islands hardly move, or the nearest point of the shape to it.

    A text about an area is about its land or its towns, so the extent weighs the two alike.
    """
    lon, lat = shapely.get_coordinates(shape).T
    corners = unit_vectors(lat, lon)
    inside = _spread_over(shape, draws) if shape.area else corners
    inside = inside if len(inside) > 3 else corners
    middle = normalised(inside.mean(axis=0))
    for _ in range(12):
        distances_km = arc_km(inside, middle)
        middle = normalised(1 / (distances_km + 0.2 * distances_km.mean() + 1e-6) @ inside)
    if not shapely.contains_xy(shape, *lat_lon(middle)[::-1]):
        middle = inside[arc_km(inside, middle).argmin()]
    towns = inside[:0] if towns is None else towns
    weights = np.append(np.full(len(inside), 1 / len(inside)), np.full(len(towns), 1 / (len(towns) + _EVEN_TOWNS)))
    extent_km = np.quantile(arc_km(np.vstack([inside, towns]), middle), 0.9, weights=weights, method="inverted_cdf")
    reach_km = arc_km(np.vstack([corners, towns]), middle).max()
    lat, lon = (round(float(degrees), 4) for degrees in lat_lon(middle))
    return Circle(lat, lon, round(float(extent_km), 1), round(float(reach_km) + 0.05, 1))


def _spread_over(shape: shapely.Geometry, draws: int) -> np.ndarray:
    """Points spread evenly over a shape: drawn from the boxes around its parts, and kept where they hit."""
    parts = shapely.get_parts(shape)
    shapely.prepare(parts)
    west, south, east, north = shapely.bounds(parts).T
    low, high = np.sin(np.radians(south)), np.sin(np.radians(north))
    sizes = np.cumsum((east - west) * (high - low))
    across, up, which = _DRAWS[:draws].T
    part = np.searchsorted(sizes, which * sizes[-1])
    lon, lat = west[part] + across * (east - west)[part], np.degrees(np.arcsin(low[part] + up * (high - low)[part]))
    return unit_vectors(lat, lon)[shapely.contains_xy(parts[part], lon, lat)]
