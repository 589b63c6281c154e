import click

from geostore.cli import _options
from geostore.cli._terminal import counted, say


@click.command()
@_options.collection
@_options.no_wait
def command(collection: str | None, no_wait: bool) -> None:
    """Locate again what was answered by another model, or with other places."""
    from geostore.cli._client import open_client

    client = open_client()
    count = client.refresh(collection)
    if not no_wait:
        client.wait(collection)
    say(f"{'Queued' if no_wait else 'Located'} {counted(count, 'document')} again.")
