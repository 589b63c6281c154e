"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _overrides(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    if not given:
        return {}
    from geostore.methods.settings import parse_overrides

    return parse_overrides(list(given))


def _presets(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from geostore.methods.presets import METHOD_DEFAULTS, PRESETS

    return [name for name in (PRESETS if parameter.name == "preset" else METHOD_DEFAULTS) if name.startswith(typed)]


def numbers(*names: str) -> dict[str, Any]:
    """The settings of an option that takes these numbers with commas between them."""

    def parse(context: click.Context, parameter: click.Parameter, given: str | None) -> tuple[float, ...] | None:
        try:
            return given and tuple(float(part) for part, _ in zip(given.split(","), names, strict=True)) or None
        except ValueError:
            raise click.BadParameter(f"give {len(names)} numbers as {','.join(names)}") from None

    return {"metavar": ",".join(names), "callback": parse}


def check_apart(output: str | None, mentions: str) -> None:
    """Rows and mentions have different columns, and one file would replace the other."""
    if len({Path(path or "-").expanduser().resolve() for path in (output, mentions)}) == 1:
        raise click.UsageError(
            "The rows and the mentions cannot go to the same place: give -o and --mentions a file each."
        )


collection = click.option("-c", "--collection", metavar="NAME", help="The collection.")
output = click.option(
    "-o", "--output", metavar="OUT", type=click.Path(), help="The file to write, in the format of its extension."
)
mentions_output = click.option(
    "--mentions", metavar="PLACES", type=click.Path(), help="A file for every place that each document names."
)
keep_mentions = click.option("--mentions", is_flag=True, help="Also store every place that each document names.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
no_wait = click.option("--no-wait", is_flag=True, help="Leave the work to the workers and return.")
darwin_core = click.option(
    "--darwin-core", is_flag=True, help="Also fill Darwin Core's empty columns, such as decimalLatitude."
)
max_radius = click.option(
    "--max-radius", "max_radius_km", metavar="KM", type=float, help="Leave out answers with a larger radius."
)
within = click.option("--within", metavar="AREA", help="Answer only inside a box (W,S,E,N) or countries (FR,DE).")

method = _together(
    click.option(
        "--method",
        metavar="METHOD",
        shell_complete=_presets,
        help="Such as ranked or svm. The collection remembers it.",
    ),
    click.option(
        "--preset", metavar="PRESET", shell_complete=_presets, help="A published configuration, such as thesis."
    ),
    click.option(
        "--set", "settings", metavar="KEY=VALUE", multiple=True, callback=_overrides, help="Change a setting."
    ),
)
loading = _together(
    click.option("--sync", is_flag=True, help="Remove documents that their file no longer holds."),
    click.option("--yes", "confirm", is_flag=True, help="Let --sync remove over half of a file's documents."),
    click.option("--update", is_flag=True, help="Replace documents of other files that have the same ids."),
    click.option("--dry-run", is_flag=True, help="Show the choice of columns and the counts, and store nothing."),
)
# A path, for shell completion, that need not exist: it may be "-" or a database's URL.
source = click.Path(readable=False)
