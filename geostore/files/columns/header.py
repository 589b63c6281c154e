"""Finds the table in a grid of cells, among titles, notes, empty rows and totals."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from geostore.errors import InputError
from geostore.files.columns.synonyms import ID, ID_WORDS, PLACE, POSITION, TEXT, TITLE, known_count, rank
from geostore.files.table import Batch, Table, distinct_names
from geostore.files.values import is_blank

SAMPLE_ROWS = 200
_HEADER_WITHIN_ROWS = 60
_NUMBER = re.compile(r"\s*[-+−]?\d[\d.,]*\s*")
_FRACTION = re.compile(r"\s*[-+−]?\d+[.,]\d{2,}\s*")
_TOTAL = re.compile(r"\s*((grand )?totals?|sum|summe|gesamt|suma|soma|totaux)\s*:?\s*", re.IGNORECASE)


def _filled(row: Sequence[Any]) -> list[Any]:
    return [cell for cell in row if not is_blank(cell)]


def _is_number(cell: Any) -> bool:
    return bool(_NUMBER.fullmatch(str(cell)))


def header_index(rows: Sequence[Sequence[Any]]) -> int:
    """The first row that is about as wide as the table, unless one below it has better names."""
    filled = [_filled(row) for row in rows]
    widths = sorted(len(cells) for cells in filled if cells)
    usual_width = widths[len(widths) * 3 // 4]
    first = next(index for index, cells in enumerate(filled) if len(cells) > usual_width / 2 or known_count(cells) > 1)
    best = first
    for index in range(first + 1, min(len(rows), first + _HEADER_WITHIN_ROWS)):
        cells, known_so_far = filled[index], known_count(filled[best])
        follows_a_gap = not filled[index - 1] and index <= first + 5
        enough_names = known_count(cells) > (known_so_far if follows_a_gap else max(known_so_far, 1))
        if enough_names and len(cells) >= len(filled[best]) and not any(map(_is_number, cells)):
            best = index
    return best


def grid_table(grid: Callable[[], Iterator[Batch]], detail: str, blank: str | None) -> Table:
    """The table in a grid whose rows may have any length. Short rows are filled with `blank`."""
    sample = list(islice(chain.from_iterable(batch.rows for batch in grid()), SAMPLE_ROWS))
    if not any(map(_filled, sample)):
        raise InputError("it is empty")
    start = header_index(sample)
    header = list(sample[start])
    if _is_data(header) or _is_first_of_a_list(header, sample[start + 1 :]):
        header, start = [blank] * len(header), start - 1
    elif _has_row_names(header, sample[start + 1 :]):
        header.insert(0, blank)
    while header and not any(_filled(row[len(header) - 1 : len(header)]) for row in sample[max(start, 0) :]):
        header.pop()

    def batches() -> Iterator[Batch]:
        to_skip = start + 1
        for lines, rows, problems in grid():
            if to_skip:
                problems = {index - to_skip: problem for index, problem in problems.items() if index >= to_skip}
                lines, rows, to_skip = lines[to_skip:], rows[to_skip:], max(0, to_skip - len(rows))
            batch = _rectangular(Batch(lines, rows, problems), len(header), blank)
            if batch.rows:
                if _is_totals_row(batch.rows[-1]):
                    batch.problems[len(batch.rows) - 1] = "it is a row of totals"
                yield batch

    return Table(distinct_names(header), batches, detail=detail)


def _is_data(row: Sequence[Any]) -> bool:
    """Whether the file has no header at all."""
    sentences = [cell for cell in row if len(str(cell).split()) >= 5]
    has_only_numbers_beside = all(cell in sentences or _is_number(cell) for cell in _filled(row))
    has_fraction = any(_FRACTION.fullmatch(str(cell)) for cell in row)
    is_question = any(str(cell).rstrip().endswith(("?", ":")) for cell in sentences)
    return not known_count(row) and (has_fraction or bool(sentences and has_only_numbers_beside and not is_question))


def _is_first_of_a_list(row: Sequence[Any], below: Sequence[Sequence[Any]]) -> bool:
    """In a single column, what is taken for a header would be lost, so it must look like one."""
    if len(row) > 1 or any(len(_filled(other)) > 1 for other in below):
        return False
    name, texts = str(row[0]), [str(cell) for other in below for cell in _filled(other)]
    is_known = len(name.split()) < 3 and rank(name, ID + TITLE + TEXT + PLACE + POSITION) is not None
    return not (is_known or (len(name.split()) == 1 and sum(" " in text for text in texts) > len(texts) / 2))


def _has_row_names(header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> bool:
    """R numbers its rows in a first column that the header leaves out."""
    is_numbered = all(len(row) == len(header) + 1 and row[0] == str(number) for number, row in enumerate(rows, 1))
    return is_numbered and any(row[-1] for row in rows) and rank(str(header[0]), ID + ID_WORDS) is None


def _rectangular(batch: Batch, width: int, blank: str | None) -> Batch:
    if all(len(row) == width and row[0] and row[0] != " " for row in batch.rows) and width > 1:
        return batch
    lines: list[int] = []
    rows: list[Sequence[Any]] = []
    problems = {}
    for index, (line, row) in enumerate(zip(batch.lines, batch.rows, strict=True)):
        if all(map(is_blank, row)):
            continue
        if index in batch.problems:
            problems[len(rows)] = batch.problems[index]
        elif len(row) > width and _filled(row[width:]):
            problems[len(rows)] = f"it has {len(row)} cells and the header has {width}: is a separator not in quotes?"
        if len(row) > width:
            spilt = _filled(row[width:])
            row = [*row[: width - 1], ",".join(map(str, [row[width - 1], *spilt]))] if spilt else row[:width]
        lines.append(line)
        rows.append(row if len(row) == width else [*row, *[blank] * (width - len(row))])
    return Batch(lines, rows, problems)


def _is_totals_row(row: Sequence[Any]) -> bool:
    labels = [cell for cell in _filled(row) if not _is_number(cell)]
    return len(labels) == 1 and bool(_TOTAL.fullmatch(str(labels[0])))
