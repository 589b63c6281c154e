"""A map's contents in, its page out, with the outlines, names, scripts and styles inside it."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import orjson

from geostore.maps import backdrop, labels
from geostore.maps.assets import SHARED_FOLDER, library_file
from geostore.maps.boxes import WORLD, Box
from geostore.maps.standalone.contents import Contents

_FOLDER = Path(__file__).parent
_STYLES = [
    *(SHARED_FOLDER / f"{name}.css" for name in ("colours", "controls", "page", "lists", "map")),
    _FOLDER / "page.css",
]
_MODULES = [
    *(SHARED_FOLDER / f"{name}.js" for name in ("dom", "wording", "lists", "basemap")),
    *(_FOLDER / f"{name}.js" for name in ("rows", "period", "page")),
]
_MODULE_SYNTAX = re.compile(r"^import [^;]*;$|^export ", re.MULTILINE)
_WORLD_TOLERANCE_DEGREES, _FINEST_TOLERANCE_DEGREES = 0.06, 0.002
_WIDEST_IN_DETAIL_DEGREES = 120


def map_page(title: str, contents: Contents, date_column: str | None, first_layer: str) -> str:
    lat, lon = (np.array([x for each in contents.layers.values() for x in each[axis]]) for axis in ("lat", "lon"))
    first = contents.layers.get(first_layer, {"lat": lat, "lon": lon})
    box = Box.around(np.array(first["lat"]), np.array(first["lon"])) if len(lat) else WORLD
    data = contents.as_data() | {
        "date_column": date_column,
        "first_layer": first_layer,
        "box": list(box),
        "world": _world(),
        "detail": _detail(box),
        "labels": labels.as_geojson(labels.around_points(lat, lon)),
    }
    library = _read(library_file("maplibre-gl.js")).partition("//# sourceMappingURL")[0]
    # A page on disk cannot import modules, so ours are joined into one.
    script = _MODULE_SYNTAX.sub("", "\n".join(map(_read, _MODULES)))
    return Template(_read(_FOLDER / "page.html")).substitute(
        title=escape(title),
        scripts_allowed=" ".join(map(_allowance, (library, script))),
        style="\n".join(map(_read, [library_file("maplibre-gl.css"), *_STYLES])),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),  # so that no text can end its element
        library=library,
        script=script,
    )


@cache
def _world() -> orjson.Fragment:
    return orjson.Fragment(orjson.dumps(backdrop.as_geojson(backdrop.COUNTRIES, WORLD, _WORLD_TOLERANCE_DEGREES)))


def _detail(box: Box) -> dict[str, Any]:
    """Finer outlines, with regions, around the points. They lie on a patch of sea, which covers the coarse ones."""
    if box.span_degrees > _WIDEST_IN_DETAIL_DEGREES:
        return backdrop.collection([])
    box = box.widened(max(box.span_degrees / 2, 2))
    detail = backdrop.as_geojson(backdrop.KINDS, box, max(box.span_degrees / 5000, _FINEST_TOLERANCE_DEGREES))
    for west, south, east, north in box.pieces():
        corners = [[west, south], [east, south], [east, north], [west, north], [west, south]]
        detail["features"].append(backdrop.feature({"type": "Polygon", "coordinates": [corners]}, kind="sea"))
    return detail


def _allowance(script: str) -> str:
    """The browser runs these scripts and no other, whatever a document holds."""
    return f"'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"


def _read(path: Path) -> str:
    return path.read_text("utf-8")
