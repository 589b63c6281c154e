from typing import Any

import click

from geostore.cli import _options, _summaries
from geostore.cli._figures import print_figures, report_option
from geostore.cli._file_options import read_options
from geostore.cli._terminal import say


def _several(*names: str, metavar: str, help: str, **settings: Any) -> _options.Decorator:
    return click.option(*names, metavar=metavar, multiple=True, help=f"{help} Repeat it for several.", **settings)


@click.command()
@_options.collection
@_several("--train", metavar="FILE", type=_options.source, help="Examples to use without storing them.")
@click.option("--test", metavar="FILE", type=_options.source, help="Test on these rows, which have true positions.")
@click.option("--test-share", metavar="SHARE", type=float, help="Test on this share of the examples.  [default: 0.1]")
@click.option("--folds", metavar="K", type=int, help="Cross-validate in this many folds.")
@click.option("--seed", metavar="N", type=int, default=0, show_default=True, help="Chooses the split.")
@click.option("--group", metavar="COLUMN", help="Rows that share this value stay on one side.")
@_several("--method", "methods", metavar="METHOD", help="Such as ranked or svm.")
@_several("--preset", "presets", metavar="PRESET", help="A published configuration such as thesis, or all.")
@_several("--set", "choices", metavar="KEY=A,B", help="Compare values of a setting. Write a list as 4/64/256.")
@_several(
    "--experiment", "experiments", metavar="NAME", help="Change the texts: plain, no-places, no-titles, anchors..."
)
@_several("--predictions", metavar="FILE", type=_options.source, help="Score another system's id, geo_lat, geo_lon.")
@click.option("--save-split", metavar="OUT", type=click.Path(), help="Write every document with its side or fold.")
@click.option("--save-errors", metavar="OUT", type=click.Path(), help="Write each test document's answer and error.")
@report_option
@_options.as_json
@read_options
def command(
    choices: tuple[str, ...],
    save_split: str | None,
    save_errors: str | None,
    report: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure methods on documents whose positions are known.

    Models are trained in memory, so the store and its active model stay as they are.
    """
    from geostore.cli._client import open_client
    from geostore.client import evaluation_files as files
    from geostore.client.evaluating import evaluate
    from geostore.evaluation.candidates import parse_choices

    files.check_outputs(
        report, [save_split, save_errors], [*options["train"], options["test"], *options["predictions"]]
    )
    evaluation = evaluate(open_client(), settings=parse_choices(choices), explain=bool(report), **options)
    for remark in evaluation.remarks():
        say(remark)
    print_figures(evaluation, as_json)
    if save_split:
        files.save_split(save_split, evaluation)
    if save_errors:
        files.save_errors(save_errors, evaluation)
    if report:
        from geostore.evaluation.report.evaluation_page import evaluation_page

        files.save_page(report, evaluation_page(evaluation))
    if written := ", ".join(filter(None, (save_split, save_errors, report))):
        say(f"Wrote {written}.")
    if evaluation.rejected:
        click.get_current_context().exit(_summaries.ROWS_REJECTED)
