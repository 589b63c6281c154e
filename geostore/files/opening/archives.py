"""Unpacks archives within the limit, and finds the data among their files."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from typing import IO

from geostore.errors import InputError
from geostore.files.limits import MAX_IN_MEMORY_BYTES, check_archive_members, check_unpacked_size
from geostore.files.opening.formats import DOCUMENT_EXTENSIONS, READERS, extension_of, format_of, unpacked_name
from geostore.files.opening.streams import open_bytes
from geostore.files.table import listing, named

_DARWIN_CORE_TABLES = ("occurrence.txt", "occurrence.csv", "occurrences.csv")
_COPY_BYTES = 1 << 20


def check_fits_in_memory(path: Path) -> None:
    """For a file that its reader holds whole. A zip's declared sizes count, so that the refusal is quick."""
    size_bytes = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size_bytes = sum(member.file_size for member in archive.infolist() if "/media/" not in member.filename)
    check_unpacked_size(size_bytes, MAX_IN_MEMORY_BYTES)


def decompress(path: Path, folder: Path) -> Path:
    copy = folder / unpacked_name(path)
    with open_bytes(path) as source, copy.open("wb") as target:
        while block := source.read(_COPY_BYTES):
            check_unpacked_size(target.tell() + len(block))
            target.write(block)
    return copy


def unpack(path: Path, folder: Path, is_zip: bool) -> None:
    """Plain files only, and only below `folder`."""
    for name, source in _zip_members(path) if is_zip else _tar_members(path):
        parts = [part for part in PurePosixPath(name.replace("\\", "/")).parts if part.strip("/.") and ":" not in part]
        if parts:
            target = folder.joinpath(*parts)
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as stream:
                copyfileobj(source, stream, _COPY_BYTES)


def _zip_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        check_archive_members(len(members))
        check_unpacked_size(sum(member.file_size for member in members))
        for member in members:
            try:
                source = archive.open(member)
            except (RuntimeError, NotImplementedError):
                raise InputError("it has a password or an unusual compression: unpack it first") from None
            with source:
                yield member.filename, source


def _tar_members(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    size_bytes = 0
    with open_bytes(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
        for count, member in enumerate(archive, 1):
            size_bytes += member.size
            check_archive_members(count)
            check_unpacked_size(size_bytes)
            if member.isfile() and (source := archive.extractfile(member)):
                yield member.name, source


def visible_files(folder: Path) -> dict[str, Path]:
    """By relative path and in order, without hidden files or what macOS and Office leave behind."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: found[name]
        for name in sorted(found)
        if not any(part.startswith((".", "~$", "__MACOSX")) for part in name.split("/"))
    }


def data_file(folder: Path, wanted: str | None, is_archive: bool) -> Path | None:
    """The one table or layer in a folder, or None for a folder of documents."""
    files = visible_files(folder)
    documents = [path for path in files.values() if extension_of(path) in DOCUMENT_EXTENSIONS]
    data = {name: path for name, path in files.items() if _is_data(path)}
    data |= {path.name: path for path in folder.glob("*.gdb")}
    for name, path in files.items():
        if name.lower() in _DARWIN_CORE_TABLES and not wanted:
            return path
    contents = [path for path in documents if path.stem.lower() != "readme"]  # GeoNames zips one beside each table
    if not data and is_archive and len(contents) == 1 and format_of(contents[0], None) == "csv":
        return contents[0]
    has_shapefile = any(extension_of(path) == "shp" for path in data.values())
    is_beside_its_notes = is_archive and data and len(documents) <= 3 * len(data)
    if documents and not (has_shapefile or is_beside_its_notes or (wanted and data)):
        return None
    if not data:
        raise InputError(f"it holds no table, no layer and no document (.{', .'.join(DOCUMENT_EXTENSIONS)})")
    if len(data) == 1:
        return next(iter(data.values()))
    if not wanted:
        raise InputError(f"which of its files holds the documents? Name it with --layer: {listing(data)}")
    choices = {Path(name).stem: path for name, path in data.items()} | data
    return choices[named(wanted, list(choices), "file")]


def _is_data(path: Path) -> bool:
    extension = extension_of(path)
    return extension in READERS and extension not in (*DOCUMENT_EXTENSIONS, "xml")  # XML here is metadata
