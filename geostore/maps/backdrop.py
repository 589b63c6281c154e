"""A box in, the land, lakes and borders inside it out: as shapes, or as the GeoJSON that `static/basemap.js` draws."""

from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
import orjson
import shapely

from geostore.gazetteer import outlines
from geostore.maps.boxes import Box

COUNTRIES = ("land", "lakes", "borders")
KINDS = (
    "land",
    "lakes",
    "regions",
    "borders",
)  # in the order of drawing; the first two are polygons, and the others lines


def shapes_in(kind: str, box: Box, tolerance_degrees: float) -> np.ndarray:
    """Single polygons or lines, cut to the box and simplified."""
    index = _index(kind)
    cut = [shapely.clip_by_rect(index.geometries[index.query(shapely.box(*part))], *part) for part in box.pieces()]
    simple = shapely.simplify(np.concatenate([[], *cut]), tolerance_degrees, preserve_topology=False)
    parts = shapely.get_parts(simple)
    return parts[shapely.length(parts) > 4 * tolerance_degrees]


def as_geojson(kinds: Iterable[str], box: Box, tolerance_degrees: float) -> dict[str, Any]:
    """A FeatureCollection in which each feature has its `kind`."""
    decimals = int(np.ceil(-np.log10(tolerance_degrees))) + 1
    features = []
    for kind in kinds:
        rounded = shapely.transform(shapes_in(kind, box, tolerance_degrees), lambda points: points.round(decimals))
        features += [feature(orjson.Fragment(shape), kind=kind) for shape in shapely.to_geojson(rounded)]
    return collection(features)


def feature(geometry: Any, **properties: Any) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(features: list[dict[str, Any]]) -> dict[str, Any]:
    return {"type": "FeatureCollection", "features": features}


@cache
def _index(kind: str) -> shapely.STRtree:
    if kind == "regions":
        outlined = outlines.shapes("region")
    else:
        outlined = outlines.lakes() if kind == "lakes" else outlines.land()
    polygons = shapely.get_parts([shape for _, shape in outlined])
    return shapely.STRtree(polygons if kind in ("land", "lakes") else shapely.get_rings(polygons))
