from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._terminal import say


@click.command()
@_options.collection
@_options.output
@click.option("--box", "--bbox", help="Only results inside this box.", **_options.numbers("W", "S", "E", "N"))
@click.option("--near", help="Only results within KM of this point.", **_options.numbers("LAT", "LON", "KM"))
@_options.max_radius
@click.option("--no-wait", is_flag=True, help="Write queued rows as unlocated, and do not wait for them.")
def command(collection: str | None, output: str | None, no_wait: bool, **filters: Any) -> None:
    """Write a collection's rows with their locations.

    Rows come in the order of their files: as CSV to standard output, or to OUT.
    """
    from geostore.cli._client import open_client

    client = open_client()
    client.check_export(collection, output)
    if not no_wait:
        client.wait(collection)
    say(_summaries.written(client.export(collection, output, **filters), output))
