"""The options of every command that reads documents."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from geostore.files.options import ReadOptions


def _column(name: str, help: str, **settings: Any) -> Callable[..., Any]:
    return click.option(name, metavar="COLUMN", help=help, **settings)


_OPTIONS = [
    _column("--id", "The column of ids, or 'none'."),
    _column("--title", "The column of titles, or 'none'."),
    _column("--text", "A column of text. Repeat it for several.", multiple=True),
    _column("--lat", "The column of latitudes (or northings, with --crs)."),
    _column("--lon", "The column of longitudes (or eastings, with --crs)."),
    _column("--position", "One column with both coordinates, WKT or GeoJSON, or 'none'."),
    click.option("--axes", type=click.Choice(["lat,lon", "lon,lat"]), help="The order within that one column."),
    click.option("--crs", metavar="CRS", help="The coordinate system of the positions, such as EPSG:25832."),
    _column("--uncertainty", "How far off each position may be, in km unless the column says metres."),
    _column("--within-column", "One column that confines each row, in place of its area columns, or 'none'."),
    click.option("--columns", metavar="A,B", multiple=True, help="Store and export only these columns, and the id."),
    _column("--group-by", "Join the rows that share this value, such as an author's posts, into one document."),
    click.option("--include-withheld", is_flag=True, help="Use Darwin Core rows marked as withheld or generalised."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option("--layer", metavar="NAME", help="The layer of a spatial file, or the file within an archive."),
    click.option("--table", metavar="NAME", help="The table or view, where FILE is a postgresql:// URL."),
    click.option("--query", metavar="SQL", help="A query, where FILE is a postgresql:// URL."),
    click.option("--geo-tags", metavar="FILE", help="A geo_tags dump with the positions for a Wikipedia dump."),
    click.option("--format", metavar="EXTENSION", help="Read the input as this format, such as csv or jsonl."),
    click.option("--encoding", metavar="NAME", help="The encoding of a text file, such as cp1252."),
]


def read_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options above, and pass them to the command as one argument, `options`."""

    @wraps(command)
    def with_options(*arguments: Any, **settings: Any) -> Any:
        stated = {name: settings.pop(name) for name in ReadOptions._fields}
        stated["columns"] = tuple(name for names in stated["columns"] for name in names.split(",") if name)
        return command(*arguments, options=ReadOptions(**stated), **settings)

    for option in reversed(_OPTIONS):
        with_options = option(with_options)
    return with_options
