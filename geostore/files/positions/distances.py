"""A column of distances, such as uncertainties, in. Kilometres out."""

import re
from collections.abc import Sequence
from typing import Any

from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field
from geostore.files.positions.parsing import Rows
from geostore.mentions.coordinates.angles import parse_angle

_DISTANCE = re.compile(r"[±~<']*(?P<number>[\d.,']+(?:E[-+]?\d+)?)(?P<unit>km|m|mi|ft)?", re.IGNORECASE)
_KM_PER_UNIT = {"km": 1.0, "m": 0.001, "mi": 1.609344, "ft": 0.0003048}
_METRE_WORDS = {"m", "meters", "metres", "meter", "metros"}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"\s*-?\d+,\d+\s*")


def distances_km(field: Field, rows: Rows, coordinates: Sequence[Field] = ()) -> list[float | None]:
    """Kilometres, unless the cell or the column's name gives another unit.

    1.500 is fifteen hundred if the table's `coordinates` have decimal commas, and otherwise 1,500 is.
    """
    is_in_metres = _METRE_WORDS & set(synonyms.words(field.name)) or synonyms.squeezed(field.name).endswith("inmeters")
    has_commas = any(_DECIMAL_COMMA.fullmatch(str(cell)) for each in coordinates for cell in each.filled[:20])
    return [_distance_km(cell, "m" if is_in_metres else "km", "." if has_commas else ",") for cell in field.cells(rows)]


def _distance_km(cell: Any, usual_unit: str, thousands_mark: str) -> float | None:
    if not (match := _DISTANCE.fullmatch("".join(str(cell).split()))):
        return None
    number, unit = match["number"], (match["unit"] or usual_unit).lower()
    if unit in ("m", "ft") and _THOUSANDS.fullmatch(number):
        number = number.replace(thousands_mark, "")
    try:
        return parse_angle(number).value * _KM_PER_UNIT[unit]
    except ValueError:
        return None
