from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._terminal import say


@click.command()
@_options.collection
@_options.method
@click.option("--full", is_flag=True, help="Learn everything anew, not only what has changed.")
@_options.no_wait
def command(collection: str | None, no_wait: bool, **options: Any) -> None:
    """Learn what has changed among a collection's examples."""
    from geostore.cli._client import open_client

    version = open_client().train(collection, wait=not no_wait, **options)
    if version is None:
        say("Nothing has changed, so there is nothing to train.")
    else:
        say(f"Model {version.id} is left to the workers." if no_wait else _summaries.trained(version))
