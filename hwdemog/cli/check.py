import sys
from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import print_json
lazy from hwdemog.reports.audit import FAULTS, audit_tables
lazy from hwdemog.reports.terminal import print_table


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option(
    "--target",
    "targets",
    metavar="NAME",
    multiple=True,
    help="Check this target. Repeatable.  [default: all that the data has]",
)
@options.seed
@options.as_json
@options.local_work
def check(as_json: bool, **arguments: Any) -> None:
    """Audit a data set: counts, bad labels and pages, and confounds.

    DATA is a data set's folder or manifest.
    """
    audit = api.check(**arguments)
    if as_json:
        print_json(audit)
    else:
        for table in audit_tables(audit):
            print_table(table)
    sys.exit(1 if any(audit[fault] for fault in FAULTS) else 0)
