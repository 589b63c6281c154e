import click

from geostore.cli._terminal import counted, say


@click.command()
@click.argument("table")
@click.option("--keep-results", is_flag=True, help="Keep its documents and results in the store.")
def command(table: str, keep_results: bool) -> None:
    """Stop following a table, and remove what `watch` added.

    The table's rows stay as they are, a filled column included. Corrections are kept, and hold again if the table
    is watched again.
    """
    from geostore.cli._client import open_client
    from geostore.store.documents import watches

    removed = watches.end(open_client().connection, table, keep_results)
    outcome = "Kept its results" if keep_results else f"Removed {counted(removed, 'document')}"
    say(f"{table} is no longer watched. {outcome}.")
