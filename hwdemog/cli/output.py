"""Results go to stdout, and messages to stderr."""

import json
import sys
from collections.abc import Iterable, Mapping
from typing import NoReturn

import click

from hwdemog.files import printable


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1, allow_nan=False))


def finish(skipped: Iterable[Mapping[str, str]], saved: str | None = None) -> NoReturn:
    """Name each page that was skipped, and exit with status 1 if there were any."""
    status = 0
    for each in skipped:
        tell(f"Skipped {each['path']}: {each['reason']}")
        status = 1
    if saved:
        tell(f"Saved {saved}")
    sys.exit(status)
