from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import finish, print_json
lazy from hwdemog.reports.scores import card_table
lazy from hwdemog.reports.terminal import print_table


@click.command()
@options.method
@options.single("--out", metavar="MODEL", required=True, help="The model file to write.")
@options.single("--credit", default="", help="The data's source and terms, for the model card.")
@options.single(
    "--discount",
    type=click.FloatRange(0, 1, min_open=True),
    metavar="SHARE",
    default=1.0,
    help="State only this share of the log odds, for use on other populations.  [default: all]",
)
@click.option(
    "--base-rate",
    metavar="CLASS=SHARE",
    multiple=True,
    callback=options.shares,
    help="How common a class is among all writers, for verdicts to mention. Repeatable.",
)
@click.option(
    "--outside",
    metavar="PATH",
    multiple=True,
    help="Also score the model on this other data set, for its card. Repeatable.",
)
@options.overwrite
@options.as_json
@options.work
def train(as_json: bool, **arguments: Any) -> None:
    """Fit a model on a data set, save it, and print its card."""
    model = api.train(**arguments)
    if as_json:
        print_json(model.card)
    else:
        print_table(card_table(model.card))
    finish(model.skipped, arguments["out"])
