"""Maps of points over the outlines of countries: as SVG for pages, and as characters for a terminal."""

from typing import Any, NamedTuple

import numpy as np
import shapely

from geostore.gazetteer.outlines import land

_WIDTH, _HEIGHT = 1000, 500
_NARROWEST_DEGREES = 0.05
_MOST_LINES = 1500
_COLUMNS, _ROWS, _DENSITY_MARKS = 78, 21, "+*#@"


class View(NamedTuple):
    """An equirectangular window, true to scale at its middle."""

    lat: float
    lon: float
    height_degrees: float
    width_degrees: float

    @classmethod
    def around(cls, lat: np.ndarray, lon: np.ndarray) -> "View":
        """Holds all but the outermost hundredth, across the antimeridian if that is narrower."""
        south, north = np.quantile(lat, (0.005, 0.995), method="nearest")
        west, east = min((np.quantile(each, (0.005, 0.995), method="nearest") for each in (lon, lon % 360)), key=np.ptp)
        aspect = _WIDTH / _HEIGHT / max(np.cos(np.radians((south + north) / 2)), 0.2)
        height = 1.15 * max(north - south, (east - west) / aspect, _NARROWEST_DEGREES)
        if height * aspect > 240:
            return cls(0, 0, 360 * _HEIGHT / _WIDTH, 360)
        return cls((south + north) / 2, (west + east) / 2, height, height * aspect)

    def place(self, lat: np.ndarray, lon: np.ndarray, wrap: bool = True) -> np.ndarray:
        """As (x, y) on the page."""
        east = (lon - self.lon + 180) % 360 - 180 if wrap else lon - self.lon
        shares = np.column_stack([east / self.width_degrees, (self.lat - lat) / self.height_degrees])
        return (shares + 0.5) * (_WIDTH, _HEIGHT)

    def land(self) -> np.ndarray:
        """The countries' polygons, as far as they are on the page."""
        shapes = shapely.get_parts([shape for _, shape in land()])
        placed: list[Any] = []
        for turn in (-360, 0, 360):
            moved = shapely.transform(shapes, lambda xy, turn=turn: self.place(xy[:, 1], xy[:, 0] + turn, wrap=False))
            placed.extend(shapely.clip_by_rect(moved, -5, -5, _WIDTH + 5, _HEIGHT + 5))
        parts = shapely.get_parts(shapely.simplify(shapely.get_parts(placed), 0.6, preserve_topology=False))
        return parts[shapely.area(parts) > 1]


def land_definition(view: View) -> str:
    """Stands once in a page, and all of its maps refer to it."""
    rings = ("M" + "L".join(_pairs(shapely.get_coordinates(ring))) + "Z" for ring in shapely.get_rings(view.land()))
    return f'<svg class="definitions"><defs><path id="land" d="{"".join(rings)}"/></defs></svg>'


def svg_map(label: str, *layers: str) -> str:
    content = f'<use href="#land"/>{"".join(layers)}'
    return f'<svg class="map" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{content}</svg>'


def dots(view: View, lat: np.ndarray, lon: np.ndarray, kind: str) -> str:
    """At most one dot for each two units of the page, which bounds the size of a map of any collection."""
    points = np.unique((view.place(lat, lon) / 2).round() * 2, axis=0)
    return f'<path class="dots {kind}" d="{"".join(f"M{pair}h0" for pair in _pairs(points))}"/>'


def lines(view: View, starts: np.ndarray, ends: np.ndarray) -> str:
    """Between positions, the shorter way round the globe. Of very many, an even sample is drawn."""
    step = len(starts) // _MOST_LINES + 1
    starts, ends = view.place(*starts[::step].T), view.place(*ends[::step].T)
    turn = 360 / view.width_degrees * _WIDTH
    shifts = np.round((ends - starts) / turn) * (turn, 0)
    crossing = shifts.any(axis=1)  # such a line leaves by one edge and comes back by the other
    starts, ends = np.vstack([starts, (starts + shifts)[crossing]]), np.vstack([ends - shifts, ends[crossing]])
    segments = (f"M{start}L{end}" for start, end in zip(_pairs(starts), _pairs(ends), strict=True))
    return f'<path class="misses" d="{"".join(segments)}"/>'


def text_map(view: View, lat: np.ndarray, lon: np.ndarray) -> str:
    """A dot for land, and heavier marks for more of the positions."""
    edges = np.linspace(0, _HEIGHT, _ROWS + 1), np.linspace(0, _WIDTH, _COLUMNS + 1)
    counts = np.histogramdd(view.place(lat, lon)[:, ::-1], bins=edges)[0].ravel()
    y, x = np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in edges), indexing="ij")
    marks = np.full(len(counts), " ")
    marks[shapely.STRtree(shapely.points(x.ravel(), y.ravel())).query(view.land(), "contains")[1]] = "."
    weights = np.log(counts[counts > 0]) / np.log(max(counts.max(), 4) + 1) * len(_DENSITY_MARKS)
    marks[counts > 0] = np.array(list(_DENSITY_MARKS))[weights.astype(int)]
    return "\n".join("".join(row).rstrip() for row in marks.reshape(_ROWS, _COLUMNS)).strip("\n")


def _pairs(points: np.ndarray) -> list[str]:
    return [f"{x:g} {y:g}" for x, y in points.round(1).tolist()]
