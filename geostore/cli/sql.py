import sys
from collections.abc import Iterator
from typing import Any

import click

from geostore.cli._terminal import print_rows, say


@click.command()
@click.argument("query")
def command(query: str) -> None:
    """Run SQL on the store.

    Prints a table, or CSV with a header when piped. QUERY may be "-" for standard input. The view geostore.results
    has every result.
    """
    from geostore.cli._client import open_client

    client, query = open_client(), sys.stdin.read() if query == "-" else query
    if "geostore.lookup" in query.lower():
        client.lookup("")  # builds the index if no worker has yet, which SQL cannot
    cursor = client.connection.cursor()
    cursor.execute(query.encode(errors="replace"))
    while True:
        if cursor.description is None:
            say(cursor.statusmessage or "")
        else:
            print_rows([column.name for column in cursor.description], _as_text(cursor.pgresult))
        if not cursor.nextset():
            break


def _as_text(result: Any) -> Iterator[list[str | None]]:
    """Values as PostgreSQL writes them, not as Python would."""
    for row in range(result.ntuples):
        cells = (result.get_value(row, column) for column in range(result.nfields))
        yield [None if cell is None else cell.decode() for cell in cells]
