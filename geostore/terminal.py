"""Keeps the control characters in a document from reaching a terminal, which would take them for commands."""

import re

_CONTROL = "\0-\x08\x0b-\x1f\x7f-\x9f"
_IN_LINES = re.compile(f"[{_CONTROL}]")
_IN_A_LINE = re.compile(f"[{_CONTROL}\t\n\u2028\u2029\ud800-\udfff]")


def printable(text: str) -> str:
    """The text as one line, with a space for each control character."""
    return _IN_A_LINE.sub(" ", text)


def printable_lines(text: str) -> str:
    """The same, keeping line ends and tabs."""
    return _IN_LINES.sub(" ", text)


def printable_json(text: str) -> str:
    """JSON with the same value, in which the control characters that JSON allows in a string are escaped too."""
    return _IN_LINES.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
