import click

from geostore.cli import _options
from geostore.cli._terminal import counted, say


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@_options.collection
@click.option("--all", "everything", is_flag=True, help="Delete the whole collection, with its models and places.")
def command(ids: tuple[str, ...], collection: str | None, everything: bool) -> None:
    """Delete documents or rejected rows, with their corrections, or a whole collection.

    A deleted example leaves the similar examples and explanations at once. To erase its part in the model's weights,
    run `geostore train --full` and then `geostore models prune`.
    """
    from geostore.cli._client import open_client

    if everything and collection and not ids:
        count = open_client().remove_collection(collection)
        say(f"Removed collection {collection!r} with {counted(count, 'document')}.")
    elif ids and not everything:
        say(f"Removed {counted(open_client().remove(collection, ids), 'document')}.")
    else:
        raise click.UsageError("Give either the ids of documents, or -c NAME --all for a whole collection.")
