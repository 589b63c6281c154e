from typing import Any

import click

from geostore.cli import _options
from geostore.cli._figures import print_figures, report_option
from geostore.cli._terminal import say


@click.command()
@_options.collection
@click.option("--term", metavar="WORD", help="Map where this word or phrase is used.")
@click.option("--preset", metavar="PRESET", help="Count the cells of this preset's grid, not the collection's own.")
@click.option("--set", "assignments", metavar="KEY=VALUE", multiple=True, help="Such as levels=4,64,256 or grid=htm.")
@report_option
@_options.as_json
def command(assignments: tuple[str, ...], report: str | None, as_json: bool, **options: Any) -> None:
    """Describe a collection: its documents, words and cells."""
    from geostore.cli._client import open_client
    from geostore.client.evaluating import describe
    from geostore.client.evaluation_files import check_outputs, save_page
    from geostore.methods.settings import parse_overrides

    check_outputs(report)
    statistics = describe(open_client(), settings=parse_overrides(assignments), **options)
    print_figures(statistics, as_json)
    if (used := statistics.uses > 0).any() and not as_json:
        from geostore.evaluation.report.maps import View, text_map

        view = View.around(statistics.lat, statistics.lon)
        click.echo("\n" + text_map(view, statistics.lat[used], statistics.lon[used]))
    if report:
        from geostore.evaluation.report.statistics_page import statistics_page

        save_page(report, statistics_page(statistics))
        say(f"Wrote {report}.")
