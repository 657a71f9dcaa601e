from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import finish, print_json, tell
lazy from hwdemog.reports.study import study_notes, study_records, study_table, study_title
lazy from hwdemog.reports.table import Table
lazy from hwdemog.reports.terminal import print_table


@click.command()
@click.argument("study")
@options.data
@options.prepare(default=None)
@options.seed
@options.folder
@options.as_json
@options.work
def reproduce(as_json: bool, **arguments: Any) -> None:
    """Run a grid of methods and protocols, and print its tables.

    STUDY is siddiqi2015, gattal2018, baselines or a TOML file. --out saves Markdown, LaTeX, CSV
    and each cell's run. A study that was stopped resumes if it is given the same --out.
    """
    study = api.reproduce(**arguments)
    if study.resumed:
        tell(f"Resumed. Cells that were done already: {study.resumed}.")
    if as_json:
        print_json(
            {
                "title": study_title(study),
                "data": study.data,
                **study.provenance,
                "results": list(study_records(study)),
            }
        )
    else:
        print_table(Table(study_title(study), [], [], study_notes(study)))
        for results in study.tables:
            print_table(study_table(study, results))
    finish(study.data["skipped"], arguments["out"], study.failures)
