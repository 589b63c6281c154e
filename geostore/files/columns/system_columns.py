"""Finds the columns that say how to read a row's position: its datum, its UTM zone, and its verbatim coordinates."""

import math
from collections.abc import Sequence

from geostore.files.columns import synonyms
from geostore.files.columns.fields import Field
from geostore.files.positions.parsing import PositionReader, Rows
from geostore.files.positions.row_systems import RowSystemReader
from geostore.files.values import as_labels

_FAR_DEGREES = 2.0
_LEAST_METRES = 1_000


def with_row_systems(reader: PositionReader, fields: Sequence[Field], sample: Rows) -> PositionReader:
    """The reader itself, if the table has no such columns. A CRS that the user names overrules the datums."""
    by_name = {synonyms.squeezed(field.name): field for field in reversed(fields)}

    def first(names: Sequence[str]) -> Field | None:
        return next((by_name[name] for name in names if name in by_name), None)

    # In German, a column called Datum holds dates.
    datum = first(synonyms.DATUM) or _unless_dates(first(["datum"]))
    verbatim_datum = first(["verbatimsrs"]) or datum
    if synonyms.squeezed(reader.fields[0].name).startswith("verbatim"):
        datum = verbatim_datum
    written = reader.as_written(sample)
    is_in_metres = any(abs(value) > _LEAST_METRES for value in filter(None, written.lats))
    zone = first(synonyms.UTM_ZONE) if is_in_metres else None
    own = RowSystemReader(reader.fields, reader.axes, None, reader.letter_o, datum, zone, first(synonyms.HEMISPHERE))
    if reader.projection:
        if not (zone and _holds_zones(zone) and reader.projection.utm_zone):
            return reader
        own.usual_band = "north" if reader.projection.utm_zone.endswith("N") else "south"
        own.datum, own.usual_datum = None, reader.projection.name
    elif zone and not _holds_zones(zone):
        own.zone = None
    if own.zone:
        own.settle_hemisphere(sample)

    others = [
        RowSystemReader([by_name[name] for name in names], None, None, reader.letter_o, verbatim_datum)
        for names in synonyms.VERBATIM_POSITIONS
        if all(name in by_name and by_name[name] not in reader.fields for name in names)
    ]
    own.others = [other for other in others if _agree(own, other, sample)]
    return own if own.datum or own.zone or own.others else reader


def _unless_dates(field: Field | None) -> Field | None:
    labels = as_labels(field.filled) if field else []
    return field if labels and all(label and label[0].isalpha() for label in labels) else None


def _holds_zones(field: Field) -> bool:
    """Not the zones of a park or a town plan."""
    labels = [label or "" for label in as_labels(field.filled)]
    is_called_utm = synonyms.squeezed(field.name) not in ("zone", "zona")
    return is_called_utm or sum(label[:2].isdigit() and not label[2:3].isdigit() for label in labels) > len(labels) / 2


def _agree(reader: PositionReader, other: PositionReader, sample: Rows) -> bool:
    """Verbatim coordinates often lack their hemisphere, which the rows that have both kinds show."""
    one, two = reader.read(sample), other.read(sample)
    both = [row for row in zip(one.lats, one.lons, two.lats, two.lons, strict=True) if None not in row]
    return sum(math.dist(row[:2], row[2:]) > _FAR_DEGREES for row in both) <= len(both) / 5  # type: ignore[arg-type]
