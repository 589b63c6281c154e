"""Geometries as points, and points in any CRS as degrees."""

import re
import struct
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import orjson

from geostore.errors import InputError
from geostore.files.limits import MAX_NESTING_DEPTH

_GEOMETRY_TEXT = re.compile(
    r"\s*(?:(?:SRID=(?P<srid>\d+);)?(?P<wkt>(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION"
    r"|CIRCULARSTRING|COMPOUNDCURVE|CURVEPOLYGON|MULTICURVE|MULTISURFACE)\s*[ZM]*\s*(?:\(|EMPTY)"
    r"|(?P<json>\{.{0,200}?[\"']coordinates[\"'])|(?P<hex>0[01][\dA-F]{40,}$))",
    re.IGNORECASE | re.DOTALL,
)
_HAS_SRID = 0x20000000
_DEGREES = ("EPSG:4326", "OGC:CRS84", "urn:ogc:def:crs:OGC:1.3:CRS84")
_AREA_MARGIN_DEGREES = 12  # countries stretch one UTM zone well past its edges

Point = tuple[float, float]  # x, y


def is_geometry(cell: Any) -> bool:
    if isinstance(cell, dict):
        return "type" in cell and ("coordinates" in cell or "geometries" in cell)
    return isinstance(cell, bytes) or (isinstance(cell, str) and bool(_GEOMETRY_TEXT.match(cell)))


def stated_crs(cells: Sequence[Any]) -> str | None:
    """The CRS that PostGIS writes into its WKT and WKB."""
    for cell in cells[:1]:
        if isinstance(cell, str) and (match := _GEOMETRY_TEXT.match(cell)):
            srid = match["srid"]
            if match["hex"]:
                header = bytes.fromhex(cell.strip()[:18])
                kind, code = struct.unpack(f"{'><'[header[0]]}xII", header)
                srid = code if kind & _HAS_SRID else None
            return f"EPSG:{srid}" if srid and int(srid) > 0 else None
    return None


def inner_points(cells: Sequence[Any]) -> tuple[list[Point | None], list[int]]:
    """A point within each geometry (None if it is empty), and the indexes of those that cannot be read."""
    points: list[Point | None] = [None] * len(cells)
    encoded: dict[str, dict[int, Any]] = {"wkb": {}, "wkt": {}, "geojson": {}}
    unreadable = []
    for index, cell in enumerate(cells):
        if isinstance(cell, bytes):
            encoded["wkb"][index] = cell
        elif isinstance(cell, dict):
            match cell:
                case {"type": "Point", "coordinates": [int() | float() as x, int() | float() as y, *_]}:
                    points[index] = float(x), float(y)
                case {"type": "Point", "coordinates": [str(x_text), str(y_text), *_]}:
                    encoded["wkt"][index] = f"POINT ({x_text} {y_text})" if x_text or y_text else "POINT EMPTY"
                case {"coordinates": [] | None | [None, None]}:
                    pass
                case _:
                    encoded["geojson"][index] = orjson.dumps(cell)
        elif isinstance(cell, str) and (found := _GEOMETRY_TEXT.match(cell)) and _is_shallow(cell):
            if found["json"]:
                encoded["geojson"][index] = cell.replace("'", '"')
            else:
                encoded["wkb" if found["hex"] else "wkt"][index] = cell.strip().rpartition(";")[2]
        elif cell is not None:
            unreadable.append(index)
    for encoding, by_index in encoded.items():
        if by_index:
            for index, (is_read, x, y) in zip(by_index, _decoded(encoding, list(by_index.values())), strict=True):
                if not is_read:
                    unreadable.append(index)
                elif x == x:
                    points[index] = x, y
    return points, unreadable


def _is_shallow(text: str) -> bool:
    return len(text) < 1_000 or text.upper().count("GEOMETRYCOLLECTION") <= MAX_NESTING_DEPTH


def _decoded(encoding: str, cells: list[Any]) -> list[tuple[bool, float, float]]:
    import numpy as np
    import shapely

    with np.errstate(invalid="ignore"):
        try:
            shapes = getattr(shapely, f"from_{encoding}")(np.array(cells, dtype=object), on_invalid="fix")
        except NotImplementedError:
            shapes = shapely.from_wkb(_without_curves(cells), on_invalid="fix")
        is_read = ~shapely.is_missing(shapes)
        is_spread = is_read & (shapely.get_type_id(shapes) != shapely.GeometryType.POINT)
        shapes[is_spread] = shapely.point_on_surface(shapes[is_spread])
        x, y = shapely.bounds(shapes)[:, :2].T
    return list(zip(is_read.tolist(), x.tolist(), y.tolist(), strict=True))


def _without_curves(cells: list[Any]) -> Any:
    """WKT or WKB as WKB with straight segments. shapely has no curves, and GDAL straightens those that it reads."""
    import pyogrio

    texts = (cell.hex() if isinstance(cell, bytes) else " ".join(cell.replace('"', "").split()) for cell in cells)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "curves.csv")
        path.write_text("n,shape\n" + "".join(f'1,"{text}"\n' for text in texts), "utf-8")
        return pyogrio.raw.read(path, columns=[], force_2d=True, GEOM_POSSIBLE_NAMES="shape", MAX_LINE_SIZE=-1)[2]


class Projection:
    """From a CRS to WGS 84."""

    def __init__(self, crs: str) -> None:
        import pyproj

        try:
            system = pyproj.CRS.from_user_input(crs)
            self._transformer = pyproj.Transformer.from_crs(system, 4326, always_xy=True)
        except pyproj.exceptions.ProjError:
            raise InputError(f"the CRS {crs[:60]!r} is not known: name one as in --crs EPSG:25832") from None
        self.name: str = ":".join(system.to_authority() or [system.name])
        self.is_projected: bool = system.is_projected
        self.utm_zone: str | None = system.utm_zone
        self._area = system.area_of_use if system.is_projected else None

    def to_degrees(self, x: Sequence[float], y: Sequence[float]) -> list[Point | None]:
        """None for a point far outside the area for which the CRS is meant."""
        lons, lats = self._transformer.transform(list(x), list(y))
        return [(lon, lat) if self._covers(lon, lat) else None for lon, lat in zip(lons, lats, strict=True)]

    def from_degrees(self, lon: float, lat: float) -> Point:
        return self._transformer.transform(lon, lat, direction="INVERSE")

    def _covers(self, lon: float, lat: float) -> bool:
        if not abs(lat) <= 90:
            return False
        if (area := self._area) is None:
            return True
        margin = _AREA_MARGIN_DEGREES
        width = (area.east - area.west) % 360 or 360
        return (
            area.south - margin <= lat <= area.north + margin and (lon - area.west + margin) % 360 <= width + 2 * margin
        )


def projection_from(crs: str | None) -> Projection | None:
    is_undefined = not crs or "undefined" in crs[:60].lower()  # as a GeoPackage says that it has none
    return None if not crs or is_undefined or crs in _DEGREES else Projection(crs)
