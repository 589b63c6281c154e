"""Results in Darwin Core's own columns: how `--darwin-core` fills them, and how its predictions are known again.

Only empty cells are filled. A prediction is marked as one, with a code for its point, in a georeference column.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from math import ceil
from typing import Any

from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field
from geostore.files.positions.parsing import PositionReader, Positions, Rows
from geostore.files.positions.row_systems import RowSystemReader, datum_projection
from geostore.files.round_trip.copies import is_copy
from geostore.files.round_trip.geo_columns import check_code, checked_point
from geostore.files.rows import OutputRow
from geostore.files.values import as_labels, is_blank, is_withholding

_LAT, _LON, _DATUM = "decimalLatitude", "decimalLongitude", "geodeticDatum"
_UNCERTAINTY = "coordinateUncertaintyInMeters"
_BY, _DATE, _STATUS = "georeferencedBy", "georeferencedDate", "georeferenceVerificationStatus"
_PROTOCOL, _SOURCES, _REMARKS = "georeferenceProtocol", "georeferenceSources", "georeferenceRemarks"
TERMS = (_LAT, _LON, _DATUM, _UNCERTAINTY, _BY, _DATE, _PROTOCOL, _SOURCES, _REMARKS, _STATUS)

_MARKED_TERMS = (_REMARKS, _PROTOCOL, _SOURCES, _BY)  # the first that is empty takes the mark
_MARK = re.compile(r"geostore prediction (p[\da-f]{15})(?: (p[\da-f]{15}))?", re.IGNORECASE)
_PREDICTED_BY = "geostore"
_PREDICTION_PROTOCOL = "Predicted by geostore {} from the locality; point-radius, meant to hold nine times in ten"
_CORRECTION_PROTOCOL = "Placed by a person in geostore {}"
_PREDICTION_SOURCES = "GeoNames; Natural Earth; the collection's own gazetteer and georeferenced records"
_CORRECTION_SOURCES = "The reviewer's own judgement"
_EXPORTED_NULLS = ("NA", "NULL", "NaN", "\\N")  # how R and databases write an empty cell


def filled(columns: Sequence[str], batches: Iterable[list[OutputRow]]) -> tuple[list[str], Iterator[list[OutputRow]]]:
    """The columns with any of `TERMS` that they lack, and the rows with those filled."""
    filler = _Filler(columns)
    return filler.columns, ([filler.row(row) for row in rows] for rows in batches)


class _Filler:
    def __init__(self, columns: Sequence[str]) -> None:
        names = [synonyms.squeezed(name) for name in columns]
        self.columns = [*columns, *(term for term in TERMS if term.lower() not in names)]
        names = [synonyms.squeezed(name) for name in self.columns]
        self._at = {term: names.index(term.lower()) for term in TERMS}
        self._withholding = [index for index, name in enumerate(names) if name in synonyms.WITHHELD]
        self._version = version("geostore")

    def row(self, row: OutputRow) -> OutputRow:
        cells = [*row.values, *[None] * (len(self.columns) - len(row.values))]
        if row.lat is None or row.lon is None:
            return row._replace(values=cells)
        is_ours = row.source == "predicted" or row.corrected_by is not None
        if any(is_withholding(cells[index]) for index in self._withholding):
            hidden = OutputRow(cells, None, None, None, None, None, None, "unlocated", "its position is withheld")
            return hidden if is_ours else row._replace(values=cells)
        empty = {term for term, index in self._at.items() if _is_empty(cells[index])}
        if not {_LAT, _LON} <= empty:
            return (
                _unwritten(row, cells, "it or decimalLongitude is not empty") if is_ours else row._replace(values=cells)
            )

        values = self._position(row.lat, row.lon, row.radius_km, cells[self._at[_DATUM]])
        if row.source == "predicted":
            marked = next((term for term in _MARKED_TERMS if term in empty), None)
            if not marked:  # unmarked, it would come back as an example
                return _unwritten(row, cells, "no georeference column is free to say that it is predicted")
            values |= self._prediction(row)
            if doubt := self._uncertainty_note(cells, row.radius_km):
                values[marked], row = f"{values[marked]}; {doubt}", _noted(row, doubt)
            # In another datum the point has a second code, as it may come back in either.
            points: list[tuple[Any, Any]] = [(row.lat, row.lon), (values[_LAT], values[_LON])]
            codes = dict.fromkeys(check_code(*point) for point in points)
            values[marked] = f"{values[marked]} (geostore prediction {' '.join(codes)})"
        elif is_ours:
            values |= self._correction(row)
        for term in empty & values.keys():
            cells[self._at[term]] = values[term]
        return row._replace(values=cells)

    @staticmethod
    def _position(lat: float, lon: float, radius_km: float | None, datum: Any) -> dict[str, Any]:
        """In the datum that the row already states, since that cell is not changed."""
        if projection := datum_projection(as_labels([datum])[0]):
            lon, lat = projection.from_degrees(lon, lat)
        values = {_LAT: round(lat, 6), _LON: round(lon, 6), _DATUM: "EPSG:4326"}
        return values | ({_UNCERTAINTY: _metres(radius_km)} if radius_km else {})

    def _uncertainty_note(self, cells: list[Any], radius_km: float | None) -> str | None:
        """An uncertainty that was there is not changed, though it was never measured for the predicted point."""
        if not radius_km or _is_empty(cells[self._at[_UNCERTAINTY]]):
            return None
        return f"this point's uncertainty is {_metres(radius_km)} m, whatever {_UNCERTAINTY} says"

    def _prediction(self, row: OutputRow) -> dict[str, Any]:
        where = ", ".join(dict.fromkeys(filter(None, [row.place, row.county, row.region, row.country])))
        return {
            _BY: _PREDICTED_BY,
            _DATE: row.dated and row.dated.isoformat(),
            _PROTOCOL: _PREDICTION_PROTOCOL.format(self._version),
            _SOURCES: _PREDICTION_SOURCES,
            _REMARKS: "; ".join(filter(None, [f"In or near {where}" if where else "No named place", row.note])),
            _STATUS: "requires verification",
        }

    def _correction(self, row: OutputRow) -> dict[str, Any]:
        return {
            _BY: row.corrected_by,
            _DATE: row.dated and row.dated.isoformat(),
            _PROTOCOL: _CORRECTION_PROTOCOL.format(self._version),
            _SOURCES: _CORRECTION_SOURCES,
            _REMARKS: "Placed or confirmed in a review of predicted positions",
            _STATUS: "verified by data custodian",
        }


def _unwritten(row: OutputRow, cells: list[Any], reason: str) -> OutputRow:
    return _noted(row, f"not written to decimalLatitude, as {reason}")._replace(values=cells)


def _noted(row: OutputRow, note: str) -> OutputRow:
    return row._replace(note=f"{row.note}; {note}" if row.note else note)


def _is_empty(cell: Any) -> bool:
    return is_blank(cell) or cell in _EXPORTED_NULLS


def _metres(km: float) -> int:
    return ceil(round(km * 1_000, 3))


def marked_fields(fields: Sequence[Field]) -> list[Field]:
    """The columns in which a row may be marked as a prediction."""
    return [field for field in fields if synonyms.squeezed(field.name) in map(str.lower, _MARKED_TERMS)]


def forget_predictions(
    fields: Sequence[Field], rows: Rows, positions: Positions, reader: PositionReader | None
) -> None:
    """Take out the positions that geostore predicted. One that a person has since moved stays."""
    for index, cells in enumerate(zip(*(field.cells(rows) for field in fields), strict=True)):
        lat, lon, said = positions.lats[index], positions.lons[index], [cell for cell in cells if type(cell) is str]
        if lat is None or lon is None or _PREDICTED_BY not in (text := " ".join(said).lower()):
            continue
        mark = _MARK.search(text)
        # Without the column that held the code, a move cannot be seen.
        is_prediction = _PREDICTED_BY in said or "predicted by geostore" in text
        if mark:
            is_prediction = any(is_copy((lat, lon), checked_point(code), 0) for code in mark.groups())
            if not is_prediction and mark[2] and isinstance(reader, RowSystemReader):
                # Rounding shows only in the cells' own numbers, before they are moved to WGS 84.
                is_prediction = is_copy(reader.in_own_datum(rows[index]), checked_point(mark[2]), 0)
        if is_prediction:
            positions.lats[index] = positions.lons[index] = None
