"""Reads each row's position from the columns that hold it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from geostore.files.columns.fields import Field
from geostore.files.positions.coordinates import NO_DATA_NUMBERS, parse_coordinate, parse_pair
from geostore.files.positions.geometry import Projection, inner_points, is_geometry
from geostore.files.table import listing
from geostore.files.values import as_text, is_missing
from geostore.mentions.coordinates.angles import AmbiguousHemisphere, Angle

Rows = Sequence[Sequence[Any]]

_IN_WORDS = re.compile(r"(?!.*(\d[.,]\d|°|POINT))(?=.*[^\W\d]{4})", re.DOTALL)  # an address, say, among positions


class Positions(NamedTuple):
    """A batch's coordinates. Until they are checked they may be projected, out of range or half there."""

    lats: list[float | None]
    lons: list[float | None]
    problems: dict[int, str]


def _unreadable(field: Field, cell: Any, error: ValueError | None = None) -> str:
    shown = repr(as_text(cell.hex() if isinstance(cell, bytes) else cell)[:40])
    if isinstance(error, AmbiguousHemisphere):
        return f"the O in {field.name} {shown} may be east (Ost) or west (Oeste): write E or W"
    return f"{field.name} {shown} cannot be read as a position"


def _numbers(field: Field, axis: str, letter_o: str | None, rows: Rows, problems: dict[int, str]) -> list[float | None]:
    cells = field.cells(rows)
    try:
        numbers = [None if cell is None or cell == "" else float(cell) for cell in cells]
        # Whatever is no plain number of degrees, such as NaN or a no-data value, takes the slow way.
        is_plain = sum(map(abs, filter(None, numbers))) < float("inf") and NO_DATA_NUMBERS.isdisjoint(numbers)
        if is_plain and bool not in map(type, cells):
            return numbers
    except (ValueError, TypeError):
        pass
    numbers = []
    for index, cell in enumerate(cells):
        angle = None
        try:
            angle = parse_coordinate(cell, letter_o)
        except ValueError as error:
            problems.setdefault(index, _unreadable(field, cell, error))
        if angle and angle.axis not in (None, axis):
            problems[index] = f"{field.name} {cell!r} has the other axis's hemisphere: are the columns swapped?"
        numbers.append(angle.value if angle else None)
    return numbers


def _is_placeholder(lat: float | None, lon: float | None) -> bool:
    """A latitude of 99.99 with none, or one number out of range for both."""
    if lat is None or abs(lat) <= 90:
        return False
    return abs(lat) == abs(lon or 0) or (lon is None and set(f"{abs(lat):g}") <= set("9."))


@dataclass
class PositionReader:
    """Reads two columns (`fields` is latitude, longitude) or one column of pairs or geometries."""

    fields: list[Field]
    axes: str | None = None  # the order in one column. By default, lat,lon in text and lon,lat in lists and geometries
    projection: Projection | None = None
    letter_o: str | None = None  # the hemisphere that O stands for, if the file's language tells

    @property
    def description(self) -> str:
        return " and ".join(field.name for field in self.fields)

    @property
    def is_lon_first(self) -> bool:
        if self.axes:
            return self.axes == "lon,lat"
        return bool(self.projection) or any(isinstance(c, list) or is_geometry(c) for c in self.fields[0].filled[:1])

    def remarks(self, sample: Rows) -> list[str]:
        """What a person should be told once about how the positions are read."""
        cells, (lats, _, problems) = self.fields[0].cells(sample), PositionReader.as_written(self, sample)
        unused = {as_text(cells[index]) for index, lat in enumerate(lats) if lat is None and index not in problems}
        placeholders = sorted(cell for cell in unused if len(self.fields) == 2 and re.search(r"\d\d", cell))
        return [f"{listing(placeholders, 3)} in {self.fields[0].name} means no position"] if placeholders else []

    def read(self, rows: Rows) -> Positions:
        """Degrees on WGS 84. Where there is a problem there is no position."""
        return self.checked(self.as_written(rows))

    def as_written(self, rows: Rows) -> Positions:
        problems: dict[int, str] = {}
        if len(self.fields) == 2:
            lat, lon = self.fields
            lats = _numbers(lat, "lat", self.letter_o, rows, problems)
            lons = _numbers(lon, "lon", self.letter_o, rows, problems)
            if max(map(abs, filter(None, lats)), default=0) > 90:
                for index in [
                    index for index, pair in enumerate(zip(lats, lons, strict=True)) if _is_placeholder(*pair)
                ]:
                    lats[index] = lons[index] = None
            return Positions(lats, lons, problems)
        field = self.fields[0]
        cells = field.cells(rows)
        shapes = [cell if is_geometry(cell) else None for cell in cells]
        points, unreadable = inner_points(shapes)
        if self.axes == "lat,lon":
            points = [point and (point[1], point[0]) for point in points]
        problems = {index: _unreadable(field, cells[index]) for index in unreadable}
        others = [None if shape or is_missing(cell) else cell for cell, shape in zip(cells, shapes, strict=True)]
        for index, cell in enumerate(others):
            try:
                if cell is not None and (pair := parse_pair(cell, self.letter_o)):
                    points[index] = self._as_point(pair, cell)
            except ValueError as error:
                if not _IN_WORDS.match(str(cell)):
                    problems[index] = _unreadable(field, cell, error)
        return Positions([p[1] if p else None for p in points], [p[0] if p else None for p in points], problems)

    def _as_point(self, pair: tuple[Angle, Angle], cell: Any) -> tuple[float, float]:
        first, second = pair
        if first.axis:
            is_lon_first = first.axis == "lon"
        else:
            is_lon_first = self.axes == "lon,lat" if self.axes else isinstance(cell, list) or bool(self.projection)
        return (first.value, second.value) if is_lon_first else (second.value, first.value)

    def checked(self, written: Positions) -> Positions:
        lats, lons, problems = list(written.lats), list(written.lons), dict(written.problems)
        if self.projection:
            self.project(self.projection, Positions(lats, lons, problems), range(len(lats)))
        for index, (lat, lon) in enumerate(zip(lats, lons, strict=True)):
            if lat is None or lon is None:
                if lat is not lon:
                    problems.setdefault(index, f"half a coordinate: no {'latitude' if lat is None else 'longitude'}")
            elif not -90 <= lat <= 90:
                problems.setdefault(index, f"latitude {lat:.10g} is not between -90 and 90")
            elif not -180 <= lon <= 180:
                problems.setdefault(index, f"longitude {lon:.10g} is not between -180 and 180")
            elif lat or lon:
                continue
            lats[index] = lons[index] = None
        for index in problems:
            lats[index] = lons[index] = None
        return Positions(lats, lons, problems)

    @staticmethod
    def project(projection: Projection, positions: Positions, indexes: Sequence[int]) -> None:
        """Turn these of the positions into degrees on WGS 84."""
        lats, lons, problems = positions
        pairs = ((index, lons[index], lats[index]) for index in indexes)
        whole = {index: (x, y) for index, x, y in pairs if x is not None and y is not None and (x or y)}
        points = projection.to_degrees([x for x, _ in whole.values()], [y for _, y in whole.values()])
        for (index, (x, y)), point in zip(whole.items(), points, strict=True):
            if point:
                lons[index], lats[index] = point
            else:
                problems.setdefault(index, f"x {x:.10g}, y {y:.10g} is far outside the area of {projection.name}")
