"""A Darwin Core Archive in, its occurrences out, read as its meta.xml says.

Where the core is of events or taxa, each occurrence is joined to its row of the core.
"""

import csv
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import orjson

from geostore.errors import InputError
from geostore.files.opening.spool import scratch_folder
from geostore.files.opening.streams import encoding_detail, encoding_of
from geostore.files.options import ReadOptions
from geostore.files.readers.delimited import grid, likeliest_dialect
from geostore.files.table import Table, distinct_names, in_batches, named

Entry = tuple[int, Sequence[Any], str | None]  # line, cells and problem

_ESCAPES = {"\\t": "\t", "\\n": "\n", "\\r": "\r"}
_LONGEST_ANCESTRY = 20
# What an event takes from its parent event where it says nothing itself. A position is taken whole or not at all.
_AREA_TERMS = ("country", "countryCode", "stateProvince", "county", "municipality", "island", "waterBody", "locality")
_WITHHOLDING_TERMS = ("informationWithheld", "dataGeneralizations")
_POSITION_TERMS = ("decimalLatitude", "decimalLongitude", "geodeticDatum", "coordinateUncertaintyInMeters")


class _DataFile(NamedTuple):
    """The core or an extension."""

    kind: str  # such as Occurrence or Event
    paths: list[Path]
    encoding: str
    dialect: dict[str, Any]
    header_lines: int
    width: int  # of the rows in the file
    columns: list[str]  # those in the file, then those that have only a default
    defaults: dict[int, str]
    key: int | None  # the column that joins an extension to the core

    def entries(self) -> Iterator[Entry]:
        for path in self.paths:
            for batch in grid(path, self.encoding, self.dialect):
                for index, (line, row) in enumerate(zip(batch.lines, batch.rows, strict=True)):
                    if line > self.header_lines and any(row):
                        yield line, self._cells(row), batch.problems.get(index) or self._problem(row)

    def _cells(self, row: Sequence[str]) -> list[str]:
        cells = [*row[: self.width], *[""] * (len(self.columns) - min(len(row), self.width))]
        for column, default in self.defaults.items():
            cells[column] = cells[column] or default
        return cells

    def _problem(self, row: Sequence[str]) -> str | None:
        if len(row) < self.width or any(row[self.width :]):
            return f"it has {len(row)} cells and the table has {self.width}: does a cell hold a separator?"
        return None


def descriptor_in(folder: Path) -> Path | None:
    """The meta.xml of a folder that is an archive, or that holds nothing but one."""
    visible = [path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX"))]
    path = (visible[0] if len(visible) == 1 else folder) / "meta.xml"
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return path if re.search(rb"<(\w+:)?archive\b", stream.read(8_192).replace(b"\0", b"")) else None


def read(descriptor: Path, options: ReadOptions, cleanup: ExitStack) -> Table:
    try:
        archive = ElementTree.parse(descriptor).getroot()
        elements = [*archive.findall("{*}core")[:1], *archive.findall("{*}extension")]
        by_name = {(element.findtext("{*}files/{*}location") or "").strip(): element for element in elements}
        if archive.find("{*}core") is None:
            raise InputError("its meta.xml names no core table: export the archive again")
        describe = partial(_described, folder=descriptor.parent, options=options)
        if options.layer:
            choices = {Path(name).stem: element for name, element in by_name.items()} | by_name
            chosen = describe(choices[named(options.layer, list(choices), "file")])
            return _table(chosen)._replace(part=chosen.paths[0].name)
        core = describe(elements[0])
        occurrences = next((describe(each) for each in elements if _term(each.get("rowType")) == "Occurrence"), None)
    except (ElementTree.ParseError, ValueError, TypeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"its meta.xml cannot be read ({error}): export the archive again") from None
    return _table(core) if core.kind == "Occurrence" or not occurrences else _joined(occurrences, core, cleanup)


def _term(address: str | None) -> str:
    return re.split(r"[/#:]", address or "")[-1]


def _described(element: ElementTree.Element, folder: Path, options: ReadOptions) -> _DataFile:
    """What meta.xml leaves unsaid is found from the file, since many archives do not keep to the format's defaults."""
    paths = [_inside(folder, (location.text or "").strip()) for location in element.findall("{*}files/{*}location")]
    if not paths:
        raise InputError("its meta.xml names no file for a table: export the archive again")
    encoding = encoding_of(paths[0], options.encoding or element.get("encoding"))
    encoding = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
    separator, quote = element.get("fieldsTerminatedBy"), element.get("fieldsEnclosedBy", '"')
    dialect = {"delimiter": _ESCAPES.get(separator, separator)} if separator else likeliest_dialect(paths[0], encoding)
    dialect |= {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}

    fields = element.findall("{*}field")
    indexed = {int(field.attrib["index"]): field for field in fields if "index" in field.attrib}
    header_lines = int(element.get("ignoreHeaderLines", int(not indexed)))
    first_row = next((row for batch in grid(paths[0], encoding, dialect) for row in batch.rows), [])
    if any(not 0 <= index < len(first_row) for index in indexed) and first_row:
        raise InputError(f"{paths[0].name} has {len(first_row)} columns, fewer than meta.xml says: export it again")
    keys = [int(each.get("index", 0)) for tag in ("id", "coreid") for each in element.findall(f"{{*}}{tag}")]
    key = next((index for index in keys if index < len(first_row)), None)
    names = list(first_row) if header_lines else ["id" if index == key else "" for index in range(len(first_row))]
    placed = indexed | dict(enumerate((field for field in fields if "index" not in field.attrib), len(first_row)))
    columns = [_term(placed[index].get("term")) if index in placed else name for index, name in enumerate(names)]
    columns += [_term(field.get("term")) for index, field in placed.items() if index >= len(names) and first_row]
    defaults = {index: field.attrib["default"] for index, field in placed.items() if field.get("default")}
    kind = _term(element.get("rowType"))
    return _DataFile(kind, paths, encoding, dialect, header_lines, len(names), distinct_names(columns), defaults, key)


def _inside(folder: Path, location: str) -> Path:
    path = (folder / location).resolve()
    if not path.is_relative_to(folder.resolve()) or not path.is_file():
        raise InputError(f"its meta.xml names {location[:80]!r}, which is not in the archive: export it again")
    return path


def _table(file: _DataFile) -> Table:
    detail = "; ".join(filter(None, [f"{file.paths[0].name} of a Darwin Core Archive", encoding_detail(file.encoding)]))
    return Table(file.columns, lambda: in_batches(file.entries()), detail=detail)


def _joined(occurrences: _DataFile, core: _DataFile, cleanup: ExitStack) -> Table:
    """The core waits in a file of its own, so that an archive of any size streams."""
    if occurrences.key is None or core.key is None:
        raise InputError("its meta.xml does not say which column joins the occurrences to the core: export it again")
    key, noun, core_key = occurrences.key, core.kind.lower() or "core row", f"{core.kind.lower()}ID"
    rows = cleanup.enter_context(closing(sqlite3.connect(scratch_folder(cleanup) / "core", check_same_thread=False)))
    rows.execute("CREATE TABLE core (id TEXT PRIMARY KEY, event_id TEXT, cells BLOB, problem TEXT, is_used INTEGER)")
    rows.execute("CREATE INDEX by_event ON core (event_id)")
    rows.executemany("INSERT OR IGNORE INTO core VALUES (?, ?, ?, ?, 0)", _keyed(core, core.key, core_key))
    rows.executemany(
        "UPDATE core SET is_used = 1 WHERE id = ?", ([cells[key]] for _, cells, _ in occurrences.entries())
    )
    (unused,) = rows.execute("SELECT count(*) FROM core WHERE NOT is_used").fetchone()

    # The column that joins them is no occurrence's id.
    own = [
        core_key if index == key and name in ("id", "coreid") else name
        for index, name in enumerate(occurrences.columns)
    ]
    columns = list(dict.fromkeys([*own, *(name for name in core.columns if name != "id")]))

    def entries() -> Iterator[Entry]:
        for line, cells, problem in occurrences.entries():
            found = rows.execute("SELECT cells, problem FROM core WHERE id = ?", [cells[key]]).fetchone()
            values = _with_ancestors(rows, orjson.loads(found[0])) if found else {}
            values |= {name: cell for name, cell in zip(own, cells, strict=True) if cell}
            lost = found[1] if found else f"its {noun} {cells[key]!r} is not in {core.paths[0].name}"
            yield line, [values.get(name, "") for name in columns], problem or lost

    detail = f"{occurrences.paths[0].name} of a Darwin Core Archive, each row with its {noun}"
    if unused:
        detail += (
            f"; {unused:,} rows of {core.paths[0].name} have no occurrence (--layer {core.paths[0].name} reads it)"
        )
    return Table(columns, lambda: in_batches(entries()), detail=detail)


def _keyed(core: _DataFile, key: int, core_key: str) -> Iterator[tuple[str, str, bytes, str | None]]:
    for line, cells, problem in core.entries():
        values = {name: cell for name, cell in zip(core.columns, cells, strict=True) if cell}
        where = f"line {line} of {core.paths[0].name}"
        yield cells[key], values.get(core_key) or cells[key], orjson.dumps(values), problem and f"{where}: {problem}"


def _with_ancestors(rows: sqlite3.Connection, event: dict[str, str]) -> dict[str, str]:
    parent = event
    for _ in range(_LONGEST_ANCESTRY):
        parent_id = parent.get("parentEventID")
        found = parent_id and rows.execute("SELECT cells FROM core WHERE event_id = ?", [parent_id]).fetchone()
        if not found:
            break
        parent = orjson.loads(found[0])
        terms = (*_AREA_TERMS, *_WITHHOLDING_TERMS, *(() if _POSITION_TERMS[0] in event else _POSITION_TERMS))
        event = {term: parent[term] for term in terms if term in parent} | event
    return event
