import click

from geostore.cli import _options, _summaries
from geostore.cli._terminal import say


# A negative number is a coordinate, not an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("id")
@click.argument("lat", type=float, required=False)
@click.argument("lon", type=float, required=False)
@_options.collection
@click.option("--by", "author", metavar="NAME", help="Who makes the correction. By default, the current user.")
@click.option("--undo", is_flag=True, help="Take back the document's latest correction.")
@click.option("--train", is_flag=True, help="Learn from it straight away.")
def command(
    id: str, lat: float | None, lon: float | None, collection: str | None, author: str | None, undo: bool, train: bool
) -> None:
    """Put a document at its right place, and make it an example."""
    from geostore.cli._client import open_client

    client = open_client()
    collection = collection or client.collection_of(id)
    if undo and lat is None:
        was_undone = client.undo_correction(collection, id)
        say(f"Took back the correction of {id!r}." if was_undone else f"{id!r} has no correction to take back.")
    elif not undo and lat is not None and lon is not None:
        is_new = client.correct(collection, id, lat, lon, author)
        say(f"{id!r} is {'now' if is_new else 'already'} an example at {lat}, {lon}.")
    else:
        raise click.UsageError("Give either LAT and LON, or --undo.")
    if train and (version := client.train(collection)):
        say(_summaries.trained(version))
