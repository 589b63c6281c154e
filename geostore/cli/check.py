import click

from geostore.cli import _options
from geostore.cli._terminal import counted, print_json, print_rows, say


@click.command()
@_options.collection
@_options.as_json
def command(collection: str | None, as_json: bool) -> None:
    """List examples whose text contradicts their position, and pile-ups on one point."""
    from geostore.cli._client import open_client

    doubts = open_client().models.doubts(collection)
    if as_json:
        print_json(doubts)
    elif doubts:
        rounded = [[round(cell, 5) if isinstance(cell, float) else cell for cell in row.values()] for row in doubts]
        print_rows(list(doubts[0]), rounded)
    remedy = " Put them right in their file, or with `geostore correct`." if doubts else ""
    say(f"Found {counted(len(doubts), 'doubtful example')}.{remedy}")
