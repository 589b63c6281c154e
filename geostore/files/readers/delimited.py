"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from geostore.errors import InputError
from geostore.files.columns.header import SAMPLE_ROWS, grid_table, header_index
from geostore.files.columns.synonyms import known_count
from geostore.files.limits import MAX_ROW_CHARACTERS
from geostore.files.opening.streams import encoding_detail, encoding_of, split_lines, text_chunks, undecodable
from geostore.files.options import ReadOptions
from geostore.files.table import Batch, Table
from geostore.files.values import has_surrogate, storable
from geostore.files.writers.formulas import unguarded

_PARSED_ROWS = 20_000  # in a batch, at most
_SEPARATORS = ",\t;|"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas belong to the text

_GEONAMES_ROW = re.compile(r"\d+(\t[^\t]*){3}(\t-?[\d.]+){2}\t[A-Z]?(\t[^\t]*){11}\t\d{4}-\d\d-\d\d\s*$")
_GEONAMES_COLUMNS = (
    *("id", "name", "asciiname", "alternatenames", "latitude", "longitude", "feature_class", "feature_code"),
    *("country_code", "cc2", "admin1_code", "admin2_code", "admin3_code", "admin4_code", "population", "elevation"),
    *("dem", "timezone", "modification_date"),
)

Dialect = dict[str, Any]

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


def read(path: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    encoding = encoding_of(path, options.encoding)
    if _GEONAMES_ROW.match(next(text_chunks(path, encoding), "").partition("\n")[0]):
        rows = partial(grid, path, encoding, {"delimiter": "\t", "quoting": csv.QUOTE_NONE})
        header = Batch([0], [_GEONAMES_COLUMNS], {})
        return grid_table(lambda: chain([header], rows()), "a GeoNames dump", blank="")
    dialect = likeliest_dialect(path, encoding)
    table = grid_table(partial(grid, path, encoding, dialect), encoding_detail(encoding), blank="")
    if "geo_source" not in table.columns:
        return table
    return table._replace(columns=list(map(unguarded, table.columns)), batches=lambda: map(_unguarded, table.batches()))


def _unguarded(batch: Batch) -> Batch:
    return batch._replace(rows=[list(map(unguarded, row)) if "'" in "".join(row) else row for row in batch.rows])


def likeliest_dialect(path: Path, encoding: str) -> Dialect:
    """The separator that gives the best header. `csv.Sniffer` is misled by decimal commas, prose and titles."""
    lines = split_lines(next(text_chunks(path, encoding), ""))
    stated = re.match(r'"?sep=(.)"?\s*$', lines[0]) if lines else None
    separator = stated[1] if stated else max(_NO_SEPARATOR + _SEPARATORS, key=partial(_fit, lines))
    is_padded = any(
        separator in line
        and line.count(separator) == line.count(separator + " ")
        and known_count(line.split(separator))
        for line in lines[:10]
    )
    return {"delimiter": separator, "skipinitialspace": is_padded}


def _fit(lines: list[str], separator: str) -> tuple[int, float, int]:
    rows = list(islice(csv.reader(lines, delimiter=separator), SAMPLE_ROWS))
    if not any(cell.strip() for row in rows for cell in row):
        return 0, 0, 0
    header, *body = rows[header_index(rows) :]
    widths = Counter(len(row) for row in [header, *body] if row)
    share_alike = widths[len(header)] / widths.total()
    if len(header) == 1:  # any text is one column, so that proves little
        return known_count(header), 0.6, int(separator == ",") if not _has_bare(lines, ",") else 0
    return known_count(header), round(share_alike, 1), len(header)


def _has_bare(lines: list[str], separator: str) -> bool:
    return any(len(row) > 1 for row in islice(csv.reader(lines, delimiter=separator), SAMPLE_ROWS))


def grid(path: Path, encoding: str, dialect: Dialect) -> Iterator[Batch]:
    """Every row, the header too, whatever its length."""
    line_number = 1
    waiting: list[str] = []  # the text of a row whose quote is still open, in pieces
    is_damaged = False
    for chunk in chain(text_chunks(path, encoding), [""]):
        is_damaged = is_damaged or has_surrogate(chunk)
        waiting.append(chunk)
        if chunk and len(waiting) > 1:
            characters = sum(map(len, waiting))
            if not any('"' in piece for piece in waiting[1:]):
                _check_open_quote(characters, line_number)
                continue
            if characters < 2 * len(waiting[0]):  # parsing the row again for each chunk would be quadratic
                continue
        for batch, next_line, unfinished in _parse("".join(waiting), line_number, dialect, more_follows=bool(chunk)):
            line_number, waiting = next_line, [unfinished] if unfinished else []
            yield _with_damage_named(batch, encoding) if is_damaged else batch


def _with_damage_named(batch: Batch, encoding: str) -> Batch:
    problems = {index: undecodable(encoding) for index, row in enumerate(batch.rows) if has_surrogate("".join(row))}
    return Batch(batch.lines, [list(map(storable, row)) for row in batch.rows], problems)


def _check_open_quote(characters: int, line_number: int) -> None:
    if characters > MAX_ROW_CHARACTERS:
        raise InputError(
            f"line {line_number} opens a quote that is not closed within the limit of {MAX_ROW_CHARACTERS:,} "
            "characters for a row: close or remove it"
        )


def _parse(text: str, line_number: int, dialect: Dialect, more_follows: bool) -> Iterator[tuple[Batch, int, str]]:
    """Batches of the whole rows in `text`. A stray quote never swallows the rows after it.

    Each comes with the number of the next line, and the last with the text of a row that is left unfinished.
    """
    stream = io.StringIO(text, newline="")
    rows: list[list[str]] = []
    numbers: list[int] = []
    while (start := stream.tell()) < len(text):
        reader, first_line = csv.reader(stream, strict=True, **dialect), line_number
        try:
            for row in islice(reader, _PARSED_ROWS - len(rows)):
                next_line = first_line + reader.line_num
                if next_line > line_number + 1 and dialect["delimiter"] == "\t" and _are_whole_rows(row):
                    raise csv.Error
                rows.append(row)
                numbers.append(line_number)
                line_number = next_line
        except csv.Error:
            reached = stream.tell()
            stream.seek(start)
            deque(islice(stream, line_number - first_line), maxlen=0)  # back to the start of the broken row
            _check_open_quote(reached - stream.tell(), line_number)
            if reached == len(text) and more_follows:
                break
            rows.append(_with_stray_quotes(stream.readline(), dialect))
            numbers.append(line_number)
            line_number += 1
        if len(rows) == _PARSED_ROWS:
            yield Batch(numbers, rows, {}), line_number, ""
            rows, numbers = [], []
    yield Batch(numbers, rows, {}), line_number, stream.read()


def _are_whole_rows(row: list[str]) -> bool:
    """Tab-separated files often have no quoting, so that two stray quotes would join all the lines between them."""
    tabs = {line.count("\t") for line in split_lines("\t".join(row))}
    return len(tabs) == 1 and (count := tabs.pop()) > 1 and any(cell.count("\t") >= count for cell in row)


def _with_stray_quotes(line: str, dialect: Dialect) -> list[str]:
    """One line whose quotes break the rules: they are escaped by backslashes, or are simply part of the text."""
    if '\\"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], escapechar="\\", strict=True, **dialect))
    literal = next(csv.reader([line], quoting=csv.QUOTE_NONE, **dialect))
    lenient = next(csv.reader([line], **dialect))
    if line.count('"') % 2 == 0 and len(lenient) < len(literal):
        return lenient
    return [cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell for cell in literal]
