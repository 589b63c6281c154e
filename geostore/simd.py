"""Arithmetic on a whole row of numbers at once, which numba does not find by itself in so short a loop."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 32  # of the rows of `add_row` and `rectified_dot`
LANES = 16  # and of `add_scaled`

_BYTES, _SHORTS, _FLOATS = (ir.VectorType(kind, WIDTH) for kind in (ir.IntType(8), ir.IntType(16), ir.FloatType()))
_LANES = ir.VectorType(ir.FloatType(), LANES)


def _row(context: Any, builder: Any, array_type: Any, array: Any, row: Any, kind: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(builder.bitcast(data, kind.as_pointer()), [row])


@intrinsic
def _add_row(_: Any, sums: Any, vectors: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = _row(context, builder, sums, arguments[0], cgutils.int32_t(0), _SHORTS)
        added = builder.load(_row(context, builder, vectors, arguments[1], arguments[2], _BYTES), align=1)
        builder.store(builder.add(builder.load(total, align=2), builder.sext(added, _SHORTS)), total, align=2)
        return context.get_dummy_value()

    return types.void(sums, vectors, types.int64), generate


@intrinsic
def _rectified_dot(_: Any, sums: Any, weights: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, zeros = (
            builder.load(_row(context, builder, sums, arguments[0], cgutils.int32_t(0), _SHORTS), align=2),
            _SHORTS(None),
        )
        rectified = builder.sitofp(builder.select(builder.icmp_signed(">", total, zeros), total, zeros), _FLOATS)
        factors = builder.load(_row(context, builder, weights, arguments[1], arguments[2], _FLOATS), align=4)
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f32")
        return builder.call(add_up, [ir.FloatType()(0), builder.fmul(rectified, factors)], fastmath=("reassoc",))

    return types.float32(sums, weights, types.int64), generate


@intrinsic
def _add_scaled(_: Any, target: Any, target_row: Any, source: Any, source_row: Any, factor: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total = _row(context, builder, target, arguments[0], arguments[1], _LANES)
        added = builder.load(_row(context, builder, source, arguments[2], arguments[3], _LANES), align=4)
        factors = builder.insert_element(_LANES(None), arguments[4], cgutils.int32_t(0))
        factors = builder.shuffle_vector(factors, factors, ir.VectorType(cgutils.int32_t, LANES)(None))
        builder.store(builder.fadd(builder.load(total, align=4), builder.fmul(added, factors)), total, align=4)
        return context.get_dummy_value()

    return types.void(target, types.int64, source, types.int64, types.float32), generate


# add_scaled(target, i, source, j, factor) adds a multiple of row j to row i, in float32 matrices.
add_scaled: Any = _add_scaled
# add_row(sums, vectors, i) adds row i of an int8 matrix to an int16 array.
add_row: Any = _add_row
# rectified_dot(sums, weights, i) is the dot product of max(sums, 0) and row i of a float32 matrix.
rectified_dot: Any = _rectified_dot
