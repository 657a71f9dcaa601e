from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import finish, print_as, print_json
lazy from hwdemog.reports.curve import curve_table


@click.command()
@options.method
@options.protocol
@options.single(
    "--metric",
    metavar="NAME",
    help="What to draw and test.  [default: auc, or mean_absolute_error for a number]",
)
@options.folder
@options.table_format
@options.as_json
@options.work
def curve(form: str, as_json: bool, **arguments: Any) -> None:
    """Score a method against the number of training writers, and say whether more would help.

    --out saves the figure too.
    """
    result = api.curve(**arguments)
    if as_json:
        print_json(result.summary)
    else:
        print_as(form, curve_table(result))
    finish(result.summary["data"]["skipped"], arguments["out"])
