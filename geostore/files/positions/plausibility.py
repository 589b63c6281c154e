"""Refuses positions that are wrong as a whole: unreadable, projected or swapped."""

from shlex import quote
from statistics import median

from geostore.errors import InputError
from geostore.files.positions.near_towns import Points, look_swapped
from geostore.files.positions.parsing import PositionReader, Positions

_JUDGED_POSITIONS = 1_000
_UTM_EASTINGS = (100_000, 900_000)


class PositionCheck:
    """Sees the positions batch by batch, since a sorted file may show its fault late."""

    def __init__(self, reader: PositionReader, is_confirmed: bool) -> None:
        self._reader = reader
        self._is_confirmed = is_confirmed  # the user named the columns or their order
        self._is_judged = False
        self._position_count = 0
        self._fit_only_swapped = 0
        self._fits_only_as_is = False

    def see(self, written: Positions) -> None:
        if self._is_judged and (self._fits_only_as_is or self._reader.projection):
            return
        points = [
            (lat, lon)
            for lat, lon in zip(written.lats, written.lons, strict=True)
            if lat is not None and lon is not None and (lat or lon)
        ]
        if not self._is_judged:
            self._check_readable(written, len(points))
        if not points:
            return
        if not self._reader.projection:
            self._check_ranges(points)
        if not self._is_judged:
            self._is_judged = True
            if self._reader.projection:
                self._check_area(points[:_JUDGED_POSITIONS])
            else:
                self._check_degrees(points[:_JUDGED_POSITIONS])

    def _check_readable(self, written: Positions, readable_count: int) -> None:
        reasons = list(written.problems.values())
        if reasons and all("swapped" in reason for reason in reasons) and len(reasons) == readable_count:
            raise self._swapped("the hemisphere letters belong to the other axis")
        if len(reasons) > (4 * readable_count if readable_count else 1):
            raise InputError(
                f"{reasons[0]}, like most of that column: write degrees as in 48.8584 or 48°51'30\"N, "
                "name other columns with --lat and --lon, or pass --position none"
            )

    def _check_ranges(self, points: Points) -> None:
        self._position_count += len(points)
        self._fit_only_swapped += sum(90 < abs(lat) <= 180 and abs(lon) <= 90 for lat, lon in points)
        self._fits_only_as_is |= any(90 < abs(lon) <= 180 and abs(lat) <= 90 for lat, lon in points)
        count, share = self._fit_only_swapped, self._fit_only_swapped / self._position_count
        is_most = count >= 2 and share > 0.5
        if is_most or (not self._fits_only_as_is and not self._is_confirmed and count >= 4 and share >= 0.05):
            raise self._swapped(f"{count} latitudes are past 90")

    def _check_degrees(self, points: Points) -> None:
        too_large = [(y, x) for y, x in points if max(abs(y), abs(x)) > 1_000]
        if len(too_large) > len(points) / 2:
            raise self._projected(too_large)
        if not self._is_confirmed and not self._fits_only_as_is and look_swapped(points):
            cause = "the points lie far from any town, and near towns the other way round"
            raise InputError(f"{self._swapped(cause)}, or {self._flags(swapped=False)} if they are right")

    def _check_area(self, points: Points) -> None:
        projection = self._reader.projection
        assert projection
        y, x = zip(*points, strict=True)
        if projection.is_projected and max(map(abs, x + y)) <= 180:
            raise InputError(f"{self._reader.description}: these are degrees, not {projection.name}: try --crs 4326")
        if projection.to_degrees(x, y).count(None) <= len(points) / 2:
            return
        cause = f"the points lie far outside the area of {projection.name}"
        if projection.to_degrees(y, x).count(None) <= len(points) / 2:
            raise self._swapped(cause)
        raise InputError(f"{self._reader.description}: {cause}: name the right one with --crs")

    def _flags(self, swapped: bool) -> str:
        reader = self._reader
        if len(reader.fields) == 2:
            lat, lon = reversed(reader.fields) if swapped else reader.fields
            return f"--lat {quote(lat.name)} --lon {quote(lon.name)}"
        return "--axes lon,lat" if reader.is_lon_first != swapped else "--axes lat,lon"

    def _swapped(self, cause: str) -> InputError:
        subject = (
            self._reader.description if len(self._reader.fields) == 2 else f"the axes of {self._reader.description}"
        )
        return InputError(f"{subject} look swapped ({cause}): pass {self._flags(swapped=True)}")

    def _projected(self, points: Points) -> InputError:
        y, x = (median(axis) for axis in zip(*points, strict=True))
        least, most = _UTM_EASTINGS
        is_swapped = least < y < most and 1_000_000 < x < 10_000_000
        fields = self._reader.fields
        flags = f"{self._flags(is_swapped)} " if is_swapped or len(fields) == 2 else ""
        is_named_latitude = "lat" in fields[0].name.lower()
        return InputError(
            f"the numbers in {self._reader.description}, such as {points[0][0]:.10g} and {points[0][1]:.10g}, "
            f"{'have lost their decimal point, or ' * is_named_latitude}are projected and no CRS is stated"
            f"{', and they look swapped' * is_swapped}: "
            f"pass {flags}--crs EPSG:CODE, with the code of the data's coordinate system"
        )
