"""Tables in the terminal. No name or number is ever cut in two."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click
from rich.cells import cell_len

from hwdemog.files import printable
from hwdemog.reports.table import Table


def print_table(table: Table) -> None:
    # In a pipe there is no edge to wrap at.
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    click.secho(printable(table.title), bold=True)
    click.echo("".join(f"{line}\n" for line in table_lines(table, room)), nl=False)
    for note in table.notes:
        click.secho("\n".join(_wrap(printable(note), room)), dim=True)
    click.echo()


def table_lines(table: Table, room: int) -> Iterator[str]:
    """A grid that wraps between words to fit `room` columns, or else a short list for each row."""
    if not table.rows:
        return
    header, *rows = ([printable(cell) for cell in row] for row in (table.header, *table.rows))
    columns = list(zip(header, *rows, strict=True))
    widths = [max(map(cell_len, column)) for column in columns]
    least = [max(map(cell_len, [*" ".join(column).split(), " "])) for column in columns]
    gap = " " * (2 if sum(least) + 2 * (len(least) - 1) <= room else 1)
    while sum(widths) + len(gap) * (len(widths) - 1) > room:
        slack = [width - floor for width, floor in zip(widths, least, strict=True)]
        if max(slack) <= 0:
            yield from _lists(header, rows, room)
            return
        widths[slack.index(max(slack))] -= 1

    def lines(row: Sequence[str]) -> Iterator[str]:
        for parts in zip_longest(*map(_wrap, row, widths), fillvalue=""):
            pads = (
                " " * (width - cell_len(part)) for part, width in zip(parts, widths, strict=True)
            )
            cells = enumerate(zip(parts, pads, strict=True))
            yield gap.join(a + b if i < table.labels else b + a for i, (a, b) in cells).rstrip()

    if any(header):
        yield from lines(header)
        yield gap.join("-" * width for width in widths)
    for row in rows:
        yield from lines(row)


def _lists(header: Sequence[str], rows: Sequence[Sequence[str]], room: int) -> Iterator[str]:
    for row in rows:
        for name, cell in zip(header, row, strict=True):
            yield from _wrap(f"{name}: {cell}".removeprefix(": "), room) if cell else []
        yield ""


def _wrap(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
