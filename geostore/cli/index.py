import click

from geostore.cli import _options
from geostore.cli._terminal import say


@click.command()
@_options.collection
@click.option("--drop", is_flag=True, help="Drop the index.")
def command(collection: str | None, drop: bool) -> None:
    """Index a collection's texts for search.

    Search gives the same rows without the index, but has to read every text. With it, adding documents is slower.
    """
    from geostore.cli._client import open_client
    from geostore.store import collections
    from geostore.store.documents import text_index

    connection = open_client().connection
    name = collections.named(connection, collection).name
    if drop:
        text_index.drop(connection, name)
    else:
        say(f"Indexing the texts of {name!r} ...")
        text_index.create(connection, name)
    say(f"Collection {name!r} has {'no' if drop else 'a'} text index.")
