"""Checks of a caller's values, before anything is stored."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from geostore.errors import InputError
from geostore.files.limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT_CHARACTERS
from geostore.files.values import storable
from geostore.gazetteer.within import parse_within
from geostore.store.results.filters import MAX_SEARCH_CHARACTERS, SOURCES, Filter, days_of

_MISSING = ("None", "nan", "<NA>")  # as they print, which needs no import of pandas


def text(given: Any) -> str:
    if not isinstance(given, str):
        raise InputError(f"A text must be a string, not {type(given).__name__}.")
    if len(given) > MAX_DOCUMENT_CHARACTERS:
        raise InputError(DOCUMENT_TOO_LONG.capitalize() + ".")
    return storable(given)


def texts(given: Any) -> list[str]:
    if isinstance(given, str):
        raise InputError("Give a list of texts, not one string.")
    return list(map(text, given))


def texts_or_missing(given: Any) -> list[str]:
    """None, NaN and pandas' NA are empty texts."""
    if isinstance(given, str) or hasattr(given, "columns"):
        raise InputError("Give a list of texts: `locate` takes one string, and `geocode_frame` a frame.")
    return [text(each) if isinstance(each, str) or str(each) not in _MISSING else "" for each in given]


def ids(given: Any) -> list[str]:
    return [text(str(id)) for id in ([given] if isinstance(given, str | int) else given)]


def numbers(given: Any, count: int, shape: str) -> list[float]:
    """`shape` says what they are, for the message."""
    with suppress(TypeError, ValueError):
        if not isinstance(given, str) and len(given) == count:
            return list(map(float, given))
    raise InputError(f"Give {shape} as numbers, not {given!r}.")


def confinement(max_radius_km: float | None, within: str | None) -> None:
    if max_radius_km is not None and not numbers([max_radius_km], 1, "kilometres")[0] > 0:
        raise InputError("The largest radius must be a number of kilometres above 0.")
    if within is not None and any(isinstance(condition, str) for condition in parse_within(within)):
        from geostore.gazetteer.confinement import check_within  # names need the gazetteer, and a box does not

        check_within(within)


def export_filter(wanted: Filter) -> Filter:
    """The filter with its values checked, and None for those that are blank."""
    confinement(wanted.max_radius_km, None)
    checked: dict[str, Any] = {}
    if wanted.box:
        west, south, east, north = checked["box"] = tuple(numbers(wanted.box, 4, "a box's west, south, east and north"))
        if not (-90 <= south <= north <= 90 and abs(west) <= 180 and abs(east) <= 180):
            raise InputError("A box is west,south,east,north in degrees, and its south is not above its north.")
    if wanted.near:
        checked["near"] = tuple(numbers(wanted.near, 3, "a latitude, a longitude and kilometres"))
        lat, lon, distance_km = checked["near"]
        if not (abs(lat) <= 90 and abs(lon) <= 180 and 0 <= distance_km < float("inf")):
            raise InputError("A distance filter is latitude,longitude,km, such as 48.85,2.35,50.")
    for field in ("search", "area", "source", "since", "until", "date_column"):
        given = getattr(wanted, field)
        checked[field] = None if given is None else text(str(given)).strip() or None
    wanted = wanted._replace(**checked)
    if len(wanted.search or "") > MAX_SEARCH_CHARACTERS:
        raise InputError(f"A search has at most {MAX_SEARCH_CHARACTERS:,} characters.")
    if wanted.source and not set(wanted.source.split(",")) <= set(SOURCES):
        raise InputError(f"A source is one of {', '.join(SOURCES)}, or several with only commas between them.")
    periods = [days_of(period) for period in (wanted.since, wanted.until) if period]
    if periods and periods[0][0] > periods[-1][1]:
        raise InputError(f"No day is both since {wanted.since} and until {wanted.until}: swap the two.")
    return wanted


def named_filters(filters: Mapping[str, Any]) -> Filter:
    if unknown := [name for name in filters if name not in Filter._fields]:
        raise InputError(f"There is no filter {unknown[0]!r}: choose from {', '.join(Filter._fields)}.")
    return export_filter(Filter(**filters))
