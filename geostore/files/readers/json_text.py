"""JSON, JSON Lines and GeoJSON. The content tells them apart, since their extensions are often mixed up."""

import codecs
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import ijson
import orjson

from geostore.errors import InputError
from geostore.files.limits import MAX_NESTING_DEPTH, NESTED_TOO_DEEPLY, check_row_size
from geostore.files.names import known_count
from geostore.files.options import ReadOptions
from geostore.files.readers.records import Entries, Record, item_entries, item_record, records_table
from geostore.files.streams import (
    encoding_detail,
    encoding_of,
    first_bytes,
    open_bytes,
    split_lines,
    text_chunks,
    undecodable,
)
from geostore.files.table import Table
from geostore.files.values import has_surrogate

_WHOLE_DOCUMENT_BYTES = 16_000_000  # a larger document is streamed, by a parser that is stricter
_RECORD_SEPARATOR = "\x1e"  # starts each line of a GeoJSON sequence


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    encoding = encoding_of(path, options.encoding)
    detail = encoding_detail(encoding)
    start = first_bytes(path, _WHOLE_DOCUMENT_BYTES)
    text = start.decode(encoding, "surrogateescape" if len(start) < _WHOLE_DOCUMENT_BYTES else "ignore")
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise InputError("it is empty")
    if _is_one_record_a_line(text, is_named_so=".jsonl" in path.name.lower() or ".ndjson" in path.name.lower()):
        return records_table(partial(_line_entries, path, encoding), detail)
    if len(start) == _WHOLE_DOCUMENT_BYTES:
        prefix, crs = _outline(path, encoding)
        return records_table(lambda: item_entries(_streamed_items(path, encoding, prefix)), detail, crs)
    if has_surrogate(text):
        raise InputError(undecodable(encoding))
    try:
        document = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except RecursionError:
        raise InputError(NESTED_TOO_DEEPLY) from None
    items = _items(document)
    return records_table(lambda: item_entries(items), detail, _stated_crs(document))


def _is_one_record_a_line(text: str, is_named_so: bool) -> bool:
    lines = [line.strip() for line in islice(filter(str.strip, split_lines(text[:2_000_000])), 20)]
    if lines[0].startswith("[") or lines[0] == "{":
        return False
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    return is_named_so or (
        len(lines) > 1 and whole > len(lines) / 2 and lines[0].endswith("}") and lines[1][-2:] != "},"
    )


def _line_entries(path: Path, encoding: str) -> Entries:
    lines = chain.from_iterable(map(split_lines, text_chunks(path, encoding)))
    for number, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line)
            if type(record) is dict and _is_plain(record):
                yield number, record, None
                continue
        except orjson.JSONDecodeError:
            pass
        if line := line.strip().lstrip(_RECORD_SEPARATOR):
            yield number, *_careful_record(line, encoding)


def _is_plain(record: Record) -> bool:
    """Whether it needs no cleaning. orjson turns an integer of over 64 bits into a float."""
    for value in record.values():
        kind = type(value)
        if kind is str:
            if "\0" in value:
                return False
        elif kind is dict or kind is list or (value and abs(value) >= 2**63):
            return False
    return True


def _careful_record(line: str, encoding: str) -> tuple[Record, str | None]:
    if has_surrogate(line):
        return {}, undecodable(encoding)
    try:
        return item_record(json.loads(line.removesuffix(","), strict=False))
    except json.JSONDecodeError as error:
        return {}, f"it is not valid JSON at column {error.colno}: {error.msg}"
    except ValueError:
        return {}, "it has a number with too many digits"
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


class _Utf8Stream:
    """What ijson reads from. It also measures the text since the last record, to stop at the limit of a row."""

    def __init__(self, stream: IO[bytes], encoding: str) -> None:
        self._reader = codecs.getreader(encoding)(stream)
        self.characters_in_record = 0

    def read(self, size: int) -> bytes:
        text = self._reader.read(size, size).removeprefix("\ufeff")
        self.characters_in_record += len(text)
        check_row_size(self.characters_in_record)
        return text.encode()


def _outline(path: Path, encoding: str) -> tuple[str, str | None]:
    """Where a large document keeps its records, and the CRS that it states before them."""
    objects: Counter[str] = Counter()
    crs = None
    with open_bytes(path) as stream:
        try:
            for prefix, event, value in islice(ijson.parse(_Utf8Stream(stream, encoding)), 200_000):
                if prefix.count(".") > MAX_NESTING_DEPTH:
                    raise InputError(NESTED_TOO_DEEPLY)
                if prefix == "crs.properties.name":
                    crs = value
                elif event == "start_map" and prefix.split(".").count("item") == 1 and prefix.endswith("item"):
                    objects[prefix] += 1
                    if prefix in ("item", "features.item") or objects[prefix] > 1_000:
                        break
        except ijson.JSONError as error:
            raise _invalid(error) from None
    if not objects:
        raise InputError("a JSON file of this size must hold a list of objects: save it as JSON Lines")
    return objects.most_common(1)[0][0], crs


def _streamed_items(path: Path, encoding: str, prefix: str) -> Iterator[Any]:
    with open_bytes(path) as stream:
        text = _Utf8Stream(stream, encoding)
        try:
            for item in ijson.items(text, prefix, buf_size=1 << 20):
                text.characters_in_record = 0
                yield item
        except ijson.JSONError as error:
            raise _invalid(error) from None


def _invalid(error: Exception) -> InputError:
    return InputError(f"it is not valid JSON: {' '.join(str(error).split())[:160]}")
