"""What a user may say about an input. Whatever is left out is found from the input itself."""

from typing import NamedTuple

NO_COLUMN = "none"  # as the id, title or position: there is no such column, whatever the names suggest


class ReadOptions(NamedTuple):
    """Each field is the command-line option of the same name."""

    id: str | None = None
    title: str | None = None
    text: tuple[str, ...] = ()
    lat: str | None = None
    lon: str | None = None
    position: str | None = None  # one column that holds both coordinates, or a geometry
    axes: str | None = None  # "lat,lon" or "lon,lat": the order within that column
    crs: str | None = None
    uncertainty: str | None = None
    within_column: str | None = None
    columns: tuple[str, ...] = ()
    group_by: str | None = None
    include_withheld: bool = False
    sheet: str | None = None
    layer: str | None = None
    table: str | None = None
    query: str | None = None
    geo_tags: str | None = None
    format: str | None = None
    encoding: str | None = None
