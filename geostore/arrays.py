"""Named plain arrays as one buffer, which loads without copying and without running any code."""

import errno
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import orjson
from filelock import FileLock

from geostore import checked_files

Arrays = Mapping[str, np.ndarray]
Record = TypeVar("Record", bound=tuple)

_ALIGNMENT = 64


def pack(arrays: Arrays) -> bytes:
    """The length of a JSON header, the header (name, dtype, shape and offset of each array), then the arrays."""
    return b"".join(_pieces(arrays))


def unpack(buffer: Any) -> dict[str, np.ndarray]:
    header_end = 8 + int.from_bytes(buffer[:8], "little")
    start = _aligned(header_end)
    return {
        name: np.ndarray(shape, dtype, buffer, start + offset)
        for name, dtype, shape, offset in orjson.loads(buffer[8:header_end])
    }


def mapped(path: Path, build: Callable[[], Arrays]) -> dict[str, np.ndarray]:
    """The arrays kept at `path`, built first if the file is missing or damaged. All processes share the pages."""
    buffer = checked_files.load(path)
    while buffer is None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if (buffer := checked_files.load(path)) is None:
                if path.exists():
                    logging.getLogger(__name__).warning("%s is damaged, and is being built again.", path)
                save(path, build())
                buffer = checked_files.load(path)
                if buffer is None and path.exists():
                    raise OSError(errno.EIO, "What was written cannot be read back", str(path))
    return unpack(buffer)


def save(path: Path, arrays: Arrays) -> None:
    """Write a file for `mapped`, whole or not at all."""
    checked_files.save(path, _pieces(arrays))


def flatten(prefix: str, record: Any) -> dict[str, np.ndarray]:
    """The fields of a named tuple of arrays, under a prefix."""
    return {f"{prefix}.{field}": array for field, array in record._asdict().items()}


def gather(kind: type[Record], prefix: str, arrays: Arrays) -> Record:
    """The reverse of `flatten`. The arrays come out writable, which is what the kernels are compiled for."""
    fields = kind._fields  # type: ignore[attr-defined]
    return kind(*(np.require(arrays[f"{prefix}.{field}"], requirements=("C", "A", "W")) for field in fields))


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT) * _ALIGNMENT


def _pieces(arrays: Arrays) -> list[Any]:
    entries, pieces, offset = [], [], 0
    for name, array in arrays.items():
        entries.append((name, array.dtype.str, array.shape, offset))
        pieces += [np.ravel(array).view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)]
        offset += _aligned(array.nbytes)
    header = orjson.dumps(entries)
    return [len(header).to_bytes(8, "little"), header, bytes(-(8 + len(header)) % _ALIGNMENT), *pieces]
