from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._file_options import read_options
from geostore.cli._terminal import counted, print_json, print_rows, print_table, printable, say


@click.group()
def command() -> None:
    """Give a collection your own place names, and names to ignore.

    Both count at once, with no training, and stored mentions follow by themselves. `geostore refresh` applies them to
    earlier results.
    """


@command.command()
@click.argument("file", type=_options.source)
@_options.collection
@read_options
def add(file: str, collection: str | None, options: Any) -> None:
    """Add names with positions, such as site codes.

    Adding a file again replaces what it gave before. A GeoNames dump is better added with `geostore gazetteer add`.
    """
    load = _places().add(file, collection, options)
    _summaries.report_rejections(load)
    say(f"Stored {counted(load.added, 'place name')} in the collection {load.collection!r}.")
    _summaries.exit_if_rejected([load])


@command.command()
@click.argument("file", type=_options.source, required=False)
@_options.collection
@click.option("--all", "everything", is_flag=True, help="Remove the places of every file.")
def remove(file: str | None, collection: str | None, everything: bool) -> None:
    """Remove the places that came from FILE."""
    if everything == bool(file):
        raise click.UsageError("Give either FILE or --all.")
    say(f"Removed {counted(_places().remove(collection, file), 'place name')}.")


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@_options.collection
@click.option("--file", type=_options.source, help="A file with one name a line.")
@click.option("--undo", is_flag=True, help="Take these names for places again.")
def ignore(names: tuple[str, ...], collection: str | None, file: str | None, undo: bool) -> None:
    """Never take these names for places."""
    if not (names or file):
        raise click.UsageError("Give names, or --file.")
    from geostore.files.gazetteer.places import read_names

    listed = [*names, *(read_names(file) if file else ())]
    changed = counted(_places().ignore(listed, collection, ignored=not undo), "name")
    say(f"No longer ignoring {changed}." if undo else f"Added {changed} to those that are ignored.")


@command.command("list")
@_options.collection
@_options.as_json
def list_places(collection: str | None, as_json: bool) -> None:
    """List the files of places, and the ignored names."""
    found = _places().describe(collection)
    if as_json:
        return print_json(found)
    print_table(["file", "names"], [[file["source"], f"{file['names']:,}"] for file in found["files"]])
    return click.echo(printable(f"Ignored: {', '.join(found['ignored']) or 'none'}"))


@command.command()
@_options.collection
@click.option("--limit", metavar="N", type=click.IntRange(1, 10**6), default=50, help="How many names. By default, 50.")
@_options.as_json
def unknown(collection: str | None, limit: int, as_json: bool) -> None:
    """List the commonest place names that the gazetteer lacks.

    They come from the documents' mentions, which the collection keeps from now on. In a pipe, the list is CSV.
    """
    found = _places().unknown(collection, limit)
    if as_json:
        return print_json(found)
    if not found:
        say("The gazetteer has every place name that was found.")
    header = ["name", "documents", "mentions", "example"]
    return print_rows(header, [[name[column] for column in header] for name in found])


def _places() -> Any:
    from geostore.cli._client import open_client

    return open_client().places
