from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._file_options import read_options
from geostore.cli._terminal import counted, print_json, print_table, say

_AFTERWARDS = "New answers reflect this at once, and `geostore refresh` applies it to earlier results."


@click.group()
def command() -> None:
    """Add packs of places and postcodes to the built-in gazetteer, for every collection."""


@command.command()
@click.argument("packs", metavar="PACK...", nargs=-1, required=True, type=_options.source)
@click.option("--mirror", metavar="URL", help="Where GeoNames' dump/ and zip/ are. Also GEOSTORE_GEONAMES_URL.")
@read_options
def add(packs: tuple[str, ...], mirror: str | None, options: Any) -> None:
    """Add packs, or bring them up to date.

    PACK is geonames or postcodes, for the world or for some countries as in geonames:NL,BE, or a file. A download
    that was cut off goes on from where it stopped.
    """
    loads = _gazetteer().add(packs, mirror, options)
    for load in loads:
        _summaries.report_rejections(load)
        say(f"Stored the pack {load.name}, with {counted(load.added, 'row')}.")
    say(_AFTERWARDS)
    _summaries.exit_if_rejected(loads)


@command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a pack."""
    say(f"Removed {', '.join(_gazetteer().remove(name))}. {_AFTERWARDS}")


@command.command("list")
@_options.as_json
def list_packs(as_json: bool) -> None:
    """List the packs."""
    packs = _gazetteer().packs()
    if as_json:
        return print_json(packs)
    if not packs:
        return say("There are no packs, only the built-in places. `geostore gazetteer add --help` says what to add.")
    rows = [
        [
            pack["name"],
            *(f"{pack[kind]:,}" for kind in ("places", "other_names", "postcodes")),
            *(f"{pack['size_bytes'] / 1e6:,.1f}", f"{pack['added_at']:%Y-%m-%d}", pack["source"]),
        ]
        for pack in packs
    ]
    return print_table(["name", "places", "other names", "postcode rows", "MB", "added", "source"], rows)


def _gazetteer() -> Any:
    from geostore.cli._client import open_client

    return open_client().gazetteer
