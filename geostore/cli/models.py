import re
from datetime import timedelta
from typing import Any

import click

from geostore.cli import _options
from geostore.cli._terminal import counted, print_json, print_table, say

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


@click.group(invoke_without_command=True)
@_options.collection
@_options.as_json
@click.pass_context
def command(context: click.Context, collection: str | None, as_json: bool) -> None:
    """List, compare, activate, roll back and prune model versions."""
    shared = {"collection": collection, "as_json": as_json}
    if context.invoked_subcommand is None:
        context.invoke(list_versions, **shared)
    else:
        context.default_map = {context.invoked_subcommand: shared}


@command.command("list")
@_options.collection
@_options.as_json
def list_versions(collection: str | None, as_json: bool) -> None:
    """List a collection's versions, with their out-of-fold errors."""
    versions = _models().versions(collection)
    if as_json:
        print_json(versions)
    else:
        header = ["model", "state", "method", "examples", "median km", "mean km", "MB", "trained", "note"]
        print_table(header, map(_row, versions))


@command.command()
@click.argument("first", type=int)
@click.argument("second", type=int)
@_options.collection
@_options.as_json
def compare(first: int, second: int, collection: str | None, as_json: bool) -> None:
    """Compare two versions on the examples that both scored."""
    found = _models().compare(collection, first, second)
    if as_json:
        print_json(found)
    elif not found["shared"]:
        say("There is no example that both versions scored.")
    else:
        errors = [[f"{found[f'{kind}_km_{side}']:.1f}" for kind in ("median", "mean")] for side in "ab"]
        print_table(["model", "median km", "mean km"], [[first, *errors[0]], [second, *errors[1]]])
        verdict = "is" if found["clearly_worse"] else "is not"
        say(f"On {counted(found['shared'], 'example')}, model {second} {verdict} clearly worse than model {first}.")


@command.command()
@click.argument("model", type=int)
@_options.collection
def activate(model: int, collection: str | None) -> None:
    """Make a version answer from now on."""
    _models().activate(collection, model)
    say(f"Model {model} is active. `geostore refresh` has it answer earlier documents again.")


@command.command()
@_options.collection
def rollback(collection: str | None) -> None:
    """Go back to the version before the active one."""
    say(f"Model {_models().roll_back(collection)} is active. `geostore refresh` has it answer earlier documents again.")


@command.command()
@_options.collection
@click.option("--keep", metavar="N", type=click.IntRange(0), default=0, help="Also keep the N newest.")
def prune(collection: str | None, keep: int) -> None:
    """Delete every version but the active one."""
    say(f"Deleted {counted(len(_models().prune(collection, keep)), 'version')}.")


@command.command()
@_options.collection
@click.option("--after", metavar="N", type=click.IntRange(1, 10**9), help="Retrain once N examples have changed.")
@click.option("--every", metavar="TIME", help="Retrain at this interval if any has, such as 30m, 6h or 1d.")
@click.option("--off", is_flag=True, help="Retrain only when asked.")
@click.option("--keep", metavar="N", type=click.IntRange(1, 10**9), help="Keep the N newest versions (10 at first).")
@click.option("--refresh", is_flag=True, help="After each such retraining, answer the old results again.")
def auto(
    collection: str | None, after: int | None, every: str | None, refresh: bool, off: bool, keep: int | None
) -> None:
    """Have a collection retrained by itself.

    A new version that is clearly worse is kept but not activated, and `geostore status` says why.
    """
    if off and (after or every) or not (off or after or every or keep and not refresh):
        raise click.UsageError("Give --after, --every or both, or --off.")
    models = _models()
    if off or after or every:
        models.automate(collection, after_changes=after, every=_interval(every) if every else None, refresh=refresh)
        rules = [
            f"after {counted(after, 'change')}" if after else "",
            every and f"every {every} if any example has changed",
        ]
        say(f"It retrains {' or '.join(filter(None, rules)) or 'only when asked'}.")
        if refresh and not off:
            say("Each retraining answers the old results again.")
    if keep:
        models.keep(collection, keep)
        say(f"It keeps its {counted(keep, 'newest version')}.")


def _models() -> Any:
    from geostore.cli._client import open_client

    return open_client().models


def _interval(text: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([smhd])[a-z]*", text.lower())
    if match is None or not _UNITS[match[2]].startswith(text.lower().lstrip("0123456789. ")):
        raise click.BadParameter("give a number and a unit, such as 30m, 6h or 1d", param_hint="--every")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def _row(version: dict[str, Any]) -> list[Any]:
    errors = [(version["summary"] or {}).get(name) for name in ("median_km", "mean_km")]
    return [
        version["id"],
        "active" if version["active"] else version["state"],
        version["settings"]["method"],
        version["examples"] and f"{version['examples']:,}",
        *(None if error is None else f"{error:.1f}" for error in errors),
        f"{version['size_bytes'] / 1e6:.1f}",
        version["finished_at"] and f"{version['finished_at'].astimezone():%Y-%m-%d %H:%M}",
        f"outdated: {version['outdated']}" if version["outdated"] else version["note"],
    ]
