from typing import Any

import click

from geostore.cli import _options
from geostore.cli._summaries import ROWS_REJECTED
from geostore.cli._terminal import counted, say

_NAMED_AT_MOST = 20


@click.command()
@click.argument("table")
@click.option("--id", metavar="COLUMN", required=True, help="A column with a unique index.")
@click.option("--text", metavar="COLUMN", required=True, multiple=True, help="A column of text. Repeat it for several.")
@click.option("--title", metavar="COLUMN", help="The column of titles.")
@click.option("--lat", metavar="COLUMN", help="Latitudes. A row that has a position is an example.")
@click.option("--lon", metavar="COLUMN", help="Longitudes.")
@click.option("--geom", metavar="COLUMN", help="A geometry column, in place of --lat and --lon.")
@click.option("--fill", metavar="COLUMN", help="A geometry column to write results to, where it is empty.")
@_options.collection
@_options.no_wait
def command(table: str, collection: str | None, no_wait: bool, **columns: Any) -> None:
    """Keep a table of your own geocoded.

    TABLE is in the store's database. Its present rows are geocoded, and then its inserts, changes and deletes are
    followed until `geostore unwatch`. The collection is named after the table unless -c names one.
    """
    from geostore.cli._client import open_client
    from geostore.client.watching import watch
    from geostore.store.documents import watches

    client = open_client()
    state = watch(client, table, collection, watches.Columns(**columns), wait=not no_wait)
    rejected = watches.rejected_rows(client.connection, state["key"])
    for id, problem in rejected[:_NAMED_AT_MOST]:
        say(f"{state['table_name']}, id {id}: rejected: {problem}")
    rows = "its rows are left to the workers" if no_wait else counted(state["scanned_rows"], "row")
    rows += f", {len(rejected):,} rejected (see the view geostore.rejected_rows)" if rejected else ""
    say(f"Watching {state['table_name']}: {rows}. Results are in geostore.results, collection {state['collection']!r}.")
    if rejected:
        click.get_current_context().exit(ROWS_REJECTED)
