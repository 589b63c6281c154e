"""Opens whatever holds documents: a file, a folder, standard input, a database or a frame."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from hashlib import file_digest
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.files.failures import explained
from geostore.files.formats import READERS, format_of, unpacked_name
from geostore.files.options import ReadOptions
from geostore.files.rows import Source
from geostore.files.source import TableSource
from geostore.files.table import Table
from geostore.files.values import storable

__all__ = ["ReadOptions", "open_source", "open_table"]

STANDARD_INPUT = "-"
_DATABASE_URL = re.compile(r"postgres(ql)?(\+\w+)?://")
_READ_FROM_DISK = ("workbook", "layers", "parquet", "archive", "documents")  # these readers cannot decompress
_ARCHIVES_WITHIN_ARCHIVES = 3


class Opened(NamedTuple):
    table: Table
    identity: str
    name: str
    label: str  # what a message calls it


@contextmanager
def open_source(what: Any, options: ReadOptions | None = None) -> Iterator[Source]:
    """`what` is a path, "-", a PostgreSQL URL, a pandas or GeoPandas frame, or an iterable of dicts."""
    options = options or ReadOptions()
    with open_table(what, options) as (table, identity, name, label):
        with explained(label):
            source = TableSource(table, options, identity, name, label)
        if options.group_by:
            from geostore.files.grouping import GroupedSource

            yield GroupedSource(source)
        else:
            yield source


@contextmanager
def open_table(what: Any, options: ReadOptions) -> Iterator[Opened]:
    with ExitStack() as cleanup:
        if isinstance(what, str) and _DATABASE_URL.match(what):
            from geostore.files.readers import database

            table, identity, name = database.read(what, options, cleanup)
            yield Opened(table, identity, name, name)
        elif isinstance(what, str | os.PathLike):
            yield _open_path(os.fspath(what), options, cleanup)
        else:
            from geostore.files.readers import frame

            with explained("the data"):
                table, digest = frame.read(what)
            yield Opened(table, f"data:{digest}", "data", "the data")


def _open_path(given: str, options: ReadOptions, cleanup: ExitStack) -> Opened:
    label = "standard input" if given == STANDARD_INPUT else storable(given)
    with explained(label):
        if re.match(r"\w{2,}://", given):
            raise InputError("geostore reads no addresses but PostgreSQL's: download the file first")
        path = Path(given).expanduser()
        if given == STANDARD_INPUT or (path.exists() and not path.is_file() and not path.is_dir()):
            path = _spooled(None if given == STANDARD_INPUT else path, cleanup)
            with path.open("rb") as stream:  # a pipe has no path, so the same content is the same source
                identity, name = f"stdin:{file_digest(stream, 'sha256').hexdigest()}", "stdin"
        else:
            resolved = path.resolve(strict=True)
            identity, name = str(resolved), resolved.name if path.is_dir() else unpacked_name(path).stem
        table = _read(path, options, cleanup)
    part = f"#{table.part}" if table.part else ""
    return Opened(table, storable(identity + part), storable(name), label)


def _scratch_folder(cleanup: ExitStack) -> Path:
    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="geostore-")))


def _spooled(pipe: Path | None, cleanup: ExitStack) -> Path:
    """A copy on disk, since every input is read more than once."""
    copy = _scratch_folder(cleanup) / "input"
    with copy.open("wb") as target:
        shutil.copyfileobj(cleanup.enter_context(pipe.open("rb")) if pipe else sys.stdin.buffer, target)
    return copy


def _read(path: Path, options: ReadOptions, cleanup: ExitStack, depth: int = 0) -> Table:
    if depth > _ARCHIVES_WITHIN_ARCHIVES:
        raise InputError(f"archives are nested past the limit of {_ARCHIVES_WITHIN_ARCHIVES} levels: unpack it first")
    format = format_of(path, options.format)
    reader = READERS.get(format, "documents")
    return import_module(f"geostore.files.readers.{reader}").read(path, options)
