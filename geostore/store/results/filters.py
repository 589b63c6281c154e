"""The one set of filters that browsing, counts, tiles and export share."""

import calendar
import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from geostore.errors import InputError

SOURCES = ("given", "predicted", "unlocated")
MAX_SEARCH_CHARACTERS = 1000


class Filter(NamedTuple):
    """A result passes if it meets every field that is not None."""

    box: tuple[float, float, float, float] | None = None  # west, south, east, north
    near: tuple[float, float, float] | None = None  # latitude, longitude, distance in km
    max_radius_km: float | None = None
    search: str | None = None  # in the title, the whole text and the names of the result's place
    area: str | None = None  # the name of a country or a region
    source: str | None = None  # one of `SOURCES`, or several with commas between them
    since: str | None = None  # a year, a month or a day, as 2024, 2024-03 or 2024-03-15
    until: str | None = None  # likewise, and all of it is included
    date_column: str | None = None  # by default, the column that holds dates

    @property
    def reads_documents(self) -> bool:
        """Such a filter takes time in proportion to the collection."""
        return bool(self.search or self.since or self.until)


def days_of(period: str) -> tuple[date, date]:
    """The first and the last day of a year, a month or a day."""
    with suppress(ValueError):
        if parts := re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", period):
            year, month, day = parts.groups()
            first, last_month = date(int(year), int(month or 1), int(day or 1)), int(month or 12)
            return first, date(first.year, last_month, int(day or calendar.monthrange(first.year, last_month)[1]))
    raise InputError(f"Give a date as a year, a month or a day, such as 2024, 2024-03 or 2024-03-15, not {period!r}.")
