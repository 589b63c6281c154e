import click

from geostore.cli import _options
from geostore.cli._terminal import counted, print_json, print_rows, say


@click.command()
@_options.collection
@click.option("--retry", is_flag=True, help="Queue them again.")
@_options.as_json
def command(collection: str | None, retry: bool, as_json: bool) -> None:
    """List the documents that were set aside with an error, or retry them."""
    from geostore.cli._client import open_client

    client = open_client()
    if retry:
        say(f"Queued {counted(client.retry(collection), 'document')} again.")
    elif as_json:
        print_json(client.failures(collection))
    else:
        print_rows(["collection", "id", "error", "failed_at"], [[*row.values()] for row in client.failures(collection)])
