"""Arithmetic on a whole row of WIDTH numbers at once, which numba does not find by itself in so short a loop."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 32

_BYTES, _SHORTS, _FLOATS = (ir.VectorType(kind, WIDTH) for kind in (ir.IntType(8), ir.IntType(16), ir.FloatType()))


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


# add_row(sums, vectors, i) adds row i of an int8 matrix to an int16 array.
add_row: Any = _add_row
# rectified_dot(sums, weights, i) is the dot product of max(sums, 0) and row i of a float32 matrix.
rectified_dot: Any = _rectified_dot
