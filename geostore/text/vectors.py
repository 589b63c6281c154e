"""Sparse rows of numbered terms: capping them, weighing them and turning them over."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.kernels import prefetch, threshold_for_best

COUNT_UNIT = 16  # counts are kept as 16-bit multiples of a sixteenth


class Rows(NamedTuple):
    """Row `i` is `starts[i]` to `starts[i + 1]`. Values are counts in COUNT_UNITs, or float32 weights."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def stack(blocks: Sequence[Rows]) -> Rows:
    if len(blocks) == 1:
        return blocks[0]
    starts = np.cumsum(np.concatenate([[0], *(np.diff(block.starts) for block in blocks)]))
    return Rows(starts, np.concatenate([b.columns for b in blocks]), np.concatenate([b.values for b in blocks]))


def whole_counts(counts: np.ndarray) -> np.ndarray:
    return np.minimum(counts * np.float32(COUNT_UNIT) + np.float32(0.5), 65535).astype(np.uint16)


def damping_table(logarithmic: bool) -> np.ndarray:
    """What each possible count is worth before its term's weight."""
    counts = np.arange(65536, dtype=np.float32) / COUNT_UNIT
    return np.log2(1 + counts) if logarithmic else counts


@part
def expect_rows(by_term: Rows, vectors: Rows, text: int, most: int) -> None:
    """Start loading the first `most` entries of the next text's terms, and where those of the text after it are."""
    texts = len(vectors.starts) - 1
    for j in range(vectors.starts[min(text + 2, texts)], vectors.starts[min(text + 3, texts)]):
        prefetch(by_term.starts, vectors.columns[j])
    for j in range(vectors.starts[text + 1], vectors.starts[min(text + 2, texts)]):
        first, end = by_term.starts[vectors.columns[j]], by_term.starts[vectors.columns[j] + 1]
        for at in range(first, min(end + 15, first + most), 16):
            prefetch(by_term.columns, at), prefetch(by_term.values, at)


@kernel
def keep_best(counts: Rows, damping: np.ndarray, priority: np.ndarray, most: int) -> Rows:
    """Keep each row's `most` terms with the highest damped count times priority. Unknown terms, numbered -1, go."""
    starts, scores = np.zeros(len(counts.starts), np.int64), np.empty(len(counts.columns), np.float32)
    columns, values, size = np.empty(len(scores) + 1, np.int32), np.empty(len(scores) + 1, np.uint16), 0
    for j in range(len(scores)):
        scores[j] = damping[counts.values[j]] * priority[counts.columns[j]] if counts.columns[j] >= 0 else 0
    for row in range(len(starts) - 1):
        first, end, limit = counts.starts[row], counts.starts[row + 1], size + most
        threshold = threshold_for_best(scores[first:end], end - first, most)
        for j in range(first, end):
            columns[size], values[size] = counts.columns[j], counts.values[j]
            size += (scores[j] > threshold) & (size < limit)
        starts[row + 1] = size
    return Rows(starts, columns[:size], values[:size])


@kernel
def weigh(counts: Rows, rows: np.ndarray, damping: np.ndarray, weights: np.ndarray, unit_length: bool) -> Rows:
    """The chosen rows as damped count times term weight."""
    starts = np.zeros(len(rows) + 1, np.int64)
    for i in range(len(rows)):
        starts[i + 1] = starts[i] + counts.starts[rows[i] + 1] - counts.starts[rows[i]]
    columns, values = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for i in range(len(rows)):
        far, near = counts.starts[rows[min(i + 4, len(rows) - 1)]], rows[min(i + 1, len(rows) - 1)]
        prefetch(counts.columns, far), prefetch(counts.columns, far + 16), prefetch(counts.values, far)
        for j in range(counts.starts[near], counts.starts[near + 1]):
            prefetch(weights, counts.columns[j])
        shift, squares = counts.starts[rows[i]] - starts[i], np.float32(1e-20)
        for j in range(starts[i], starts[i + 1]):
            columns[j] = counts.columns[j + shift]
            values[j] = damping[counts.values[j + shift]] * weights[columns[j]]
            squares += values[j] * values[j]
        if unit_length:
            for j in range(starts[i], starts[i + 1]):
                values[j] /= np.sqrt(squares)
    return Rows(starts, columns, values)


@kernel
def transpose(rows: Rows, width: int) -> Rows:
    """Columns become rows, each in rising order."""
    starts = np.zeros(width + 2, np.int64)
    for column in rows.columns:
        starts[column + 2] += 1
    for column in range(width):
        starts[column + 2] += starts[column + 1]
    columns, values = np.empty(len(rows.columns), np.int32), np.empty(len(rows.values), np.float32)
    for row in range(len(rows.starts) - 1):
        for j in range(rows.starts[row], rows.starts[row + 1]):
            at = starts[rows.columns[j] + 1]
            columns[at], values[at], starts[rows.columns[j] + 1] = row, rows.values[j], at + 1
    return Rows(starts[:-1], columns, values)


@kernel
def renumber(columns: np.ndarray, scratch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct columns, and each entry's place among them. `scratch` has a -1 for every column, and keeps it."""
    distinct, places, count = np.empty(len(columns), np.int32), np.empty(len(columns), np.int32), 0
    for j in range(len(columns)):
        if scratch[columns[j]] < 0:
            scratch[columns[j]], distinct[count] = count, columns[j]
            count += 1
        places[j] = scratch[columns[j]]
    for i in range(count):
        scratch[distinct[i]] = -1
    return distinct[:count], places
