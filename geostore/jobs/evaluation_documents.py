"""Reads the documents that have a position, from a collection or from files, without storing anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from geostore.errors import InputError
from geostore.evaluation.documents import Document
from geostore.files.rows import Row, Source
from geostore.files.values import as_labels, is_missing
from geostore.jobs.loading.identity import RowIds
from geostore.store.documents import example_rows
from geostore.store.server.database import Connection

_REJECTIONS_NAMED = 20


class Extras(NamedTuple):
    """What to keep besides text and position."""

    group: str | None  # the column
    anchors: bool

    def of(self, cells: Mapping[str, Any]) -> list[str]:
        names = (self.group, *(("anchors", "anchor_contexts") if self.anchors else ()))
        return [_cell(cells, name) if name else "" for name in names]


def from_collection(connection: Connection, collection_id: int, extras: Extras) -> list[Document]:
    rows = example_rows.read(connection, collection_id, any(extras))
    return [Document(*row[:-1], *extras.of({"id": row[0], "title": row[1]} | row[-1])) for row in rows]


def from_source(source: Source, extras: Extras, say: Callable[[str], None]) -> tuple[list[Document], int]:
    """The documents, and how many rows were rejected. A row's number stands in for a missing id."""
    documents, rejected, number = [], 0, 0
    for number, (row, problem) in enumerate(_with_problems(source), 1):
        if problem:
            rejected += 1
            if rejected <= _REJECTIONS_NAMED:
                say(f"{source.name}, line {row.line}: rejected: {problem}")
        elif row.lat is not None and row.lon is not None:
            cells = dict(zip(source.columns, row.values, strict=True)) if any(extras) else {}
            own = row.id or str(number), row.title, row.text, row.lat, row.lon, row.uncertainty_km, row.within
            documents.append(Document(*own, *extras.of(cells)))
    if rejected > _REJECTIONS_NAMED:
        say(f"{source.name}: {rejected - _REJECTIONS_NAMED:,} more rows were rejected.")
    if not documents:
        raise InputError(f"{source.name} has no rows with a text and a position, which an evaluation needs.")
    if unplaced := number - len(documents) - rejected:
        say(f"{source.name}: rows left out for having no position: {unplaced:,}.")
    return documents, rejected


def check_group(column: str | None, *sides: Sequence[Document]) -> None:
    if column and any(side and not any(document.group for document in side) for side in sides):
        raise InputError(f"No document has a value in the column {column!r}: check the name given to --group.")


def _with_problems(source: Source) -> Iterator[tuple[Row, str | None]]:
    ids = RowIds()
    for rows in source.batches():
        problems = ids.assign(rows, [b""] * len(rows))[1]
        yield from ((row, problems.get(index)) for index, row in enumerate(rows))


def _cell(cells: Any, name: str) -> str:
    """In whatever letter case. `user.name` looks inside the column `user`."""
    if not isinstance(cells, Mapping):
        return ""
    folded = {key.casefold(): cell for key, cell in cells.items()}
    if name.casefold() not in folded:
        outer, dot, inner = name.partition(".")
        return _cell(folded.get(outer.casefold()), inner) if dot else ""
    cell = cells.get(name, folded[name.casefold()])
    return "" if is_missing(cell) else as_labels([cell])[0] or ""
