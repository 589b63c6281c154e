"""A pandas frame in, and a GeoDataFrame out with the same rows, the same index and the `geo_` columns."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from geostore.client.documents.files import FileMethods
from geostore.errors import GeostoreError, InputError
from geostore.files.options import NO_COLUMN, ReadOptions
from geostore.files.rows import OutputRow
from geostore.store import collections


class FrameMethods(FileMethods):
    def geocode_frame(
        self,
        frame: Any,
        collection: str | None = None,
        *,
        text: str | Sequence[str] = (),
        options: ReadOptions | None = None,
        **settings: Any,
    ) -> Any:
        """Geocode a frame or a series, learning from its rows that have a position. A missing text is unlocated.

        `text` names the column of text, and `settings` are those of `geocode`. With no collection, nothing is kept.
        """
        from geostore.files.round_trip.geo_columns import GEO_COLUMNS, geo_cells

        try:
            import geopandas
            import pandas
        except ImportError:
            raise GeostoreError("A GeoDataFrame needs GeoPandas: run `pip install geopandas`.") from None
        if isinstance(frame, pandas.Series):
            frame = frame.to_frame("text" if frame.name is None else frame.name)
            text = str(frame.columns[0])
        if not isinstance(frame, pandas.DataFrame):
            raise InputError(
                f"Give a pandas frame or series, not a {type(frame).__name__}: `geocode` takes other sources."
            )
        options = options or ReadOptions()
        if options.group_by or not settings.get("wait", True):
            raise InputError("`geocode_frame` waits, and answers each row: for `group_by` or `wait`, use `geocode`.")
        if text:
            options = options._replace(text=(text,) if isinstance(text, str) else tuple(text))
        rows = self._answers(frame, collection, options, settings) if len(frame) else []

        cells = dict(zip(GEO_COLUMNS, geo_cells(rows) if rows else [[]] * len(GEO_COLUMNS), strict=True))
        located = pandas.DataFrame(frame, copy=True)
        for name, kind in GEO_COLUMNS.items():
            located[name] = pandas.Series(cells[name], dtype=float if kind is float else object).to_numpy()
        points = geopandas.points_from_xy(located["geo_lon"], located["geo_lat"], crs=4326)
        points[located["geo_lat"].isna().to_numpy()] = None
        column = _geometry_column(frame)
        located[column] = points
        return geopandas.GeoDataFrame(located, geometry=column)

    def _answers(self, frame: Any, collection: str | None, options: ReadOptions, settings: Any) -> list[OutputRow]:
        name = collection or f"frame-{uuid4().hex[:12]}"
        if collection is None:  # the index tells the rows apart, so ids that repeat do no harm
            options = options._replace(id=options.id or NO_COLUMN)
        try:
            geocoded = self.geocode(frame, collection=name, options=options, **settings)
            with self._answered(geocoded) as (_, batches):
                return [_unlocated_if_empty(row) for rows in batches for row in rows]
        finally:
            if collection is None:
                with self.session.connected() as connection, suppress(InputError):  # a refused frame made none
                    collections.remove(connection, collections.named(connection, name).id)


def _unlocated_if_empty(row: OutputRow) -> OutputRow:
    is_empty = row.source == "rejected" and (row.note or "").endswith("no text")
    return row._replace(source="unlocated", note="no text") if is_empty else row


def _geometry_column(frame: Any) -> str:
    """The user's own shapes stay as they are, and the points of an earlier output are replaced."""
    if "geo_source" in frame.columns:
        return getattr(frame, "active_geometry_name", None) or "geometry"
    return "geo_point" if "geometry" in frame.columns else "geometry"
