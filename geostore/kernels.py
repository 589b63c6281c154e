"""The small pieces that several kernels inline."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from geostore.compiling import part


@intrinsic
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, cgutils.int32_t(0), cgutils.int32_t(3), cgutils.int32_t(1)])
        return context.get_dummy_value()

    return types.void(array, index), generate


# prefetch(array, i) starts loading the i-th element of a contiguous array into the processor's cache.
prefetch: Any = _prefetch


@part
def offer(scores: np.ndarray, items: np.ndarray, count: int, score: float, item: int) -> int:
    """Insert into a short list kept in falling order of score, and return its new length."""
    if count == len(scores) and score <= scores[count - 1]:
        return count
    at = min(count, len(scores) - 1)
    while at and scores[at - 1] < score:
        scores[at], items[at] = scores[at - 1], items[at - 1]
        at -= 1
    scores[at], items[at] = score, item
    return min(count + 1, len(scores))


@part
def first_at_least(values: np.ndarray, low: int, high: int, wanted: int) -> int:
    """Binary search of a sorted stretch, with no branch to mispredict."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (values[np.uint64(low + half - 1)] < wanted)
        size -= half
    return low + (size > 0 and values[np.uint64(low)] < wanted)


@part
def threshold_for_best(scores: np.ndarray, size: int, wanted: int) -> np.float32:
    """A score that close to `wanted` of the first `size` positive scores exceed, and never fewer.

    Bisection by counting vectorises, which makes it several times faster than selection on short lists.
    """
    low, high = np.float32(0), np.float32(0)
    if size <= wanted:
        return low
    for i in range(size):
        high += scores[i] * scores[i]
    high = np.sqrt(high / np.float32(wanted))
    for _ in range(12):
        middle, above = (low + high) * np.float32(0.5), np.int32(0)
        for i in range(size):
            above = np.int32(above + np.int32(scores[i] > middle))
        if above == wanted:
            return middle
        if above > wanted:
            low = middle
        else:
            high = middle
    return low
