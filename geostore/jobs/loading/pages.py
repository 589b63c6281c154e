"""A run of a file's rows in, and out come the columns that the store's merge takes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from geostore.files.rows import Row, Shown, Source
from geostore.jobs import naming
from geostore.jobs.loading import original_values
from geostore.jobs.loading.identity import RowIds
from geostore.store.documents.merging import Incoming

_PAGE_ROWS = 20_000  # the examples of a page are stored in order of cell, which pays in long runs
_PAGE_CHARACTERS = 5_000_000
# With fewer, PostgreSQL has worked out their cells, and a worker their names, before the engine is imported.
_EXAMPLES_WORTH_THE_ENGINE = 20_000


class Page(NamedTuple):
    number: int
    rows: list[Row]
    ids: list[str]
    problems: dict[int, str]  # by index, for the rows that cannot be used
    incoming: Incoming | None  # the others


def pages_of(source: Source, row_ids: RowIds) -> Iterator[Page]:
    pack, examples = original_values.packer(source), 0
    for number, rows in enumerate(_runs(source)):
        cells = list(map(pack, rows))
        ids, problems = row_ids.assign(rows, [attributes for attributes, _ in cells])
        usable = [index for index in range(len(rows)) if index not in problems] if problems else None
        columns = (rows, ids, cells) if usable is None else ([each[i] for i in usable] for each in (rows, ids, cells))
        incoming = None if usable == [] else _incoming(*columns)
        if incoming:
            examples += (own := len(incoming.lat) - incoming.lat.count(None))
            if own and examples > _EXAMPLES_WORTH_THE_ENGINE:
                incoming = _with_cells_and_names(incoming)
        yield Page(number, rows, ids, problems, incoming)


def _runs(source: Source) -> Iterator[list[Row]]:
    run: list[Row] = []
    characters = 0
    for rows in source.batches():
        run += rows
        characters += sum([len(row.text) for row in rows])
        if len(run) >= _PAGE_ROWS or characters >= _PAGE_CHARACTERS:
            yield run
            run, characters = [], 0
    if run:
        yield run


def _incoming(rows: Sequence[Row], ids: Sequence[str], cells: Sequence[tuple[bytes, bytes]]) -> Incoming:
    column = dict(zip(Row._fields, zip(*rows, strict=True), strict=True))
    attributes, originals = zip(*cells, strict=True)
    incoming = Incoming(
        **{name: column[name] for name in ("title", "text", "lat", "lon", "uncertainty_km", "within")},
        id=ids,
        attributes=attributes,
        originals=originals,
        cell=(),
        names=(),
        has_own_id=list(map(bool, column["id"])),
    )
    return _as_output(incoming, rows) if any(column["shown"]) else incoming


def _as_output(incoming: Incoming, rows: Sequence[Row]) -> Incoming:
    """A moved point is a correction, which leaves the row's own position as it is."""
    shown = [row.shown or Shown() for row in rows]
    points = [None if row.lat is None or row.lon is None else (row.lat, row.lon) for row in rows]
    own = [
        each.pasted or (each.own if row.moved else point) for row, each, point in zip(rows, shown, points, strict=True)
    ]
    return incoming._replace(
        lat=[point[0] if point else None for point in own],
        lon=[point[1] if point else None for point in own],
        is_pasted=[each.pasted is not None for each in shown],
        is_output=[True] * len(rows),
        own=[each.own for each in shown],
        shown=[each.written for each in shown],
        moved=[point if row.moved else None for row, point in zip(rows, points, strict=True)],
    )


def _with_cells_and_names(incoming: Incoming) -> Incoming:
    """Naming a stored row would write it a second time. The merge passes over both for a row with no position."""
    from geostore.grids.healpix import finest_cells

    lat, lon, radius_km = np.nan_to_num(np.array([incoming.lat, incoming.lon, incoming.uncertainty_km], float))
    columns = ([name or "" for name in column] for column in naming.names_at(lat, lon, radius_km))
    names = list(map("\t".join, zip(*columns, strict=True)))
    return incoming._replace(cell=finest_cells(lat, lon).tolist(), names=names)
