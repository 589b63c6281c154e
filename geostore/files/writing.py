"""Writes rows in the format that a path's extension names: whole or not at all, and never over an input."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from geostore.errors import InputError
from geostore.files.opening.formats import extension_of, unpacked_name
from geostore.files.round_trip.geo_columns import GEO_COLUMNS, geo_cells
from geostore.files.rows import OutputRow
from geostore.files.table import distinct_names
from geostore.terminal import printable_lines

Columns = list[Sequence[Any]]  # a batch, column by column
Destination = str | os.PathLike[str] | None


class Header(NamedTuple):
    """What a writer must know of a table before its first row."""

    own: list[str]  # the user's columns, which come first, and whose types show only in their cells
    ours: dict[str, type]
    lat: str = "geo_lat"
    lon: str = "geo_lon"
    layer: str = "results"
    label: str | None = None  # the column that names a point, if not the user's title or id

    @property
    def names(self) -> list[str]:
        return [*self.own, *self.ours]


# A module in `writers` and its function, which takes a stream of bytes.
_STREAM_WRITERS = {
    "csv": ("delimited", "write_csv"),
    "tsv": ("delimited", "write_tsv"),
    "jsonl": ("json_text", "write_lines"),
    "ndjson": ("json_text", "write_lines"),
    "json": ("json_text", "write_array"),
    "geojson": ("json_text", "write_geojson"),
    "kml": ("kml", "write"),
}
# These take a path, and cannot be compressed.
_FILE_WRITERS = {
    "xlsx": ("workbook", "write"),
    "gpkg": ("arrow", "write_geopackage"),
    "parquet": ("arrow", "write_geoparquet"),
    "geoparquet": ("arrow", "write_geoparquet"),
}
_MAP = "html"  # it is made from the store's documents, and not from rows


def is_map(path: Destination) -> bool:
    return path is not None and Path(path).suffix.lower() == f".{_MAP}"


def check_output(path: Destination, inputs: Iterable[Any] = (), may_be_map: bool = False) -> None:
    """Raise whatever would stop `write_rows`, so that it is known before the work."""
    if path is None or path == "-":
        return
    target = Path(path).expanduser()
    extension = extension_of(target)
    is_compressed = unpacked_name(target).name != target.name
    whole_files = [*_FILE_WRITERS, *[_MAP] * may_be_map]
    if extension not in _STREAM_WRITERS and (extension not in whole_files or is_compressed):
        choices = ", ".join(f".{name}" for name in [*_STREAM_WRITERS, *whole_files])
        raise InputError(f"{target}: the extension chooses the format, and must be one of {choices}")
    check_writable(target, inputs)


def check_writable(target: Path, inputs: Iterable[Any]) -> None:
    folder = target.resolve().parent
    if not folder.is_dir():
        raise InputError(f"{target}: there is no folder {target.parent}: create it first")
    if target.exists() and not target.is_file():
        raise InputError(f"{target} is not a plain file: choose another name")
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"{target}: you may not write there: choose another place")
    for given in inputs:
        if isinstance(given, str | os.PathLike) and _is_same_file(target, Path(given).expanduser()):
            raise InputError(f"{target} is an input, and is never overwritten: choose another name for the output")


def _is_same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def write_rows(path: Destination, columns: Sequence[str], batches: Iterable[Sequence[OutputRow]]) -> int:
    """Write to `path`, or as CSV to standard output if there is none. Returns the number of rows."""
    by_column: Iterator[Columns] = (
        [*zip(*[row.values for row in rows], strict=True), *geo_cells(rows)] for rows in batches if rows
    )
    return write_table(path, Header(distinct_names(columns, taken=GEO_COLUMNS), GEO_COLUMNS), by_column)


def write_table(path: Destination, header: Header, batches: Iterable[Columns]) -> int:
    """The same for any table of points. No batch may be empty."""
    check_output(path)
    count = 0

    def counted() -> Iterator[Columns]:
        nonlocal count
        for columns in batches:
            count += len(columns[0])
            yield columns

    if path is None or path == "-":
        sys.stdout.flush()
        _writer("csv")(_Terminal() if sys.stdout.isatty() else sys.stdout.buffer, header, counted())
        sys.stdout.buffer.flush()
    else:
        with naming_failures(path):
            _write_file(Path(path).expanduser(), header, counted())
    return count


@contextmanager
def naming_failures(path: Destination) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} was not written: {error.strerror or error}") from None


class _Terminal:
    """Standard output where a person reads it. A pipe or a file gets the text as it is."""

    def write(self, rows: bytes) -> None:
        sys.stdout.buffer.write(printable_lines(rows.decode()).encode())


def _writer(extension: str) -> Any:
    module, function = (_STREAM_WRITERS | _FILE_WRITERS)[extension]
    return getattr(import_module(f"geostore.files.writers.{module}"), function)


def _write_file(path: Path, header: Header, batches: Iterator[Columns]) -> None:
    extension = extension_of(path)
    with drafted(path) as draft:
        if extension in _FILE_WRITERS:
            _writer(extension)(draft, header, batches)
        else:
            with xopen(draft, "wb", threads=0) as stream:
                _writer(extension)(stream, header, batches)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once it is whole."""
    target = path.resolve()
    with tempfile.TemporaryDirectory(prefix=".geostore-", dir=target.parent) as folder:
        draft = Path(folder, path.stem + path.suffix.lower())
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
