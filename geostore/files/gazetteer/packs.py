"""A file of places in, a pack's tables out.

GeoNames' three layouts are read in bulk, as GeoNames serves them or unpacked. Any other table of names and positions
goes through the reader of own places.
"""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from geostore.errors import InputError
from geostore.files.opening.failures import explained
from geostore.files.opening.streams import encoding_of, open_bytes
from geostore.files.options import ReadOptions
from geostore.gazetteer.packs import rows

Reject = Callable[[int, str], None]  # is told the line and the reason

_BLOCK_BYTES, _HEAD_BYTES = 16 << 20, 1 << 16
_NOTES = re.compile(r"(?i)(^|/)(readme[^/]*|iso-languagecodes\.txt|\.[^/]*|)$")
_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_PADDING = " \0\xa0\ufeff"
_PACKINGS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_NOT_LANGUAGES = ("link", "wkdt", "post", "iata", "icao", "faac", "tcid", "unlc", "phon", "piny", "fr_1793")


class _Layout(NamedTuple):
    row: str  # a pattern
    columns: dict[int, str]  # those that are used
    convert: Callable[[dict[str, pa.Array]], pa.Table]


class _Member(NamedTuple):
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    encoding: str


def read_pack(path: Path, reject: Reject, options: ReadOptions | None = None) -> Iterator[pa.Table]:
    """Rows that cannot be used are left out, and reported to `reject`."""
    options = options or ReadOptions()
    with explained(path.name):
        members = _members(path, options.encoding)
        layouts = list(map(_layout, members))
        if any(layouts):
            # Other names can only be given to places that are known.
            found = [(member, *layout) for member, layout in zip(members, layouts, strict=True) if layout]
            for member, layout, width in sorted(found, key=lambda each: each[1] is _OTHER_NAMES):
                yield from _read_geonames(member, layout, width, reject)
            return
    yield from _read_any_table(path, reject, options)


def _members(path: Path, encoding: str | None) -> list[_Member]:
    if path.is_dir():
        raise InputError("this is a folder: name one file in it")
    if path.suffix.lower() == ".zip":
        archive = zipfile.ZipFile(path)
        files = [file for file in archive.infolist() if not _NOTES.search(file.filename)]
        # The general reader says what is wrong with an archive that is encrypted, or packed in a rare way.
        if all(file.compress_type in _PACKINGS and not file.flag_bits & 1 for file in files):
            return [_Member(partial(archive.open, file), encoding or "utf-8") for file in files]
    if re.search(r"(?i)\.(txt|tsv|csv|gz|bz2|xz|zst)$|^[^.]*$", path.name):
        return [_Member(partial(open_bytes, path), encoding_of(path, encoding))]
    return []


def _layout(member: _Member) -> tuple[_Layout, int] | None:
    """The layout of the first row that has one, and its number of columns."""
    with member.open() as stream:
        head = io.StringIO(stream.read(_HEAD_BYTES).decode(member.encoding, "replace").lstrip("\ufeff"), None)
    for line in head:
        for layout in (_PLACES, _OTHER_NAMES, _POSTCODES):
            if re.fullmatch(layout.row + r"\t?\n?", line):
                return layout, line.count("\t") + 1
    return None


def _read_geonames(member: _Member, layout: _Layout, width: int, reject: Reject) -> Iterator[pa.Table]:
    skipped: list[int] = []

    def skip(row: csv.InvalidRow) -> str:
        skipped.append(row.number - len(skipped))
        if row.text.strip():
            reject(row.number, f"{row.actual_columns} columns, where the other rows have {width}")
        return "skip"

    names, wanted = [layout.columns.get(i, str(i)) for i in range(width)], list(layout.columns.values())
    settings = (
        csv.ReadOptions(
            use_threads=False,
            block_size=_BLOCK_BYTES,
            column_names=names,
            encoding=member.encoding.removesuffix("-sig"),
        ),
        csv.ParseOptions(delimiter="\t", quote_char=False, ignore_empty_lines=False, invalid_row_handler=skip),
        csv.ConvertOptions(include_columns=wanted, column_types=dict.fromkeys(wanted, pa.string())),
    )
    rows_read = 0
    with member.open() as stream:
        try:
            for batch in csv.open_csv(stream, *settings):
                columns, problems = _checked({name: pc.utf8_trim(batch[name], _PADDING) for name in wanted})
                for row, problem in sorted(problems.items()):
                    line = rows_read + row + 1
                    is_header = line == 1 and batch[wanted[0]][row].as_py().lower().startswith(("geon", "alt", "cou"))
                    if not is_header and any(batch[name][row].as_py().strip() for name in wanted):
                        reject(line + int(np.searchsorted(skipped, line, "right")), problem)
                is_usable = ~np.isin(np.arange(len(batch)), list(problems))
                yield layout.convert({name: column.filter(is_usable) for name, column in columns.items()})
                rows_read += len(batch)
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise InputError(
                    "this is not UTF-8, as GeoNames' files are: name its encoding with --encoding"
                ) from None
            raise


def _checked(columns: dict[str, pa.Array]) -> tuple[dict[str, pa.Array], dict[int, str]]:
    """The columns with their numbers read, and what is wrong with each row that cannot be used."""
    problems: dict[int, str] = {}
    columns |= {name: pc.ascii_upper(columns[name]) for name in ("country", "class", "feature") if name in columns}
    limits = {"id": (0, 2**31 - 1), "lat": (-90, 90), "lon": (-180, 180)}
    for name in (name for name in limits if name in columns):
        columns[name], (low, high) = _numbers(columns[name]), limits[name]
        values = columns[name].to_numpy(zero_copy_only=False)
        problem = f"its {name} is not a number from {low:,} to {high:,}"
        problems |= dict.fromkeys(np.flatnonzero(~((low <= values) & (values <= high))).tolist(), problem)
    needed = "code" if "code" in columns else "name"
    return columns, problems | dict.fromkeys(
        pc.indices_nonzero(pc.equal(columns[needed], "")).to_pylist(), f"no {needed}"
    )


def _numbers(texts: pa.Array) -> pa.Array:
    """Null where a text is not a number."""
    return pc.if_else(pc.match_substring_regex(texts, f"^{_NUMBER}$"), texts, None).cast(pa.float64())


def _places(columns: dict[str, pa.Array]) -> pa.Table:
    plain = pc.if_else(pc.equal(columns["ascii"], columns["name"]), "", columns["ascii"])
    others = pc.utf8_trim(pc.binary_join_element_wise(plain, columns["others"], ","), ",")
    population = pc.min_element_wise(pc.max_element_wise(_numbers(columns["population"]), 0), 1e10)
    columns |= {
        "id": columns["id"].cast(pa.int32(), safe=False),
        "other_names": pc.split_pattern(others, ","),
        "feature": pc.binary_join_element_wise(columns["class"], columns["feature"], "."),
        "population": population.cast(pa.int64(), safe=False),
    }
    return pa.table(columns, rows.PLACES)


def _other_names(columns: dict[str, pa.Array]) -> pa.Table:
    is_preferred = pc.or_(pc.equal(columns["preferred"], "1"), pc.equal(columns["short"], "1"))
    is_preferred = pc.and_(is_preferred, pc.not_equal(columns["historic"], "1"))
    columns |= {"id": columns["id"].cast(pa.int32(), safe=False), "is_preferred": is_preferred}
    return pa.table(columns, rows.OTHER_NAMES).filter(
        pc.invert(pc.is_in(columns["language"], pa.array(_NOT_LANGUAGES)))
    )


_PLACES = _Layout(
    rf"\d+(\t[^\t]*){{3}}(\t{_NUMBER}){{2}}\t[A-Z]?(\t[^\t]*){{12}}",
    {0: "id", 1: "name", 2: "ascii", 3: "others", 4: "lat", 5: "lon", 6: "class", 7: "feature", 8: "country"}
    | {14: "population"},
    _places,
)
_OTHER_NAMES = _Layout(
    r"\d+\t\d+\t[^\t]*\t[^\t]+(\t1?){4}(\t[^\t]*){0,2}",
    {1: "id", 2: "language", 3: "name", 4: "preferred", 5: "short", 7: "historic"},
    _other_names,
)
_POSTCODES = _Layout(
    rf"[A-Z]{{2}}(\t[^\t]*){{8}}(\t{_NUMBER}){{2}}(\t\d?)?",
    {0: "country", 1: "code", 2: "name", 9: "lat", 10: "lon"},
    partial(pa.table, schema=rows.POSTCODES),
)


def _read_any_table(path: Path, reject: Reject, options: ReadOptions) -> Iterator[pa.Table]:
    from geostore.files.gazetteer.places import read_places

    for batch in read_places(path, options):
        for row in batch:
            if row.problem:
                reject(row.line, row.problem)
        unknown = {"id": 0, "feature": "", "country": ""}
        usable = [row._asdict() | unknown | {"other_names": row.alternate_names} for row in batch if not row.problem]
        yield pa.Table.from_pylist(usable, rows.PLACES)
