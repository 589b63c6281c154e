import click

from geostore.cli import _options, _summaries
from geostore.cli._terminal import counted, say


# A negative number is a coordinate, not an option.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("id")
@click.argument("position", metavar="[LAT LON]", nargs=-1)
@_options.collection
@click.option("--by", "author", metavar="NAME", help="Who makes the correction. By default, the current user.")
@click.option("--not-locatable", "mark", flag_value="not locatable", help="Take its point away, for good.")
@click.option("--skip", "mark", flag_value="skipped", help="Leave it out of the review, with its result as it is.")
@click.option("--undo", is_flag=True, help="Take back the document's latest correction or mark.")
@click.option("--alike", is_flag=True, help="Do the same for all documents with the same text and areas.")
@click.option("--train", is_flag=True, help="Learn from it straight away.")
def command(
    id: str,
    position: tuple[str, ...],
    collection: str | None,
    author: str | None,
    mark: str | None,
    undo: bool,
    alike: bool,
    train: bool,
) -> None:
    """Put a document at its right place, and make it an example.

    The position may also be in degrees and minutes, in UTM or a grid reference.
    """
    from geostore.cli._client import open_client
    from geostore.mentions.coordinates.reading import typed_position

    if [bool(position), bool(mark), undo].count(True) != 1:
        raise click.UsageError("Give either LAT and LON, or one of --undo, --not-locatable and --skip.")
    point = typed_position(" ".join(position)) if position else None
    client = open_client()
    collection = collection or client.collection_of(id)
    others = client.review(collection, id, alike=True)["alike"] if alike and not undo else 0
    too = f", with {counted(others, 'other document')} of the same text" if others else ""
    if undo:
        was_undone = client.undo_correction(collection, id, alike=alike)
        say(f"Took back the correction of {id!r}." if was_undone else f"{id!r} has no correction to take back.")
    elif mark:
        is_new = client.mark(collection, id, mark, author, alike=alike)
        say(f"{id!r} is {'now' if is_new else 'already'} marked as {mark}{too}.")
    elif point:
        lat, lon = point
        is_new = client.correct(collection, id, lat, lon, author, alike=alike)
        say(f"{id!r} is {'now' if is_new else 'already'} an example at {lat}, {lon}{too}.")
    if train and (version := client.train(collection)):
        say(_summaries.trained(version))
