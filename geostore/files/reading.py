"""Opens whatever holds documents: a file, a folder, standard input, a database or a frame."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from hashlib import file_digest
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.files.limits import MAX_ARCHIVE_DEPTH
from geostore.files.opening.archives import data_file, decompress, unpack
from geostore.files.opening.failures import explained
from geostore.files.opening.formats import READERS, extension_of, format_of, unpacked_name
from geostore.files.opening.progress import Advance, reporting_to
from geostore.files.opening.spool import scratch_folder
from geostore.files.opening.streams import is_compressed
from geostore.files.options import ReadOptions
from geostore.files.rows import SentFile, Source
from geostore.files.source import TableSource
from geostore.files.table import Table
from geostore.files.values import storable

__all__ = ["ReadOptions", "open_source", "open_sources", "open_table"]

STANDARD_INPUT = "-"
_DATABASE_URL = re.compile(r"postgres(ql)?(\+\w+)?://")
_STREAMING_READERS = ("delimited", "json_text", "wikipedia")  # these decompress as they read


class Opened(NamedTuple):
    table: Table
    identity: str
    name: str
    label: str  # what a message calls it


@contextmanager
def open_source(what: Any, options: ReadOptions | None = None) -> Iterator[Source]:
    """`what` is a path, "-", a PostgreSQL URL, a pandas or GeoPandas frame, or an iterable of dicts."""
    with open_sources([what], options) as (source,):
        yield source


@contextmanager
def open_sources(
    inputs: Sequence[Any], options: ReadOptions | None = None, advance: Advance | None = None
) -> Iterator[list[Source]]:
    """Several inputs under one set of options. A column that an option names may be missing from all but one."""
    options = options or ReadOptions()
    if not isinstance(options, ReadOptions):
        raise InputError('Give the options as a geostore.files.options.ReadOptions, such as ReadOptions(id="code").')
    with ExitStack() as cleanup:
        with reporting_to(advance):
            opened = [cleanup.enter_context(open_table(what, options)) for what in inputs]
        all_columns = [name for each in opened for name in each.table.columns]
        yield [_source(each, options.for_one_of_several(each.table.columns, all_columns)) for each in opened]


def _source(opened: Opened, options: ReadOptions) -> Source:
    with explained(opened.label):
        source = TableSource(opened.table, options, opened.identity, opened.name, opened.label)
    if options.group_by:
        from geostore.files.grouping import GroupedSource

        return GroupedSource(source)
    return source


@contextmanager
def open_table(what: Any, options: ReadOptions) -> Iterator[Opened]:
    with ExitStack() as cleanup:
        if isinstance(what, str) and _DATABASE_URL.match(what):
            from geostore.files.readers import database

            table, identity, name = database.read(what, options, cleanup)
            yield Opened(table, identity, name, name)
        elif isinstance(what, SentFile):
            yield _open_sent(what.path, options, cleanup)
        elif isinstance(what, str | os.PathLike):
            yield _open_path(os.fspath(what), options, cleanup)
        else:
            from geostore.files.readers import frame

            with explained("the data"):
                table, digest = frame.read(what, cleanup)
            yield Opened(table, f"data:{digest}", "data", "the data")


def _open_path(given: str, options: ReadOptions, cleanup: ExitStack) -> Opened:
    label = "standard input" if given == STANDARD_INPUT else storable(given)
    with explained(label):
        if re.match(r"\w{2,}://", given):
            raise InputError("geostore reads no addresses but PostgreSQL's: download the file first")
        path = Path(given).expanduser()
        if given == STANDARD_INPUT or (path.exists() and not path.is_file() and not path.is_dir()):
            path = _copy_of(None if given == STANDARD_INPUT else path, cleanup)
            with path.open("rb") as stream:  # a pipe has no path, so the same content is the same source
                identity, name = f"stdin:{file_digest(stream, 'sha256').hexdigest()}", "stdin"
        else:
            resolved = path.resolve(strict=True)
            identity, name = str(resolved), resolved.name if path.is_dir() else unpacked_name(path).stem
        table = _read(path, options, cleanup)
    part = f"#{table.part}" if table.part else ""
    return Opened(table, storable(identity + part), storable(name), label)


def _open_sent(path: Path, options: ReadOptions, cleanup: ExitStack) -> Opened:
    with explained(path.name):
        table = _read(path, options, cleanup)
    part = f"#{table.part}" if table.part else ""
    return Opened(table, storable(f"upload:{path.name}{part}"), unpacked_name(path).stem, path.name)


def _copy_of(pipe: Path | None, cleanup: ExitStack) -> Path:
    """A copy on disk, since every input is read more than once."""
    copy = scratch_folder(cleanup) / "input"
    with copy.open("wb") as target:
        shutil.copyfileobj(cleanup.enter_context(pipe.open("rb")) if pipe else sys.stdin.buffer, target)
    return copy


def _read(path: Path, options: ReadOptions, cleanup: ExitStack, depth: int = 0) -> Table:
    if depth > MAX_ARCHIVE_DEPTH:
        raise InputError(f"archives are nested past the limit of {MAX_ARCHIVE_DEPTH} levels: unpack it first")
    if path.is_dir() and extension_of(path) != "gdb":
        return _read_folder(path, options, cleanup, depth)
    format = "gdb" if path.is_dir() else format_of(path, options.format)
    reader = READERS[format]
    if reader not in _STREAMING_READERS and format not in ("tar", "tgz", "gdb") and is_compressed(path):
        return _read(decompress(path, scratch_folder(cleanup)), options, cleanup, depth + 1)
    if reader == "archive":
        folder = scratch_folder(cleanup)
        unpack(path, folder, is_zip=format in ("zip", "kmz"))
        return _read_folder(folder, options._replace(format=None), cleanup, depth + 1)
    if format != extension_of(path) and reader not in _STREAMING_READERS:  # GDAL goes by the extension
        path = shutil.copyfile(path, scratch_folder(cleanup) / f"{path.stem}.{format}")
    return import_module(f"geostore.files.readers.{reader}").read(path, options, cleanup)


def _read_folder(folder: Path, options: ReadOptions, cleanup: ExitStack, depth: int) -> Table:
    from geostore.files.readers import darwin_core

    if descriptor := darwin_core.descriptor_in(folder):
        return darwin_core.read(descriptor, options, cleanup)
    if file := data_file(folder, options.layer, is_archive=depth > 0):
        table = _read(file, options, cleanup, depth)
        return table._replace(part=table.part or (file.name if options.layer else ""))
    return import_module("geostore.files.readers.documents").read(folder, options, cleanup)
