"""The numba types of kernels' arguments as JSON, and back."""

from pkgutil import resolve_name
from typing import Any

import numpy as np
from numba import from_dtype, types
from numba.np.numpy_support import as_dtype


def encode(kind: Any) -> list[Any]:
    if isinstance(kind, types.Array):
        return ["array" if kind.mutable else "read-only array", encode(kind.dtype), kind.ndim, kind.layout]
    if isinstance(kind, types.BaseTuple):
        named = getattr(kind, "instance_class", None)
        return ["tuple", named and f"{named.__module__}:{named.__name__}", *map(encode, kind.types)]  # type: ignore[attr-defined]
    if isinstance(kind, types.Record):
        return ["record", kind.aligned, *(field for field in as_dtype(kind).descr if field[0])]
    return [] if kind == types.none else [str(as_dtype(kind))]


def decode(encoded: list[Any]) -> Any:
    match encoded:
        case ["array" | "read-only array" as access, element, dimensions, layout]:
            return types.Array(decode(element), dimensions, layout, readonly=access != "array")
        case ["tuple", named, *members]:
            return types.BaseTuple.from_types(list(map(decode, members)), named and resolve_name(named))
        case ["record", is_aligned, *fields]:
            return from_dtype(np.dtype(list(map(tuple, fields)), align=is_aligned))
    return from_dtype(np.dtype(encoded[0])) if encoded else types.none
