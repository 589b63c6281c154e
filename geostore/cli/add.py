from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._file_options import read_options
from geostore.cli._terminal import counted, say


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_options.source)
@_options.collection
@_options.keep_mentions
@_options.loading
@read_options
def command(files: tuple[str, ...], dry_run: bool, **options: Any) -> None:
    """Store rows with a position as examples, and queue the rest.

    Running it again updates what changed. Without -c, the first FILE has a collection of its own. Exits with 3 if
    rows were rejected.
    """
    from geostore.cli._client import open_client

    client = open_client()
    if dry_run:
        del options["confirm"], options["mentions"]
    loads = client.preview(*files, **options) if dry_run else client.add(*files, **options)
    _summaries.report_loads(loads)
    if name := loads[0].collection:
        is_new = any(load.examples and (load.added or load.changed or load.corrected) for load in loads)
        hint = " `geostore train` learns from them." if is_new else ""
        say(f"Collection {name!r} has {counted(client.count_examples(name), 'example')}.{hint}")
    _summaries.exit_if_rejected(loads)
