"""The `geo_` columns: how they are written, and what they mean when a file comes back."""

import re
from collections.abc import Sequence
from typing import Any

from geostore.files.columns.fields import Field
from geostore.files.positions.parsing import PositionReader, Positions, Rows
from geostore.files.rows import OutputRow

GEO_COLUMNS = {
    "geo_lat": float,
    "geo_lon": float,
    "geo_radius_km": float,
    "geo_place": str,
    "geo_region": str,
    "geo_country": str,
    "geo_source": str,
    "geo_note": str,
    "geo_check": str,  # the point once more, which shows whether someone has moved it
}

_SHAPEFILE_NAME_LENGTH = 10
_SAME_POINT_DEGREES = 2e-5  # about 2 m, which a change of CRS and back stays within
_CHECK = re.compile(r"p([\da-f]{7})([\da-f]{8})")

LatLon = tuple[float, float]


def geo_cells(rows: Sequence[OutputRow]) -> list[Sequence[Any]]:
    """The cells of each of `GEO_COLUMNS`."""
    _, lats, lons, radii_km, places, regions, countries, sources, notes = map(list, zip(*rows, strict=True))
    checks: list[str | None] = [None] * len(rows)
    for index, source in enumerate(sources):
        if lats[index] is not None:
            north, east = round(lats[index] * 1e6), round(lons[index] * 1e6)
            if source == "predicted":
                lats[index], lons[index] = north / 1e6, east / 1e6
            checks[index] = "p%07x%08x" % (north + 90_000_000, east + 180_000_000)  # noqa: UP031 (twice as fast)
    radii_km = [radius_km and round(radius_km * 1e3) / 1e3 for radius_km in radii_km]
    return [lats, lons, radii_km, places, regions, countries, sources, notes, checks]


def geo_fields(fields: Sequence[Field]) -> dict[str, Field]:
    """The columns that have the name of one of `GEO_COLUMNS`, also in capitals or cut short by a shapefile."""
    spellings = {spelling: name for name in GEO_COLUMNS for spelling in (name, name[:_SHAPEFILE_NAME_LENGTH])}
    return {spellings[field.name.lower()]: field for field in fields if field.name.lower() in spellings}


def are_ours(found: dict[str, Field]) -> bool:
    """Other programs also write a geo_lat or a geo_country, and such columns are the user's to keep."""
    if source := found.get("geo_source"):
        return not source.filled or any(
            cell in ("given", "predicted", "unlocated", "rejected") for cell in source.filled
        )
    return "geo_check" in found or "geo_radius_km" in found


class ReturnedAnswers:
    """Tells what a person did to an output: only a point that was moved or newly placed is a correction."""

    def __init__(self, found: dict[str, Field], geometry: PositionReader | None) -> None:
        self._found = found
        self._geometry = geometry
        has_both = "geo_lat" in found and "geo_lon" in found
        self._columns = PositionReader([found["geo_lat"], found["geo_lon"]]) if has_both else None

    def apply(self, rows: Rows, own: Positions) -> tuple[set[int], set[int]]:
        """Put corrections and given geometries into `own`. Returns the indexes of moved rows, and of echoed ones."""
        moved, echoed = set(), set()
        sources, checks = (self._cells(name, rows) for name in ("geo_source", "geo_check"))
        shapes, typed = _points(self._geometry, rows), _points(self._columns, rows)
        for index, (source, check, shape, point) in enumerate(zip(sources, checks, shapes, typed, strict=True)):
            was_empty = source in ("unlocated", "rejected")
            written = None if was_empty else _checked_point(check) or point
            changed = [p for p in (shape, point) if p and (was_empty or (written and _differs(p, written)))]
            if changed:
                moved.add(index)
                own.problems.pop(index, None)
                own.lats[index], own.lons[index] = changed[0]
            elif source == "given" and shape:
                echoed.add(index)
                own.problems.pop(index, None)
                own.lats[index], own.lons[index] = shape
            elif source == "predicted" and _is_copy(own.lats[index], own.lons[index], written):
                own.lats[index] = own.lons[index] = None
            elif source in ("predicted", "unlocated") and own.lats[index] is not None:
                moved.add(index)  # typed into the row's own cells, which were empty
            if own.lats[index] is None:
                echoed.add(index)
        return moved, echoed

    def _cells(self, name: str, rows: Rows) -> list[Any]:
        return self._found[name].cells(rows) if name in self._found else [None] * len(rows)


def _points(reader: PositionReader | None, rows: Rows) -> list[LatLon | None]:
    if reader is None:
        return [None] * len(rows)
    lats, lons, _ = reader.read(rows)
    return [None if lat is None or lon is None else (lat, lon) for lat, lon in zip(lats, lons, strict=True)]


def _checked_point(check: Any) -> LatLon | None:
    if isinstance(check, str) and (match := _CHECK.fullmatch(check)):
        return int(match[1], 16) / 1e6 - 90, int(match[2], 16) / 1e6 - 180
    return None


def _is_copy(lat: float | None, lon: float | None, written: LatLon | None) -> bool:
    """Whether the answer was pasted into the row's own columns, which does not make it true."""
    if lat is None or lon is None or written is None:
        return False
    return max(abs(lat - written[0]), abs(lon - written[1])) < 1e-6


def _differs(point: LatLon, written: LatLon) -> bool:
    """Rounding is no move: a spreadsheet saves as few decimals as it shows."""
    decimals = next((count for count in range(5) if all(round(value, count) == value for value in point)), 5)
    tolerance = max(_SAME_POINT_DEGREES, 0.5 * 10**-decimals + 1e-6)
    return any(abs(now - then) > tolerance for now, then in zip(point, written, strict=True))
