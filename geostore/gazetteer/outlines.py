"""The shipped outlines of countries, regions, counties and lakes: as plain arrays and as shapes.

`tools.gazetteer` derives them from Natural Earth at 1:10 million and from the US Census (both public domain).
"""

import gzip
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

DATA = Path(__file__).with_name("data")
STEPS_A_DEGREE = 10_000  # corners are rounded to about 11 m


class Outline(NamedTuple):
    kind: str  # country, region, county, lake, or land that is in no outlined region
    key: str  # the area's, in the gazetteer's sources
    name: str
    iso_code: str | None = None
    geonames_id: int | None = None
    region: str | None = None  # the name of a county's region, or a region's own
    country: str | None = None  # None for a lake, and for land that no country holds
    label_at: tuple[float, float, float] | None = None  # latitude, longitude, and the zoom from which to show its name


class Rings(NamedTuple):
    """All outlines' corners. Each array of starts indexes the one before it, and closes with that one's length."""

    corners: np.ndarray  # longitude and latitude in steps; a ring ends on its first corner
    ring_starts: np.ndarray
    polygon_starts: np.ndarray
    outline_starts: np.ndarray


@cache
def outlines() -> list[Outline]:
    return [Outline(*row) for row in orjson.loads(gzip.decompress((DATA / "outlines.json.gz").read_bytes()))]


def rings() -> Rings:
    """The file has each corner's step from the last, folded to be positive and split into bytes, to compress well."""
    with np.load(DATA / "outlines.npz") as file:
        folded = np.ascontiguousarray(file["corners"].T).view("<i4").reshape(-1, 2)
        corners = np.cumsum((folded >> 1) ^ -(folded & 1), axis=0, dtype=np.int32)
        return Rings(corners, *(file[field] for field in Rings._fields[1:]))


def shapes(*kinds: str) -> list[tuple[Outline, Any]]:
    """The outlines of these kinds, each with its shapely MultiPolygon."""
    import shapely

    corners, *starts = rings()
    built = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, corners / STEPS_A_DEGREE, tuple(starts))
    return [(outline, shape) for outline, shape in zip(outlines(), built, strict=True) if outline.kind in kinds]


@cache
def land() -> list[tuple[Outline, Any]]:
    """The countries, and the land that none of them holds."""
    return [each for each in shapes("country", "land") if each[0].kind == "country" or not each[0].country]


@cache
def lakes() -> list[tuple[Outline, Any]]:
    return shapes("lake")
