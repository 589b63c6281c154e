"""Streams the records of a JSON document that is too large to load whole.

Each record goes through the `json` module, as in a small document. The streaming parsers refuse NaN, lone surrogates
and long integers, all of which programs write.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from geostore.errors import InputError
from geostore.files.limits import check_row_size
from geostore.files.opening.streams import open_text, undecodable
from geostore.files.values import has_surrogate

_DECODER = json.JSONDecoder(strict=False)
_LIST_OF_OBJECTS = re.compile(r'(?:^|"\s*:)\s*(\[)\s*\{')
_CRS_MEMBER = re.compile(r'"(crs|spatialReference)"\s*:\s*')
_GAP = re.compile(r"[\s,]*")
_READ_CHARACTERS = 1 << 20
_LISTS_TRIED = 100


def outline(start: str) -> tuple[int, dict[str, Any]]:
    """Where the first list that does not end early begins, and the member before it that states a CRS."""
    early = start[: len(start) // 8]
    for match in islice(_LIST_OF_OBJECTS.finditer(start), _LISTS_TRIED):
        try:
            _DECODER.raw_decode(early, match.start(1))
        except json.JSONDecodeError:
            members = {}
            for member in islice(_CRS_MEMBER.finditer(start, 0, match.start()), 1):
                with suppress(json.JSONDecodeError):
                    members[member[1]] = _DECODER.raw_decode(start, member.end())[0]
            return match.end(1), members
    raise InputError("a JSON file of this size must hold a list of objects: save it as JSON Lines")


def streamed_items(path: Path, encoding: str, offset: int) -> Iterator[Any]:
    with open_text(path, encoding) as stream:
        if stream.read(offset).startswith("\ufeff"):
            stream.read(1)
        text, position, count = "", 0, 0
        while True:
            position = _GAP.match(text, position).end()  # type: ignore[union-attr]
            if text.startswith("]", position):
                return
            try:
                item, position = _DECODER.raw_decode(text, position)
            except json.JSONDecodeError as error:
                left = len(text) - position
                is_cut_by_the_buffer = error.msg.startswith("Unterminated") or error.pos > len(text) - 20
                check_row_size(left)
                more = stream.read(max(_READ_CHARACTERS, left)) if is_cut_by_the_buffer else ""
                if not more:
                    raise InputError(f"it is not valid JSON in record {count + 1}: {error.msg}") from None
                if has_surrogate(more):
                    raise InputError(undecodable(encoding)) from None
                text, position = text[position:] + more, 0
            else:
                count += 1
                yield item
