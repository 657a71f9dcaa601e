"""Results go to stdout, and messages to stderr."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import click

from hwdemog.files import csv_lines, printable
lazy from hwdemog.evaluation import Run
lazy from hwdemog.reports.scores import narrow_run_table, run_table
lazy from hwdemog.reports.table import Table, latex, markdown
lazy from hwdemog.reports.terminal import print_table


def prepare_streams() -> None:
    """No character stops the output, and nor does a stream that was closed from the start."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1, allow_nan=False))


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    """In UTF-8, as in a file, whatever the terminal's encoding."""
    click.echo("".join(csv_lines(rows)).encode(errors="backslashreplace"), nl=False)


def print_as(form: str, table: Table) -> None:
    """`form` is text, markdown or latex."""
    if form == "text":
        print_table(table)
    else:
        click.echo(latex(table) if form == "latex" else markdown(table), nl=False)


def print_run(run: Run, form: str, as_json: bool) -> None:
    if as_json:
        print_json(run.summary)
    else:
        print_as(form, run_table(run) if form == "text" else narrow_run_table(run))


def name_skipped(skipped: Iterable[Mapping[str, str]]) -> None:
    for each in skipped:
        tell(f"Skipped {each['path']}: {each['reason']}")


def finish(
    skipped: Sequence[Mapping[str, str]], saved: str | None = None, failures: Sequence[str] = ()
) -> NoReturn:
    """Name each page that was skipped and each part that failed. Any gives the exit status 1."""
    name_skipped(skipped)
    for reason in failures:
        tell(f"Not run: {reason}")
    if saved:
        tell(f"Saved {saved}")
    sys.exit(1 if skipped or failures else 0)
