"""The ways of writing a position, and what each is read into."""

from typing import NamedTuple

# What the numbers in a stretch of text look like. Only the forms that fit are searched for.
LETTERED, LABELLED, PAIRED, METRES, SQUARE = (1 << bit for bit in range(5))
ANY_FORM = LETTERED | LABELLED | PAIRED | METRES | SQUARE

_BEST_PRECISION_KM = 0.03  # a hand-held receiver's, however many digits it shows


class Position(NamedTuple):
    lat: float
    lon: float
    precision_km: float  # how far off it may be, from its last digits alone
    is_sure: bool = True  # if not, the words may mean something else, such as a serial number or another hemisphere


def position(lat: float, lon: float, precision_km: float, is_sure: bool = True) -> list[Position]:
    """A list of one, or of none if there is no such point. 0, 0 is a placeholder."""
    if abs(lat) <= 90 and abs(lon) <= 180 and (lat or lon):
        return [Position(lat, lon, max(precision_km, _BEST_PRECISION_KM), is_sure)]
    return []
