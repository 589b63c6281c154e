"""Turns a table's cells into rows with an id, a text and a position, or with the reason why not."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

from geostore.files.columns.area_columns import area_labels
from geostore.files.columns.fields import Field
from geostore.files.columns.markup import readable
from geostore.files.columns.roles import column_roles
from geostore.files.limits import DOCUMENT_TOO_LONG, MAX_DOCUMENT_CHARACTERS, MAX_ID_CHARACTERS
from geostore.files.opening.failures import explained
from geostore.files.options import ReadOptions
from geostore.files.positions.distances import distances_km
from geostore.files.positions.parsing import Positions, Rows
from geostore.files.positions.plausibility import PositionCheck
from geostore.files.round_trip.darwin_core import forget_predictions
from geostore.files.rows import Row
from geostore.files.table import Batch, Table
from geostore.files.values import as_labels, is_withholding


class TableSource:
    """The `Source` of every format."""

    def __init__(self, table: Table, options: ReadOptions, identity: str, name: str, label: str) -> None:
        self._table = table
        self._label = label
        self.roles = roles = column_roles(table, options)
        self.identity = identity
        self.name = name
        self.choice = str(roles)
        self.columns = [field.name for field in roles.kept]
        self.read_columns = [field.name for field in roles.kept if field in roles.read_fields]

    def batches(self) -> Iterator[list[Row]]:
        return (rows for _, rows in self.batches_with_cells())

    def batches_with_cells(self, needs_text: bool = True) -> Iterator[tuple[Rows, list[Row]]]:
        position = self.roles.position
        check = position and PositionCheck(position, self.roles.is_position_confirmed)
        with explained(self._label):
            for batch in self._table.batches():
                if position and check:
                    written = position.as_written(batch.rows)
                    check.see(written)
                    positions = position.checked(written)
                else:
                    positions = Positions([None] * len(batch.rows), [None] * len(batch.rows), {})
                yield batch.rows, self._rows(batch, positions, needs_text)

    def _rows(self, batch: Batch, positions: Positions, needs_text: bool) -> list[Row]:
        roles, cells = self.roles, batch.rows
        forget_predictions(roles.marks, cells, positions, roles.position)
        moved, shown = roles.answers.apply(cells, positions) if roles.answers else (set(), [])
        titles = self._text([roles.words.title] if roles.words.title else [], cells, " ")
        texts = self._text(roles.words.text, cells, "\n")
        if roles.words.places:
            texts = _joined([texts, self._text(roles.words.places, cells, ", ")], "\n")
        if roles.areas.fields and not all(texts):  # a row with nothing but its areas is located at them
            areas = self._text(roles.areas.fields[::-1], cells, ", ")
            texts = [text if text or title else own for text, title, own in zip(texts, titles, areas, strict=True)]
        ids = as_labels(roles.id.cells(cells)) if roles.id else [None] * len(cells)

        problems = _size_problems(ids, titles, texts) if needs_text else {}
        problems |= positions.problems | self._withheld(cells) | batch.problems
        reasons: list[str | None] = [None] * len(cells)
        for index, problem in problems.items():
            reasons[index] = problem
            positions.lats[index] = positions.lons[index] = None
            moved.discard(index)
        columns = (
            batch.lines,
            self._values(cells),
            ids,
            titles,
            texts,
            positions.lats,
            positions.lons,
            self._uncertainties_km(cells),
            self._within(cells),
            map(moved.__contains__, range(len(cells))) if moved else repeat(False),
            reasons,
            shown or repeat(None),
        )
        # As Row._make, without a Python call for each row.
        return list(map(tuple.__new__, repeat(Row), zip(*columns, strict=False)))

    def _text(self, fields: Sequence[Field], cells: Rows, separator: str) -> list[str]:
        parts = [readable(field.cells(cells), self._table.is_plain_text) for field in fields]
        return _joined(parts, separator) if parts else [""] * len(cells)

    def _uncertainties_km(self, cells: Rows) -> Iterable[float | None]:
        """Collections write 0 for an uncertainty that is not known."""
        field, position = self.roles.uncertainty, self.roles.position
        if not field:
            return repeat(None)
        return [km or None for km in distances_km(field, cells, position.fields if position else ())]

    def _within(self, cells: Rows) -> Iterable[str | None]:
        if self.roles.within:
            return area_labels(self.roles.within, cells)
        return self.roles.areas.within(cells) if self.roles.areas.fields else repeat(None)

    def _values(self, cells: Rows) -> Rows:
        if len(self.columns) == len(self._table.columns) + self._table.has_geometry:
            return cells
        indexes = [field.column for field in self.roles.kept]
        return [[row[index] for index in indexes] for row in cells]

    def _withheld(self, cells: Rows) -> dict[int, str]:
        return {
            index: f"{field.name} marks it as withheld or generalised: --include-withheld uses it all the same"
            for field in self.roles.withheld
            for index, cell in enumerate(field.cells(cells))
            if is_withholding(cell)
        }


def _joined(parts: list[list[str]], separator: str) -> list[str]:
    return parts[0] if len(parts) == 1 else [separator.join(filter(None, row)) for row in zip(*parts, strict=True)]


def _size_problems(ids: Sequence[str | None], titles: list[str], texts: list[str]) -> dict[int, str]:
    problems = {}
    if not all(texts) or max(map(len, texts), default=0) + max(map(len, titles), default=0) > MAX_DOCUMENT_CHARACTERS:
        for index, (title, text) in enumerate(zip(titles, texts, strict=True)):
            if not 0 < len(title) + len(text) <= MAX_DOCUMENT_CHARACTERS:
                problems[index] = DOCUMENT_TOO_LONG if title or text else "no text"
    if max(map(len, filter(None, ids)), default=0) > MAX_ID_CHARACTERS:
        too_long = f"the id is past the limit of {MAX_ID_CHARACTERS} characters"
        problems |= {index: too_long for index, id in enumerate(ids) if id and len(id) > MAX_ID_CHARACTERS}
    return problems
