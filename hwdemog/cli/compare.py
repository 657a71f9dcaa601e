from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api, evaluation
lazy from hwdemog.cli.output import finish, print_as, print_json
lazy from hwdemog.reports.scores import comparison_table, target_unit


@click.command()
@options.run_folders
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    help=(
        "For classes: balanced_accuracy (the default), accuracy, f1, auc, log_loss or "
        "balanced_log_loss. For a number: mean_absolute_error (the default) or "
        "rank_correlation. Repeatable."
    ),
)
@options.folder
@options.table_format
@options.as_json
def compare(folders: tuple[str, ...], form: str, as_json: bool, **arguments: Any) -> None:
    """Test whether runs on the same test pages really differ.

    --out saves their scores in one table, and their ROC curves in one figure.
    """
    differences = api.compare(folders, **arguments)
    summary = evaluation.load_run(folders[0]).summary
    if as_json:
        rows = [difference.record() for difference in differences]
        print_json({"synthetic": summary["data"]["synthetic"], "differences": rows})
    else:
        unit = target_unit(summary["settings"])
        print_as(form, comparison_table(differences, summary["data"], unit))
    finish([], arguments["out"])
