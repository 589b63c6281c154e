"""The `geo_` columns: how they are written, and what they mean when a file comes back."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from geostore.files.columns.fields import Field
from geostore.files.positions.parsing import PositionReader, Positions, Rows
from geostore.files.round_trip.copies import LatLon, is_copy
from geostore.files.rows import OutputRow, Shown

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
    "geo_county": str,
    "geo_confidence": float,
}

_SHAPEFILE_NAME_LENGTH = 10
_WITHOUT_OWN_POSITION = ("predicted", "unlocated")
_CHECK = re.compile(r"p([\da-f]{7})([\da-f]{8})")


def geo_cells(rows: Sequence[OutputRow]) -> list[Sequence[Any]]:
    """The cells of each of `GEO_COLUMNS`."""
    column = dict(zip(OutputRow._fields, map(list, zip(*rows, strict=True)), strict=True))
    lats, lons = column["lat"], column["lon"]
    checks: list[str | None] = [None] * len(rows)
    for index, source in enumerate(column["source"]):
        if lats[index] is not None:
            if source == "predicted":
                lats[index], lons[index] = round(lats[index] * 1e6) / 1e6, round(lons[index] * 1e6) / 1e6
            checks[index] = check_code(lats[index], lons[index])
    for name in ("radius_km", "confidence"):
        column[name] = [number and round(number * 1e3) / 1e3 for number in column[name]]
    column["check"] = checks
    return [column[name.removeprefix("geo_")] for name in GEO_COLUMNS]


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
    """Tells what a person did to an output. Each edit of a point is a correction, or is named with its line."""

    def __init__(self, found: dict[str, Field], geometry: PositionReader | None) -> None:
        self._found = found
        self._geometry = geometry
        has_both = "geo_lat" in found and "geo_lon" in found
        self._columns = PositionReader([found["geo_lat"], found["geo_lon"]]) if has_both else None
        self.remark = "an earlier output, whose predictions teach nothing unless they were moved"
        if "geo_check" not in found:
            self.remark += "; without its column geo_check, what was typed over geo_lat and geo_lon cannot be seen"

    def apply(self, rows: Rows, own: Positions) -> tuple[set[int], list[Shown]]:
        """Put corrections and given geometries into `own`. Returns the indexes of moved rows, and what each showed."""
        moved, shown = set(), []
        sources, checks = (self._cells(name, rows) for name in ("geo_source", "geo_check"))
        shapes, typed = _read(self._geometry, rows), _read(self._columns, rows)
        for index, (source, check) in enumerate(zip(sources, checks, strict=True)):
            row = _Returned(source, checked_point(check), _at(shapes, index), _at(typed, index), _at(own, index))
            problem = typed.problems.get(index) or shapes.problems.get(index)
            edit = _Edit(problem=f"its point was edited, and cannot be used: {problem}") if problem else _edit_of(row)
            if edit.problem:
                own.problems[index] = edit.problem
            elif edit.position:
                own.problems.pop(index, None)
            own.lats[index], own.lons[index] = edit.position or (None, None)
            if edit.is_move:
                moved.add(index)
            is_own = source not in _WITHOUT_OWN_POSITION
            shown.append(Shown(row.written, row.own if is_own else None, edit.pasted, edit.doubt, source == "rejected"))
        return moved, shown

    def _cells(self, name: str, rows: Rows) -> list[Any]:
        return self._found[name].cells(rows) if name in self._found else [None] * len(rows)


class _Returned(NamedTuple):
    """The points in a row of an output."""

    source: Any
    checked: LatLon | None  # what geo_check says was written
    shape: LatLon | None
    typed: LatLon | None  # in geo_lat and geo_lon
    own: LatLon | None  # in the row's own cells

    @property
    def written(self) -> LatLon | None:
        if self.source in ("unlocated", "rejected"):
            return None
        # With no geo_check, a geometry that geo_lat and geo_lon round is the more exact of the two.
        return self.checked or (self.shape if is_copy(self.typed, self.shape, 0) else self.typed or self.shape)


class _Edit(NamedTuple):
    position: LatLon | None = None  # the row's, as the rest of geostore is to see it
    is_move: bool = False
    pasted: LatLon | None = None
    doubt: str | None = None
    problem: str | None = None


def _edit_of(row: _Returned) -> _Edit:
    written = row.written
    # A spreadsheet saves as few decimals as it shows, so rounding is no move.
    changed = [point for point in (row.shape, row.typed) if point and not is_copy(point, written, 2)]
    moves = [point for point in changed if not is_copy(point, written, 0)]
    if len(moves) == 2 and not is_copy(row.typed, row.shape, 0):
        return _Edit(problem="its geometry and its geo_lat and geo_lon were moved to different places: keep one")
    was_empty = row.source in _WITHOUT_OWN_POSITION
    filled_in = row.own if was_empty and not is_copy(row.own, written, 0) else None
    if move := next(iter(moves), filled_in):
        if written and _looks_swapped(move, written):
            return _Edit(problem=f"{_shown(move)} looks swapped: the point was at {_shown(written)}, latitude first")
        is_ignored = filled_in and not is_copy(filled_in, move, 0)
        return _Edit(
            move, True, doubt="its own position is passed over, as its point was moved" if is_ignored else None
        )

    rounded = [*changed, *([row.own] if was_empty and row.own and not is_copy(row.own, written) else [])]
    doubt = None
    if rounded and written:
        doubt = f"{_shown(rounded[0])} may be {_shown(written)} rounded, and is no move: if it is one, use `correct`"
    elif row.checked and written and not (row.shape or row.typed or row.own):
        doubt = "its point was emptied, which changes nothing: `correct --not-locatable` takes a point away"
    if was_empty:
        return _Edit(pasted=row.own, doubt=doubt)
    return _Edit(row.shape if row.source == "given" and row.shape else row.own, doubt=doubt)


def _looks_swapped(point: LatLon, written: LatLon) -> bool:
    """Whether a point is far from where it was, and would be near with its coordinates the other way round."""
    return math.dist(point[::-1], written) < min(2, math.dist(point, written) / 5)


def _shown(point: LatLon) -> str:
    return f"{point[0]:.9g}, {point[1]:.9g}"


def _read(reader: PositionReader | None, rows: Rows) -> Positions:
    return reader.read(rows) if reader else Positions([None] * len(rows), [None] * len(rows), {})


def _at(positions: Positions, index: int) -> LatLon | None:
    lat, lon = positions.lats[index], positions.lons[index]
    return None if lat is None or lon is None else (lat, lon)


def check_code(lat: float, lon: float) -> str:
    return "p%07x%08x" % (round(lat * 1e6) + 90_000_000, round(lon * 1e6) + 180_000_000)  # noqa: UP031 (twice as fast)


def checked_point(check: Any) -> LatLon | None:
    if isinstance(check, str) and (match := _CHECK.fullmatch(check.strip().lower())):
        return (int(match[1], 16) - 90_000_000) / 1e6, (int(match[2], 16) - 180_000_000) / 1e6
    return None
