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
@click.option("--fill", metavar="COLUMN", help="A geometry column to write results to. Moving a point corrects it.")
@click.option("--within-column", metavar="COLUMN", help="Confine each row to the country or region in this column.")
@click.option("--country", metavar="COLUMN", help="Each row's country. Its text is read within the finest area known.")
@click.option("--state", metavar="COLUMN", help="Each row's state or region.")
@click.option("--county", metavar="COLUMN", help="Each row's county.")
@click.option("--municipality", metavar="COLUMN", help="Each row's municipality.")
@_options.within
@_options.max_radius
@_options.keep_mentions
@_options.collection
@_options.no_wait
def command(
    table: str,
    collection: str | None,
    no_wait: bool,
    mentions: bool,
    within: str | None,
    max_radius_km: float | None,
    **columns: Any,
) -> None:
    """Keep a table of your own geocoded.

    TABLE is in the store's database. Its present rows are geocoded, and then its inserts, changes and deletes are
    followed until `geostore unwatch`. The collection is named after the table unless -c names one.
    """
    from geostore.cli._client import open_client
    from geostore.client.documents.watching import watch
    from geostore.store.documents import watches

    client = open_client()
    state = watch(
        client,
        table,
        collection,
        watches.Columns(**columns),
        not no_wait,
        watches.Limits(within, max_radius_km),
        mentions,
    )
    rejected = watches.rejected_rows(client.connection, state["key"])
    for id, problem in rejected[:_NAMED_AT_MOST]:
        say(f"{state['table_name']}, id {id}: rejected: {problem}")
    for id in watches.suspended_ids(client.connection, state["key"])[:_NAMED_AT_MOST]:
        say(f"{state['table_name']}, id {id}: its correction was made for another text, and is suspended")
    rows = "its rows are left to the workers" if no_wait else counted(state["scanned_rows"], "row")
    rows += f", {len(rejected):,} rejected (see the view geostore.rejected_rows)" if rejected else ""
    say(f"Watching {state['table_name']}: {rows}. Results are in geostore.results, collection {state['collection']!r}.")
    if rejected:
        click.get_current_context().exit(ROWS_REJECTED)
