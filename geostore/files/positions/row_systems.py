"""Reads positions whose datum or UTM zone is stated row by row, or that only some other columns hold."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from geostore.errors import InputError
from geostore.files.columns.fields import Field
from geostore.files.positions.datums import is_wgs_84, system_named
from geostore.files.positions.geometry import Projection
from geostore.files.positions.near_towns import Points, nearer_towns
from geostore.files.positions.parsing import PositionReader, Positions, Rows
from geostore.files.table import listing
from geostore.files.values import as_labels
from geostore.mentions.coordinates.grids import ZONE, utm_codes

_ZONE = re.compile(rf"(?:UTM|zon[ea]|[ _])*(?P<minus>-)?{ZONE}", re.IGNORECASE)
_FIRST_SOUTHERN_CODE = 32_700
_MOST_DEGREES = 360


@dataclass
class RowSystemReader(PositionReader):
    """Its positions are in degrees on WGS 84 from the start, so it has no `projection`."""

    datum: Field | None = None
    zone: Field | None = None
    hemisphere: Field | None = None
    usual_band: str = ""  # for a zone that is a bare number
    usual_datum: str | None = None
    others: Sequence[PositionReader] = ()  # tried in turn for a row that has no position

    @property
    def description(self) -> str:
        return super().description + (f" in the zones of {self.zone.name}" if self.zone else "")

    def as_written(self, rows: Rows) -> Positions:
        positions = super().as_written(rows)
        if self.datum or self.zone:
            self._convert(rows, positions)
        lats, lons, problems = positions
        for other in self.others:
            empty = [i for i in range(len(rows)) if not lats[i] and not lons[i] and i not in problems]
            found = other.read([rows[index] for index in empty])
            for index, lat, lon in zip(empty, found.lats, found.lons, strict=True):
                lats[index], lons[index] = lat, lon
        return positions

    def in_own_datum(self, row: Sequence[Any]) -> tuple[float, float] | None:
        [lat], [lon], _ = super().as_written([row])
        return None if lat is None or lon is None else (lat, lon)

    def remarks(self, sample: Rows) -> list[str]:
        remarks = super().remarks(sample)
        remarks += [f"zone: {self.zone.name}"] if self.zone else []
        remarks += [f"where that is empty: {other.description}" for other in self.others]
        if self.datum and (
            labels := {label for label in as_labels(self.datum.filled) if label and not is_wgs_84(label)}
        ):
            remarks.append(f"datum: {self.datum.name}")
            if unknown := sorted(label for label in labels if not system_named(label)):
                remarks.append(f"not known as a datum, and read as WGS 84: {listing(unknown, 5)}")
        return remarks

    def settle_hemisphere(self, sample: Rows) -> None:
        """Where zones are bare numbers, the hemisphere is the one in which the points lie near towns."""
        bare = [row for row, zone in zip(sample, self._zones(sample), strict=True) if zone and zone.isdigit()]
        points: dict[str, Points] = {}
        for band in ("north", "south") if bare and not self.usual_band else ():
            lats, lons, _ = replace(self, usual_band=band).read(bare)
            points[band] = [(lat, lon) for lat, lon in zip(lats, lons, strict=True) if lat and lon]
        if any(points.values()):
            self.usual_band = nearer_towns(points) or ""
            if not self.usual_band:
                raise InputError(
                    f"{self.description} may be north or south of the equator: write zones as in 13N, or name any "
                    "zone of the right hemisphere, as in --crs EPSG:32613 (north) or --crs EPSG:32713 (south)"
                )

    def _zones(self, rows: Rows) -> list[str | None]:
        zones = _labels(self.zone, rows)
        sides = (
            {"n": "north", "s": "south"}.get((side or " ")[0].lower(), "") for side in _labels(self.hemisphere, rows)
        )
        return [zone + side if zone and zone.isdigit() else zone for zone, side in zip(zones, sides, strict=True)]

    def _convert(self, rows: Rows, positions: Positions) -> None:
        lats, lons, problems = positions
        groups: dict[tuple[str | None, int | None], list[int]] = defaultdict(list)
        for index, (y, x, datum, zone) in enumerate(
            zip(lats, lons, _labels(self.datum, rows), self._zones(rows), strict=True)
        ):
            if y is None or x is None or not (x or y):
                continue
            datum, is_in_degrees = datum or self.usual_datum, max(abs(x), abs(y)) <= _MOST_DEGREES
            if is_in_degrees or not self.zone:
                groups[datum, None if is_in_degrees else 0].append(index)
            elif code := self._utm_code(zone or "", y):
                groups[datum, code].append(index)
            else:
                problems.setdefault(index, f"{self.zone.name} {zone or ''!r} is no UTM zone: write it as in 13N")
                lats[index] = lons[index] = None
        for (datum, code), indexes in groups.items():
            if projection := datum_projection(datum, code):
                self.project(projection, positions, indexes)

    def _utm_code(self, zone: str, northing: float) -> int | None:
        if not (match := _ZONE.fullmatch(zone)):
            return None
        band = "south" if match["minus"] else match["band"] or self.usual_band
        codes = utm_codes(int(match["zone"]), band, northing)
        return codes[0] if len(codes) == 1 else None


def _labels(field: Field | None, rows: Rows) -> list[str | None]:
    return as_labels(field.cells(rows)) if field else [None] * len(rows)


@lru_cache(maxsize=1_024)
def datum_projection(datum: str | None, utm_code: int | None = None) -> Projection | None:
    """`utm_code` is None for degrees, and 0 for metres in the system that the datum's cell itself names."""
    system: Any = system_named(datum)
    if not utm_code:
        if system is None or (utm_code == 0 and not system.is_projected):
            return None
        return Projection((system.geodetic_crs if utm_code is None else system).to_wkt())
    if system is None:
        return Projection(f"EPSG:{utm_code}")
    from pyproj.crs import ProjectedCRS
    from pyproj.crs.coordinate_operation import UTMConversion

    conversion = UTMConversion(str(utm_code % 100), "S" if utm_code > _FIRST_SOUTHERN_CODE else "N")
    return Projection(ProjectedCRS(conversion, conversion.name, geodetic_crs=system.geodetic_crs).to_wkt())
