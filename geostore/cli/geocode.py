from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._file_options import read_options
from geostore.cli._terminal import counted, say, tidy_if_terminated


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_options.source)
@click.option("--train", metavar="FILE", multiple=True, type=_options.source, help="More examples, not written out.")
@_options.collection
@_options.output
@_options.mentions_output
@_options.darwin_core
@_options.method
@_options.max_radius
@_options.within
@_options.no_wait
@_options.loading
@read_options
def command(
    files: tuple[str, ...],
    train: tuple[str, ...],
    output: str | None,
    mentions: str | None,
    no_wait: bool,
    dry_run: bool,
    darwin_core: bool,
    **options: Any,
) -> None:
    """Give every row of FILE a location.

    Adds the rows, trains if there is anything new to learn, waits, and writes FILE's rows in order: as CSV to
    standard output, or to OUT. Without -c, the first FILE has a collection of its own. Exits with 3 if rows were
    rejected.
    """
    from geostore.cli._client import open_client
    from geostore.client.servers.turns import Turn
    from geostore.files.writing import check_output

    if no_wait and output:
        raise click.UsageError("--no-wait writes nothing: leave out -o, and use `geostore export` later.")
    check_output(output, [*files, *train], may_be_map=True)
    if mentions is not None:
        if no_wait:
            raise click.UsageError("--no-wait writes nothing: use `geostore add --mentions`, and `export` later.")
        _options.check_apart(output, mentions)
        check_output(mentions, [*files, *train], may_be_map=True)
    client = open_client()
    if dry_run:
        loading = {name: options[name] for name in ("options", "collection", "sync", "update")}
        _summaries.report_loads(loads := client.preview(*files, train=train, **loading))
        return _summaries.exit_if_rejected(loads)
    with Turn(client.session) as turn:
        options |= {"wait": not no_wait, "on_stored": _summaries.report_loads, "turn": turn}
        options["overlap"] = output not in (None, "-")  # a slow reader of a pipe must not hold the turn
        done = client.geocode(*files, train=train, mentions=bool(mentions), **options)
        if done.trained:
            say(_summaries.trained(done.trained))
        with tidy_if_terminated():
            if mentions:
                say(_summaries.mentions_written(client.write_mentions(done, mentions), mentions))
            if no_wait:
                outcome = "The rows are queued: `geostore export` writes them."
            else:
                outcome = _summaries.written(client.write(done, output, turn, darwin_core), output)
    say(f"{outcome} Collection {done.collection!r} has {counted(done.examples, 'example')}.")
    return _summaries.exit_if_rejected(done.loads + done.training_loads)
