"""The name of a datum, as collections write it, to its coordinate system."""

import re
from functools import cache, lru_cache
from typing import Any

from geostore.files.columns.synonyms import squeezed
from geostore.files.values import is_missing

_WGS_84 = re.compile(r".*wgs(19)?84.*|(epsg)?4326|wgs|worldgeodeticsystem(of)?1984")
_UNSTATED = re.compile(r"not.*|no(ne)?|unk.*|desconocid.*|.*unknown.*")
_ALIASES = {"european1950": "ed50", "ed1950": "ed50", "osgb1936": "osgb36", "potsdam": "dhdn", "sirgas": "sirgas2000"}


def is_wgs_84(label: str | None) -> bool:
    """Also where no datum is stated."""
    return not label or is_missing(label) or any(each.fullmatch(squeezed(label)) for each in (_WGS_84, _UNSTATED))


@lru_cache(maxsize=1_024)
def system_named(label: str | None) -> Any:
    """A pyproj CRS. None for WGS 84, and for a name that is not known."""
    if not label or is_wgs_84(label):
        return None
    import pyproj

    stated = re.search(r"(?i)^\s*(\d{4,5})\s*$|EPSG\D{0,3}(\d{4,5})", label)
    # "NAD27 CONUS", "North American Datum 1927 (NAD27)" and "NAD 1927" all mean NAD27.
    names = [squeezed(piece) for piece in (label, *re.split(r"[()/,]", label), label.split()[0])]
    names += [re.sub(r"(?<=[a-z])19(\d\d)$", r"\1", name) for name in names]
    names = [_ALIASES.get(name, name) for name in names]
    code = (stated and (stated[1] or stated[2])) or _first(names, _by_short_name()) or _first(names, _by_full_name())
    try:
        system = pyproj.CRS.from_epsg(code) if code else None
    except pyproj.exceptions.CRSError:
        return None
    return system if system and (system.is_geographic or system.is_projected) else None


def _first(names: list[str], codes: dict[str, str]) -> str | None:
    return next((codes[key] for name in names if (key := _key(name)) in codes), None)


def _key(name: str) -> str:
    return re.sub(r"datum(of)?", "", name)


@cache
def _by_short_name() -> dict[str, str]:
    from pyproj.database import query_crs_info
    from pyproj.enums import PJType

    return {_key(squeezed(each.name)): each.code for each in query_crs_info("EPSG", PJType.GEOGRAPHIC_2D_CRS)}


@cache
def _by_full_name() -> dict[str, str]:
    from pyproj import CRS

    codes = sorted(_by_short_name().values(), key=int, reverse=True)
    return {_key(squeezed(datum.name)): code for code in codes if (datum := CRS.from_epsg(code).datum)}
