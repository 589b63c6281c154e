"""A file's bytes and text, compressed or not."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import chardet
from xopen import xopen

from geostore.errors import InputError
from geostore.files.limits import MAX_ROW_CHARACTERS, check_row_size

_SAMPLE_BYTES = 4_000_000
_CHUNK_CHARACTERS = 400_000


def open_bytes(path: Path) -> IO[bytes]:
    return xopen(path, "rb", threads=0)


def first_bytes(path: Path, count: int) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(count)


def is_compressed(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(16) != first_bytes(path, 16)


def encoding_of(path: Path, stated: str | None, offset: int = 0) -> str:
    """The encoding that the user stated, or else the one that chardet finds in the bytes from `offset` on."""
    encoding = stated or chardet.detect(first_bytes(path, _SAMPLE_BYTES)[offset:], max_bytes=_SAMPLE_BYTES)["encoding"]
    if not encoding:
        raise InputError("it does not look like text: if it is, name its encoding, as in --encoding utf-8")
    try:
        "".encode(encoding)
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}: try utf-8, cp1252 or cp850") from None
    return "utf-8" if encoding == "ascii" else encoding  # the same so far, and only a sample was seen


def encoding_detail(encoding: str) -> str:
    return "" if encoding.lower().startswith("utf") else f"encoding {encoding}"


def undecodable(encoding: str) -> str:
    return f"it has bytes that are not {encoding}: name the file's encoding, as in --encoding cp1252"


def open_text(path: Path, encoding: str) -> IO[str]:
    """A byte that cannot be decoded is read as a lone surrogate."""
    return io.TextIOWrapper(open_bytes(path), encoding, errors="surrogateescape", newline="")


def text_chunks(path: Path, encoding: str) -> Iterator[str]:
    """The text in pieces of whole lines, without NUL."""
    with open_text(path, encoding) as stream:
        while chunk := stream.read(_CHUNK_CHARACTERS):
            rest = stream.readline(MAX_ROW_CHARACTERS + 1)
            check_row_size(len(rest))
            yield (chunk + rest).replace("\0", "").removeprefix("\ufeff")


def split_lines(text: str) -> list[str]:
    """Lines with their ends. `str.splitlines` would also split at form feeds and Unicode separators."""
    return io.StringIO(text, newline="").readlines()
