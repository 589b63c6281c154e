"""Reads another system's answers: an id, a latitude and a longitude for each document, and perhaps a radius."""

from collections.abc import Collection, Sequence
from math import nan
from typing import Any

from geostore.errors import InputError
from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field, fields_of, sample_rows
from geostore.files.opening.failures import explained
from geostore.files.options import ReadOptions
from geostore.files.positions.distances import distances_km
from geostore.files.positions.parsing import PositionReader
from geostore.files.reading import open_table
from geostore.files.table import Batch, listing
from geostore.files.values import as_labels

Answer = tuple[float, float, float]  # latitude, longitude and radius in km, or NaN


def read_predictions(what: Any, id_columns: Sequence[str] = ()) -> dict[str, Answer]:
    """The id is the first of `id_columns` that there is, or else the column `id`, or else the row's number."""
    answers: dict[str, Answer] = {}
    with open_table(what, ReadOptions()) as opened, explained(opened.label):
        fields = fields_of(opened.table, sample_rows(opened.table))
        id = _first(fields, *([synonyms.squeezed(name)] for name in id_columns), ["id"])
        lat, lon = _first(fields, ["geolat"], synonyms.LAT), _first(fields, ["geolon"], synonyms.LON)
        radius, source = _first(fields, ["georadiuskm"], ["radiuskm"]), _first(fields, ["geosource"])
        if not (lat and lon):
            raise InputError(f"name the answers' columns geo_lat and geo_lon: it has {listing(opened.table.columns)}")
        for batch in opened.table.batches():
            if source and "given" in source.cells(batch.rows):
                raise InputError(
                    "its rows were given their true positions: geocode a copy of the test file without them"
                )
            numbers = map(str, range(len(answers) + 1, len(answers) + 1 + len(batch.rows)))
            ids = as_labels(id.cells(batch.rows)) if id else numbers
            for line, own, answer in zip(batch.lines, ids, _answers(batch, lat, lon, radius), strict=True):
                if own and answers.setdefault(own, answer) is not answer:
                    raise InputError(f"line {line} repeats the id {own!r}: keep one answer for each document")
    return answers


def _answers(batch: Batch, lat: Field, lon: Field, radius: Field | None) -> list[Answer]:
    reader = PositionReader([lat, lon])
    written = reader.as_written(batch.rows)  # 0, 0 is an answer like any other here
    for index, problem in sorted((reader.checked(written).problems | batch.problems).items()):
        raise InputError(f"line {batch.lines[index]}: {problem}")
    radii = distances_km(radius, batch.rows) if radius else [None] * len(batch.rows)
    return [
        (nan, nan, nan) if north is None or east is None else (north, east, nan if km is None else km)
        for north, east, km in zip(written.lats, written.lons, radii, strict=True)
    ]


def _first(fields: Sequence[Field], *choices: Collection[str]) -> Field | None:
    return next((field for wanted in choices for field in fields if synonyms.squeezed(field.name) in wanted), None)
