import click

from hwdemog.cli import options


@click.command()
@click.argument("folders", metavar="RUN_DIRS...", nargs=-1, required=True)
@click.option(
    "--metric",
    "metrics",
    metavar="NAME",
    multiple=True,
    default=["balanced_accuracy"],
    show_default=True,
    help="Also accuracy, auc, log_loss or balanced_log_loss. Repeatable.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    help="How to print the table.",
)
@options.as_json
def compare(folders: tuple[str], metrics: tuple[str], form: str, as_json: bool) -> None:
    """Test whether runs on the same test pages really differ."""
    import math

    from hwdemog.cli.output import print_json
    from hwdemog.evaluation import compare_runs, load_run
    from hwdemog.reports.scores import comparison_table
    from hwdemog.reports.table import latex, markdown
    from hwdemog.reports.terminal import print_table

    runs = {folder: load_run(folder) for folder in folders}
    differences, data = compare_runs(runs, metrics), runs[folders[0]].summary["data"]
    table = comparison_table(differences, data)
    if as_json:
        rows = [
            {k: None if v in (math.inf, -math.inf) else v for k, v in each._asdict().items()}
            for each in differences
        ]
        print_json({"synthetic": data["synthetic"], "differences": rows})
    elif form == "text":
        print_table(table)
    else:
        click.echo(markdown(table) if form == "markdown" else latex(table), nl=False)
