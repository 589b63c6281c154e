"""What `evaluate` and `stats` share."""

from typing import TYPE_CHECKING

import click

from geostore.cli._terminal import print_json, print_table, printable

if TYPE_CHECKING:
    from geostore.evaluation.results import Evaluation
    from geostore.evaluation.statistics import Statistics

report_option = click.option("--report", metavar="OUT.html", type=click.Path(), help="Write a page with maps.")


def print_figures(found: "Evaluation | Statistics", as_json: bool) -> None:
    if as_json:
        print_json(found.figures)
        return
    for number, table in enumerate(found.tables()):
        click.secho("\n" * bool(number) + printable(table.title), bold=True)
        if table.rows:
            print_table(table.header, table.rows)
