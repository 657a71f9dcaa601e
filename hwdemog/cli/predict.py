import sys
from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog.cli.output import print_csv, print_json, tell
lazy from hwdemog.extraction import Options
lazy from hwdemog.models import CAUTION, open_models
lazy from hwdemog.models.answering import find_answers, verdicts_of
lazy from hwdemog.reports.answers import print_answers
lazy from hwdemog.reports.verdicts import verdict_rows


@click.command()
@click.argument("pages", metavar="PATHS...", nargs=-1, required=True)
@options.model
@options.prior
@click.option("--same-writer", is_flag=True, help="Give one answer for all the pages.")
@options.trust
@options.as_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@options.local_work
def predict(
    pages: tuple[str, ...],
    model: tuple[str, ...],
    prior: dict[str, float],
    same_writer: bool,
    trust: bool,
    as_json: bool,
    as_csv: bool,
    **work: Any,
) -> None:
    """Predict a writer's traits, and say how sure that is."""
    if as_json and as_csv:
        raise click.UsageError("Choose --json or --csv.")
    writers = find_answers(open_models(model, trust), pages, prior, same_writer, Options(**work))
    verdicts = verdicts_of(writers)
    if as_json:
        print_json([vars(verdict) for verdict in verdicts])
    elif as_csv:
        print_csv(verdict_rows(verdicts))
    else:
        print_answers(writers)
    if as_json or as_csv:
        tell(CAUTION)

    unread = {each.path: each.reason or each.strength for each in verdicts if each.unreadable}
    for path, reason in unread.items():
        tell(f"Skipped {path}: {reason}")
    if all(each.unreadable and not each.answered for each in verdicts):
        sys.exit(2)
    sys.exit(1 if unread else 0)
