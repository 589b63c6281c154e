"""The examples most like a text, from an inverted index."""

from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel, part
from geostore.kernels import first_at_least, offer, threshold_for_best
from geostore.text.vectors import Rows, expect_rows

_POSTINGS_BUDGET = 1200  # read for one text; its commonest terms are skipped to stay within it


class Similar(NamedTuple):
    """For each text, the most similar examples, best first. A similarity of 0 pads."""

    examples: np.ndarray
    similarities: np.ndarray


@part
def _longest_affordable(lengths: np.ndarray, size: int) -> int:
    longest = _POSTINGS_BUDGET
    while longest > 8:
        spent = 0
        for i in range(size):
            spent += lengths[i] * (lengths[i] <= longest)
        if spent <= _POSTINGS_BUDGET:
            break
        longest = longest * 2 // 3
    return longest


@kernel
def most_similar(
    postings: Rows, vectors: Rows, bounds: np.ndarray, example_weights: np.ndarray, within: tuple, keep: int
) -> Similar:
    """Search examples `bounds[text, 0]` to `bounds[text, 1]`. A cosine is scaled by the example's weight.

    `within` has for each text the area that its examples must lie in, or 0 for any, and then the examples' areas.
    """
    text_areas, areas = within
    texts = len(vectors.starts) - 1
    found = Similar(np.zeros((texts, keep), np.int32), np.zeros((texts, keep), np.float32))
    sums, touched = np.zeros(len(example_weights), np.float32), np.empty(len(example_weights) + 1, np.int32)
    scores = np.empty(len(example_weights), np.float32)
    firsts, lengths = np.empty(len(vectors.columns), np.int64), np.empty(len(vectors.columns), np.int64)
    for text in range(texts):
        expect_rows(postings, vectors, text, 64)
        own, size = vectors.starts[text], vectors.starts[text + 1] - vectors.starts[text]
        for i in range(size):
            first, end = postings.starts[vectors.columns[own + i]], postings.starts[vectors.columns[own + i] + 1]
            if bounds[text, 1] - bounds[text, 0] < len(example_weights):
                first = first_at_least(postings.columns, first, end, bounds[text, 0])
                end = first_at_least(postings.columns, first, end, bounds[text, 1])
            firsts[i], lengths[i] = first, end - first
        longest, seen, count = _longest_affordable(lengths, size), 0, 0
        for i in range(size):
            if lengths[i] <= longest:
                weight = vectors.values[own + i]
                for at in range(np.uint64(firsts[i]), np.uint64(firsts[i] + lengths[i])):
                    example = np.uint32(postings.columns[at])
                    touched[np.uint64(seen)] = example
                    seen += sums[example] == 0
                    sums[example] += weight * postings.values[at] + np.float32(1e-20)
        for i in range(seen):
            example = np.uint32(touched[i])
            scores[i], sums[example] = sums[example] * example_weights[example], 0
        for i in range(seen if text_areas[text] else 0):
            area, example = text_areas[text], touched[i]
            scores[i] *= areas[example, 0] == area or areas[example, 1] == area or areas[example, 2] == area
        threshold = threshold_for_best(scores, seen, keep)
        for i in range(seen):
            if scores[i] > threshold:
                count = offer(found.similarities[text], found.examples[text], count, scores[i], touched[i])
    return found
