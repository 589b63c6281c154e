"""Cells as JSON values that PostgreSQL can hold."""

import datetime
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import orjson

from geostore.errors import InputError
from geostore.files.limits import MAX_NESTING_DEPTH, NESTED_TOO_DEEPLY

SURROGATE = re.compile("[\ud800-\udfff]")

_MISSING_WORDS = frozenset(
    ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "-", "--", "–", "—", "?", "."]
    + ["unknown", "missing", "no data", "nd", "n/d", "s/d", "k.a.", "unbekannt", "desconocido", "inconnu"]
)


def is_missing(cell: Any) -> bool:
    return cell.strip().lower() in _MISSING_WORDS if isinstance(cell, str) else cell is None or cell in ([], {})


def is_withholding(cell: Any) -> bool:
    """Of a cell in a column such as informationWithheld."""
    return bool(cell) and not is_missing(cell) and str(cell).strip().lower() not in ("no", "false")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def has_surrogate(text: str) -> bool:
    try:
        return not text.isascii() and not text.encode()
    except UnicodeEncodeError:
        return True


def storable(text: str) -> str:
    """The text without NUL or lone surrogates."""
    text = text.replace("\0", "")
    return SURROGATE.sub("\ufffd", text) if has_surrogate(text) else text


def json_value(value: Any, depth: int = 0) -> Any:
    """Any reader's cell as a JSON value. Numbers too long for 64 bits become text, and so keep their digits."""
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, dict | list | tuple):
        if depth >= MAX_NESTING_DEPTH:
            raise InputError(NESTED_TOO_DEEPLY)
        if isinstance(value, dict):
            return {storable(str(key)): json_value(item, depth + 1) for key, item in value.items()}
        return [json_value(item, depth + 1) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, Decimal):
        if value.is_finite() and Decimal(repr(float(value))) != value:
            return str(value)
        return json_value(int(value) if value.as_tuple().exponent == 0 else float(value))
    if isinstance(value, bytes | memoryview):
        return value.hex()
    if hasattr(value, "tolist"):
        return json_value(value.tolist(), depth)
    return storable(str(value))


def as_text(cell: Any) -> str:
    if cell is None or isinstance(cell, str):
        return cell or ""
    return orjson.dumps(cell).decode()


def as_labels(cells: Sequence[Any]) -> list[str | None]:
    """Cells as ids or codes: 7, 7.0 and " 7" are the same."""
    return [
        (cell.strip() if type(cell) is str else as_text(int(cell) if _is_whole(cell) else cell)) or None
        for cell in cells
    ]


def _is_whole(cell: Any) -> bool:
    return type(cell) is float and cell.is_integer() and abs(cell) < 2**63
