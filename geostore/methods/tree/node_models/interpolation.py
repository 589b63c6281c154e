"""Interpolated n-gram language models for the children of one node, as one weight for each n-gram of each child.

    P(c | h) = (n(hc) + s T(h) P(c | h')) / (n(h) + s T(h))

where n counts in the child, T(h) is how many different symbols follow h, s is `smoothing`, and h' is h without its
first symbol. Under the empty context lie the node's own unigrams, and under those a uniform distribution.

log P(c | h) - log P(c | h') is a part for the context h plus a part for the n-gram hc, and either is zero where the
child has not seen it. So a text's log probability, less what all children share, is a sum over its n-grams.

After a context that more than `shared_above` children have seen, all of them use the model of the whole node. That
keeps each distribution whole, and spares the weights that cost most to add up and say least. So does taking a long
context that a child has seen only once as unseen.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geostore.compiling import kernel
from geostore.kernels import first_at_least
from geostore.methods.settings import Settings
from geostore.text.hashing import Numbering
from geostore.text.ngrams import longest_ngrams, symbol_bits, term_keys
from geostore.text.vectors import Rows

_LONG_CONTEXT = 6  # symbols


class Ngrams(NamedTuple):
    """Those of one length, in rising order within each child."""

    starts: np.ndarray  # of each child
    ngrams: np.ndarray
    counts: np.ndarray
    in_node: np.ndarray  # each one's place among the whole node's


class Weights(NamedTuple):
    """The weights of `keys[i]` are the next `sizes[i]`."""

    keys: np.ndarray
    sizes: np.ndarray
    children: np.ndarray
    weights: np.ndarray


def fit_ngrams(settings: Settings, symbols: Rows, rows_of_children: Sequence[np.ndarray]) -> Weights:
    order, bits = settings.ngram_order, symbol_bits(settings.ngram_order)
    owns, wholes = ([longest] for longest in _count_longest(symbols, rows_of_children, order))
    for _ in range(order):
        whole, contexts = _contexts(wholes[0], bits, np.empty(0, np.int32))
        owns.insert(0, _contexts(owns[0], bits, contexts)[0])
        wholes.insert(0, whole)
    return Weights(*map(np.concatenate, zip(*_weights_by_length(settings, owns, wholes), strict=True)))


def _count_longest(symbols: Rows, rows_of_children: Sequence[np.ndarray], order: int) -> tuple[Ngrams, Ngrams]:
    """The n-grams of the children, and those of the whole node."""
    numbering, found = Numbering(np.empty(0, np.uint64)), []
    for rows in rows_of_children:
        ngrams, counts = _runs(np.sort(longest_ngrams(symbols, rows, order)))
        found.append((ngrams, counts, numbering.number(ngrams)))
    starts, distinct = np.cumsum([0, *(len(ngrams) for ngrams, *_ in found)]), numbering.keys
    del numbering
    ngrams, counts, numbers = map(np.concatenate, zip(*found, strict=True))
    del found
    rising, places = np.argsort(distinct), np.empty(len(distinct), np.int32)
    places[rising] = np.arange(len(distinct))
    totals = np.zeros(len(distinct), np.float32)
    np.add.at(totals, numbers, counts)
    whole = Ngrams(np.array([0, len(distinct)]), distinct[rising], totals[rising], places[rising])
    return Ngrams(starts, ngrams, counts, places[numbers]), whole


def _weights_by_length(settings: Settings, owns: list[Ngrams], wholes: list[Ngrams]) -> Iterator[Weights]:
    """Empties both lists as it goes, to free their memory."""
    bits, smoothing, limit = symbol_bits(settings.ngram_order), settings.smoothing, settings.shared_above or np.inf
    own, whole = owns.pop(0), wholes.pop(0)
    lower = whole_lower = np.empty(0, np.float32)
    weights, child_type = np.zeros(len(own.ngrams), np.float32), np.min_scalar_type(len(own.starts))
    for length in range(settings.ngram_order):
        longer, whole_longer = owns.pop(0), wholes.pop(0)
        nothing_shared, unused = np.zeros(len(whole.ngrams), bool), np.zeros(len(whole.ngrams), np.float32)
        uniform = np.full(0 if length else len(whole_longer.ngrams), 0.5**bits, np.float32)
        whole_lower, _ = _interpolate(
            whole, whole_longer, whole_lower, uniform, nothing_shared, unused, length, bits, smoothing
        )
        shared = np.bincount(own.in_node) > limit
        lower, longer_weights = _interpolate(own, longer, lower, whole_lower, shared, weights, length, bits, smoothing)
        yield _by_ngram(own, weights, term_keys(whole.ngrams, length, settings.ngram_order), child_type)
        own, whole, weights = longer, whole_longer, longer_weights
    yield _by_ngram(own, weights, term_keys(whole.ngrams, settings.ngram_order, settings.ngram_order), child_type)


def _by_ngram(own: Ngrams, weights: np.ndarray, keys: np.ndarray, child_type: np.dtype) -> Weights:
    from scipy import sparse

    matrix = sparse.csr_matrix((weights, own.in_node, own.starts), (len(own.starts) - 1, len(keys)))
    matrix.eliminate_zeros()
    matrix = matrix.tocsc()
    sizes = np.diff(matrix.indptr).astype(child_type)
    return Weights(keys[sizes > 0], sizes[sizes > 0], matrix.indices.astype(child_type), matrix.data.astype(np.float16))


@kernel
def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, counts, last = np.empty_like(ordered), np.zeros(len(ordered), np.float32), -1
    for i in range(len(ordered)):
        last += i == 0 or ordered[i] != ordered[i - 1]
        distinct[last] = ordered[i]
        counts[last] += 1
    return distinct[: last + 1].copy(), counts[: last + 1].copy()


@kernel
def _contexts(longer: Ngrams, bits: int, contexts_in_node: np.ndarray) -> tuple[Ngrams, np.ndarray]:
    """The n-grams without their last symbol, and where each went. The whole node's take no `contexts_in_node`."""
    size, last, shift = len(longer.ngrams), -1, np.uint64(bits)
    starts, ngrams, counts = np.zeros_like(longer.starts), np.empty(size, np.uint64), np.zeros(size, np.float32)
    in_node, went = np.empty(size, np.int32), np.empty(size, np.int32)
    for child in range(len(starts) - 1):
        for i in range(longer.starts[child], longer.starts[child + 1]):
            if i == longer.starts[child] or longer.ngrams[i] >> shift != ngrams[last]:
                last += 1
                ngrams[last] = longer.ngrams[i] >> shift
                in_node[last] = contexts_in_node[longer.in_node[i]] if len(contexts_in_node) else last
            counts[last] += longer.counts[i]
            went[i] = last
        starts[child + 1] = last + 1
    return Ngrams(starts, ngrams[: last + 1], counts[: last + 1], in_node[: last + 1]), went


@kernel
def _interpolate(
    contexts: Ngrams,
    events: Ngrams,
    lower: np.ndarray,
    of_node: np.ndarray,
    shared: np.ndarray,
    context_weights: np.ndarray,
    length: int,
    bits: int,
    smoothing: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's probability and weight, from the `lower` probabilities of the n-grams that are `length` long.

    Adds the contexts' parts to their weights. `of_node` has the events' probabilities in the whole node.
    """
    probabilities, weights = np.empty(len(events.ngrams), np.float32), np.zeros(len(events.ngrams), np.float32)
    mask, end = np.uint64((1 << length * bits) - 1), 0
    for child in range(len(contexts.starts) - 1):
        low, high = contexts.starts[child], contexts.starts[child + 1]
        for context in range(low, high):
            first = end
            while end < events.starts[child + 1] and events.ngrams[end] >> np.uint64(bits) == contexts.ngrams[context]:
                end += 1
            if shared[contexts.in_node[context]]:
                for event in range(first, end):
                    probabilities[event] = of_node[events.in_node[event]]
                continue
            added = np.float32(smoothing * (end - first))
            is_seen = np.float32(length < _LONG_CONTEXT or contexts.counts[context] > 1)
            total = added + is_seen * contexts.counts[context]
            context_weights[context] += np.log(added / total) if is_seen else 0
            for event in range(first, end):
                if length:
                    below = lower[first_at_least(contexts.ngrams, low, high, events.ngrams[event] & mask)]
                else:
                    below = of_node[events.in_node[event]]
                count = is_seen * events.counts[event]
                probabilities[event] = (count + added * below) / total
                weights[event] = np.log(np.float32(1) + count / (added * below))
    return probabilities, weights
