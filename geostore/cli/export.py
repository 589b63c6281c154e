from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._terminal import say, tidy_if_terminated


@click.command()
@_options.collection
@_options.output
@_options.mentions_output
@_options.darwin_core
@click.option("--box", "--bbox", help="Only results inside this box.", **_options.numbers("W", "S", "E", "N"))
@click.option("--near", help="Only results within KM of this point.", **_options.numbers("LAT", "LON", "KM"))
@_options.max_radius
@click.option("--search", metavar="WORDS", help='Only texts or places with these words, "a phrase", or and -word.')
@click.option("--in", "area", metavar="AREA", help="Only results in this country or region, such as Texas or FR.")
@click.option("--source", metavar="KIND", help="Only given, predicted or unlocated rows, or several, as A,B.")
@click.option("--since", metavar="DATE", help="Only rows from this year, month or day on, such as 2024-03.")
@click.option("--until", metavar="DATE", help="Only rows up to the end of this year, month or day.")
@click.option("--date-column", metavar="COLUMN", help="The column for --since and --until, if there are several.")
@click.option("--no-wait", is_flag=True, help="Write queued rows as unlocated, and do not wait for them.")
@tidy_if_terminated()
def command(
    collection: str | None, output: str | None, mentions: str | None, no_wait: bool, darwin_core: bool, **filters: Any
) -> None:
    """Write a collection's rows with their locations.

    Rows come in the order of their files: as CSV to standard output, or to OUT. With --mentions and no OUT, only
    the mentions are written. The filters choose the documents whose mentions those are.
    """
    from geostore.cli._client import open_client

    client = open_client()
    client.check_export(collection, output)
    if mentions is not None:
        if output:
            _options.check_apart(output, mentions)
        say(_summaries.mentions_written(client.export_mentions(collection, mentions, not no_wait, **filters), mentions))
        if not output:
            return
    if not no_wait:
        client.wait(collection)
    say(_summaries.written(client.export(collection, output, darwin_core, **filters), output))
