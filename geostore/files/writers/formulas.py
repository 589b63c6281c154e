"""Keeps a spreadsheet from running a CSV cell as a formula, and undoes that when the file comes back."""

import re
from typing import Any

FIRST_CHARACTERS = frozenset("=+-@\t\r'")

# Signed numbers, pairs of them and angles are left alone.
_HARMLESS = r"""[-+](?:[\d.,;°'" ]|(?<=[,; ])-|(?<=\d)[eE][-+]?\d)*[NSEW]?\Z"""
_FORMULA = re.compile(rf"'*(?:[=@\t\r]|(?!{_HARMLESS})[-+])")


def guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguarded(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and _FORMULA.match(cell, 1) else cell
