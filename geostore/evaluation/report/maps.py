"""Maps of points over land, borders and names: as SVG for pages, and as characters for a terminal."""

from collections.abc import Iterator, Mapping
from html import escape
from typing import NamedTuple

import numpy as np
import shapely

from geostore.grids.sphere import EARTH_KM
from geostore.maps import backdrop, labels
from geostore.maps.boxes import Box

_WIDTH, _HEIGHT = 1000, 500
_NARROWEST_DEGREES = 0.05
_MOST_LINES = 1500
_WIDEST_WITH_REGIONS_DEGREES = 100
_MOST_NAMES, _LETTER_WIDTH, _LINE_HEIGHT = 24, 11, 30
_COLUMNS, _ROWS, _DENSITY_MARKS = 78, 21, "+*#@"


class View(NamedTuple):
    """An equirectangular window, true to scale at its middle."""

    lat: float
    lon: float
    height_degrees: float
    width_degrees: float

    @classmethod
    def around(cls, lat: np.ndarray, lon: np.ndarray) -> "View":
        west, south, east, north = Box.around(lat, lon)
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

    @property
    def box(self) -> Box:
        across, up = self.width_degrees / 2, self.height_degrees / 2
        return Box(self.lon - across, self.lat - up, self.lon + across, self.lat + up)

    def outlines(self, kind: str) -> np.ndarray:
        """The shapes of one of `backdrop.KINDS`, as far as they are on the page."""
        placed = []
        for turn in (-360, 0, 360):
            west, east = max(self.box.west - turn, -180), min(self.box.east - turn, 180)
            shapes = backdrop.shapes_in(
                kind, self.box._replace(west=west, east=east), 0.6 * self.width_degrees / _WIDTH
            )
            placed.append(shapely.transform(shapes, lambda xy, turn=turn: self.place(xy[:, 1], xy[:, 0] + turn, False)))
        return np.concatenate(placed)


def backdrop_definition(view: View) -> str:
    """Stands once in a page, and all of its maps refer to it."""
    kinds = backdrop.KINDS if view.width_degrees < _WIDEST_WITH_REGIONS_DEGREES else backdrop.COUNTRIES
    outlines = "".join(f'<path class="{kind}" d="{_path(view.outlines(kind))}"/>' for kind in kinds)
    writing = "".join([*_names(view), _scale(view)])
    return f'<svg class="definitions"><defs><g id="backdrop">{outlines}{writing}</g></defs></svg>'


def svg_map(label: str, layers: Mapping[str, str]) -> str:
    """Each layer is under the words that explain it in the key."""
    content = f'<use href="#backdrop"/>{"".join(layers.values())}'
    drawing = f'<svg class="map" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{content}</svg>'
    keys = (f"<span>{_sample(layer)} {escape(words)}</span>" for words, layer in layers.items())
    return f'{drawing}<p class="legend key">{"".join(keys)}</p>'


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
    marks[shapely.STRtree(shapely.points(x.ravel(), y.ravel())).query(view.outlines("land"), "contains")[1]] = "."
    weights = np.log(counts[counts > 0]) / np.log(max(counts.max(), 4) + 1) * len(_DENSITY_MARKS)
    marks[counts > 0] = np.array(list(_DENSITY_MARKS))[weights.astype(int)]
    return "\n".join("".join(row).rstrip() for row in marks.reshape(_ROWS, _COLUMNS)).strip("\n")


def _path(shapes: np.ndarray) -> str:
    is_polygon = shapely.get_dimensions(shapes) == 2
    lines = [*shapely.get_rings(shapes[is_polygon]), *shapes[~is_polygon]]
    return "".join("M" + "L".join(_pairs(shapely.get_coordinates(line))) for line in lines)


def _names(view: View) -> Iterator[str]:
    """The most important of those that fit on the page, clear of each other and of the scale."""
    taken = [shapely.box(0, _HEIGHT - 60, 260, _HEIGHT)]
    page = shapely.box(0, 0, _WIDTH, _HEIGHT)
    for label in labels.in_view(view.box, zoom=np.log2(360 / view.width_degrees * _WIDTH / 512)):
        ((x, y),) = view.place(np.array([label.lat]), np.array([label.lon])).round()
        width = _LETTER_WIDTH * (len(label.name) + 2)
        left = x if label.kind == "town" else x - width / 2
        room = shapely.box(left, y - _LINE_HEIGHT / 2, left + width, y + _LINE_HEIGHT / 2)
        if len(taken) <= _MOST_NAMES and page.contains(room) and not shapely.intersects(room, taken).any():
            taken.append(room)
            if label.kind == "town":
                yield f'<path class="spot" d="M{x:g} {y:g}h0"/>'
            yield f'<text class="{label.kind}" x="{x + 6:g}" y="{y + 6:g}">{escape(label.name)}</text>'


def _scale(view: View) -> str:
    """A round distance, which holds at the latitude of the map's middle."""
    km_a_unit = np.radians(view.height_degrees) * EARTH_KM / _HEIGHT
    km = max(each for each in np.outer(10.0 ** np.arange(-1, 4), (1, 2, 5)).flat if each <= 180 * km_a_unit)
    where = " at the equator" if view.width_degrees == 360 else ""
    bar = f'<path class="scale" d="M16 {_HEIGHT - 22}v8h{km / km_a_unit:.1f}v-8"/>'
    return f'{bar}<text x="22" y="{_HEIGHT - 24}">{km:,g} km{where}</text>'


def _sample(layer: str) -> str:
    """A dot or a line in the layer's own style."""
    style = layer.partition(" d=")[0]
    shape = "M6 4h0" if "dots" in style else "M0 4h12"
    return f'<svg viewBox="0 0 12 8" width="21" height="14">{style} d="{shape}"/></svg>'


def _pairs(points: np.ndarray) -> list[str]:
    return [f"{x:g} {y:g}" for x, y in points.round(1).tolist()]
