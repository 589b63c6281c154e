"""Cache files that end in a checksum, so that a damaged one is noticed before it is used, and while it is.

A large file is not read through by every process. Once it has passed, the nanoseconds of its modification time are set
to a number taken from its checksum. Any write loses that mark, and after a day the file is read through regardless.
"""

import mmap
import os
import time
import weakref
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

_SIGNATURE = b"geo\x01"
_TRAILER_BYTES = len(_SIGNATURE) + 4
_COPIED_BYTES = 1 << 20  # A file up to this size is read into memory, and holds no descriptor open.
_ALWAYS_READ_BYTES = 32 << 20
_MARK_LIFE_S = 24 * 3600
_SECOND_NS = 10**9


class _Mapping(mmap.mmap):
    descriptor: int
    mark: int
    modified_ns: int


_mappings: "weakref.WeakValueDictionary[int, _Mapping]" = weakref.WeakValueDictionary()


def save(path: Path, pieces: Iterable[Any]) -> None:
    """Write these buffers and their checksum, whole or not at all."""
    partial, checksum = path.with_suffix(".partial"), 0
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with partial.open("wb") as out:
            for piece in pieces:
                checksum = zlib.crc32(piece, checksum)
                out.write(piece)
            out.write(_trailer(checksum))
            if out.tell() > _ALWAYS_READ_BYTES:  # Its mark must not outlast its content in a power cut.
                out.flush()
                os.fsync(out.fileno())
        _set_mark(partial, _trailer(checksum))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def load(path: Path) -> bytearray | mmap.mmap | None:
    """The file's bytes, followed by its checksum, or None if it is missing or damaged."""
    with suppress(FileNotFoundError), path.open("rb") as file:
        status = os.fstat(file.fileno())
        file.seek(max(status.st_size - _TRAILER_BYTES, 0))
        trailer = file.read()
        has_mark = status.st_mtime_ns % _SECOND_NS == _mark(trailer) and time.time() - status.st_mtime < _MARK_LIFE_S
        if not (has_mark and status.st_size > _ALWAYS_READ_BYTES):
            if _trailer(_checksum(file, status.st_size - _TRAILER_BYTES)) != trailer:
                return None
            if not has_mark:
                _set_mark(path, trailer)
        file.seek(0)
        return bytearray(file.read()) if status.st_size <= _COPIED_BYTES else _map(file, _mark(trailer))
    return None


def any_damaged() -> bool:
    """Whether a file that this process has mapped has been written to since. Each such file is reported once."""
    found = False
    for key, mapping in list(_mappings.items()):
        modified_ns = os.fstat(mapping.descriptor).st_mtime_ns
        if modified_ns != mapping.modified_ns and modified_ns % _SECOND_NS != mapping.mark:
            found = _mappings.pop(key, None) is not None
    return found


def _map(file: BinaryIO, mark: int) -> _Mapping:
    # Copy-on-write, though nothing writes: numba compiles a kernel anew for read-only arrays.
    mapping = _Mapping(file.fileno(), 0, access=mmap.ACCESS_COPY)
    mapping.descriptor, mapping.mark = os.dup(file.fileno()), mark
    mapping.modified_ns = os.fstat(mapping.descriptor).st_mtime_ns
    weakref.finalize(mapping, os.close, mapping.descriptor)
    _mappings[mapping.descriptor] = mapping
    return mapping


def _checksum(file: BinaryIO, size: int) -> int:
    checksum = file.seek(0)
    for start in range(0, size, _COPIED_BYTES):
        checksum = zlib.crc32(file.read(min(_COPIED_BYTES, size - start)), checksum)
    return checksum


def _trailer(checksum: int) -> bytes:
    return _SIGNATURE + checksum.to_bytes(4, "little")


def _mark(trailer: bytes) -> int:
    return int.from_bytes(trailer[-4:], "little") % (_SECOND_NS - 1) + 1


def _set_mark(path: Path, trailer: bytes) -> None:
    moment_ns = (int(time.time()) - 1) * _SECOND_NS + _mark(trailer)
    with suppress(OSError):  # In a cache that is read-only, each process reads the file through.
        os.utime(path, ns=(moment_ns, moment_ns))
