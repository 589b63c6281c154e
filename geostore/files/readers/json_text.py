"""JSON, JSON Lines and GeoJSON. The content tells them apart, since their extensions are often mixed up."""

import json
import re
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson

from geostore.errors import InputError
from geostore.files.columns.synonyms import known_count
from geostore.files.limits import MAX_NESTING_DEPTH, NESTED_TOO_DEEPLY
from geostore.files.opening.formats import extension_of
from geostore.files.opening.spool import spooled
from geostore.files.opening.streams import (
    encoding_detail,
    encoding_of,
    open_text,
    split_lines,
    text_chunks,
    undecodable,
)
from geostore.files.options import ReadOptions
from geostore.files.readers.large_json import outline, streamed_items
from geostore.files.readers.records import Entries, Record, item_entries, item_record, records_table
from geostore.files.table import Table
from geostore.files.values import has_surrogate

_WHOLE_DOCUMENT_CHARACTERS = 16_000_000  # a larger document is streamed
_TOO_MANY_DIGITS = "it has a number with thousands of digits: put it in quotes"
_RECORD_SEPARATOR = "\x1e"  # starts each line of a GeoJSON sequence


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    encoding = encoding_of(path, options.encoding)
    detail = encoding_detail(encoding)
    with open_text(path, encoding) as stream:
        start = stream.read(_WHOLE_DOCUMENT_CHARACTERS).removeprefix("\ufeff")
        is_whole = not stream.read(1)
    if not start or start.isspace():
        raise InputError("it is empty")
    if _is_one_record_a_line(start, is_named_so=extension_of(path) in ("jsonl", "ndjson")):
        del start  # it can take 64 MB
        return records_table(partial(_line_entries, path, encoding), detail)
    if has_surrogate(start):
        raise InputError(undecodable(encoding))
    try:
        if is_whole:
            document = json.loads(start, strict=False)
            items: Iterable[Any] = _items(document)
        else:
            offset, document = outline(start)
            items = streamed_items(path, encoding, offset)
        entries = spooled(item_entries(items), cleanup)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise InputError(NESTED_TOO_DEEPLY) from None
    except ValueError as error:
        raise (error if isinstance(error, InputError) else InputError(_TOO_MANY_DIGITS)) from None
    return records_table(entries, detail, _stated_crs(document))


def _is_one_record_a_line(text: str, is_named_so: bool) -> bool:
    lines = [line[0].strip() for line in islice(re.finditer(r"\S[^\r\n]*", text), 20)]
    if lines[0].startswith("[") or lines[0] == "{":
        return False
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    return is_named_so or (whole > max(1, len(lines) / 2) and lines[0].endswith("}"))


def _line_entries(path: Path, encoding: str) -> Entries:
    lines = chain.from_iterable(map(split_lines, text_chunks(path, encoding)))
    for number, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line)
            if type(record) is dict and _is_plain(record, line):
                yield number, record, None
                continue
        except orjson.JSONDecodeError:
            pass
        if line := line.strip().lstrip(_RECORD_SEPARATOR):
            yield number, *_careful_record(line, encoding)


def _is_plain(record: Record, line: str) -> bool:
    """Whether it needs no cleaning. orjson turns an integer of over 64 bits into a float."""
    is_nested = False
    for value in record.values():
        kind = type(value)
        if kind is dict or kind is list:
            is_nested = True
        elif kind is not str and value and abs(value) >= 2**63:
            return False
    return "\\u0000" not in line and not (is_nested and line.count("{") + line.count("[") > MAX_NESTING_DEPTH)


def _careful_record(line: str, encoding: str) -> tuple[Record, str | None]:
    if has_surrogate(line):
        return {}, undecodable(encoding)
    try:
        return item_record(json.loads(line.removesuffix(","), strict=False))
    except json.JSONDecodeError as error:
        return {}, f"it is not valid JSON at column {error.colno}: {error.msg}"
    except ValueError:
        return {}, _TOO_MANY_DIGITS
    except RecursionError:
        return {}, NESTED_TOO_DEEPLY


def _items(document: Any) -> list[Any]:
    """The records of a document, in any of the shapes that programs give a table."""
    if isinstance(document, list):
        is_grid = document and all(isinstance(row, list) for row in document)
        return _zipped(document[0], document[1:]) if is_grid else document
    if not isinstance(document, dict) or document.get("type") == "Feature":
        return [document]
    if isinstance(document.get("features"), list):
        return document["features"]
    match document:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(row, list) for row in rows):
            return _zipped(names, rows)
    values = list(document.values())
    kinds = set(map(type, values))
    is_by_column = known_count(list(document)) > 1
    if is_by_column and kinds == {dict}:
        return [{name: column.get(key) for name, column in document.items()} for key in values[0]]
    if is_by_column and kinds == {list} and len(set(map(len, values))) == 1:
        return _zipped(list(document), zip(*values, strict=True))
    if kinds == {dict} and len(values) > 1 and all(known_count(list(value)) for value in values):
        return [{"id": key} | record for key, record in document.items()]
    lists = _lists_of_records(document, depth=4)
    is_a_record = isinstance(document.get("text"), str)
    return max(lists, key=len) if lists and not is_a_record else [document]


def _zipped(names: list[Any], rows: Iterable[Iterable[Any]]) -> list[Record]:
    return [dict(zip(map(str, names), row, strict=False)) for row in rows]


def _lists_of_records(value: Any, depth: int) -> list[list[Any]]:
    if isinstance(value, list):
        return [value] if value and isinstance(value[0], dict) else []
    if isinstance(value, dict) and depth:
        return [found for item in value.values() for found in _lists_of_records(item, depth - 1)]
    return []


def _stated_crs(document: Any) -> str | None:
    match document:
        case {"crs": {"properties": {"name": str(name)}}}:
            return name
        case {"spatialReference": {"latestWkid": int(code)} | {"wkid": int(code)}}:
            return f"EPSG:{code}" if code < 100_000 else f"ESRI:{code}"
    return None
