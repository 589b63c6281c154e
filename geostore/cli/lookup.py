import click

from geostore.cli import _options
from geostore.cli._terminal import print_json, print_rows, say

_COLUMNS = ("name", "kind", "county", "region", "country", "lat", "lon", "radius_km", "geonames_id")


@click.command()
@click.argument("words", metavar="NAME", nargs=-1, required=True)
@click.option("--within", metavar="AREA", help="Only inside a box (W,S,E,N), or countries and regions (FR,DE).")
@click.option("--limit", metavar="N", type=int, default=10, show_default=True, help="The most places to list.")
@_options.as_json
def command(words: tuple[str, ...], within: str | None, limit: int, as_json: bool) -> None:
    """List the places that a name can mean, likeliest first.

    NAME may be followed by its areas, as in "Paris, Texas". Case, accents and one typing error are forgiven.
    """
    from geostore.cli._client import open_client

    name = " ".join(words)
    found = open_client().lookup(name, within, limit)
    if not found:
        say(f"No place is called {name!r}" + (f" within {within}." if within else "."))
    elif not found[0]["exact"]:
        say(f"No place is called exactly {name!r}. These are one typing error away.")
    if as_json:
        print_json(found)
    elif found:
        print_rows(_COLUMNS, [[place[column] for column in _COLUMNS] for place in found])
