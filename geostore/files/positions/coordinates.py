"""A cell in, the coordinate or the pair that it holds out. Words and numbers that mean "no data" hold none."""

from typing import Any

from geostore.files.values import is_missing
from geostore.mentions.coordinates.angles import AmbiguousHemisphere, Angle, as_pair, parse_angle, parse_angles
from geostore.mentions.coordinates.reading import sole_position

NO_DATA_NUMBERS = frozenset(
    float(f"{sign}{'9' * whole}.{'9' * decimals}") for sign in "+-" for whole in range(3, 7) for decimals in range(8)
)


def parse_coordinate(cell: Any, letter_o: str | None = "W") -> Angle | None:
    """Degrees, or a projected number. None if there is none, and ValueError if it cannot be read."""
    if is_missing(cell):
        return None
    angle = parse_angle(_text(cell), letter_o)
    return None if angle.value in NO_DATA_NUMBERS else angle


def parse_pair(cell: Any, letter_o: str | None = "W") -> tuple[Angle, Angle] | None:
    """Two coordinates in the order in which they are written. ValueError unless there is one way to read them."""
    if is_missing(cell) or (isinstance(cell, list) and all(map(is_missing, cell))):
        return None
    if isinstance(cell, list) and len(cell) in (2, 3):
        pair = as_pair(_text(cell[0]), _text(cell[1]), letter_o)
    elif isinstance(cell, str):
        # The last line, since open-data portals put an address above the position.
        text = cell.strip().rpartition("\n")[2]
        if all(map(is_missing, text.strip("()[] ").split(","))):
            return None
        pair = _pair_in(text, letter_o)
    else:
        pair = None
    if not pair:
        raise ValueError(cell)
    return None if any(angle.value in NO_DATA_NUMBERS for angle in pair) else pair


def _pair_in(text: str, letter_o: str | None) -> tuple[Angle, Angle] | None:
    try:
        return parse_angles(text, letter_o)
    except AmbiguousHemisphere:
        raise
    except ValueError:
        found = sole_position(text)  # a grid reference, or degrees with labels
        return (Angle(found.lat, "lat"), Angle(found.lon, "lon")) if found else None


def _text(cell: Any) -> str:
    if isinstance(cell, bool) or not isinstance(cell, str | int | float):
        raise ValueError(cell)
    return str(cell)
