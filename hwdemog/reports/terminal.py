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

_GAP = "  "
_TIGHT_GAP = " "  # Where that is the only way to keep the grid.


def print_table(table: Table) -> None:
    # In a pipe there is no edge to wrap at.
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    click.secho(showable(table.title), bold=True)
    click.echo("".join(f"{line}\n" for line in table_lines(table, room)), nl=False)
    for note in table.notes:
        click.secho("\n".join(_wrap(showable(note), room)), dim=True)
    click.echo()


def table_lines(table: Table, room: int) -> Iterator[str]:
    """A grid that wraps between words to fit `room` columns, or else a short list for each row."""
    if not table.rows:
        return
    header = [showable(cell) for cell in table.header]
    rows = [[showable(cell) for cell in row] for row in table.rows]
    columns = list(zip(header, *rows, strict=True))
    narrowest = [_longest_word(column) for column in columns]
    gap = _GAP if _total_width(narrowest, _GAP) <= room else _TIGHT_GAP
    if _total_width(narrowest, gap) > room:
        yield from _lists(header, rows, room)
        return

    widths = _fitted_widths(columns, narrowest, gap, room)
    if any(header):
        yield from _grid_row(header, widths, gap, table.labels)
        yield gap.join("-" * width for width in widths)
    for row in rows:
        yield from _grid_row(row, widths, gap, table.labels)


def showable(text: str) -> str:
    """Spell out control characters, and those that the terminal's encoding lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return printable(text).encode(encoding, "backslashreplace").decode(encoding)


def _longest_word(column: Sequence[str]) -> int:
    return max(map(cell_len, " ".join(column).split()), default=1)


def _total_width(widths: Sequence[int], gap: str) -> int:
    return sum(widths) + len(gap) * (len(widths) - 1)


def _fitted_widths(
    columns: Sequence[Sequence[str]], narrowest: Sequence[int], gap: str, room: int
) -> list[int]:
    """Narrow the column with the most to spare until the grid fits."""
    widths = [max(map(cell_len, column)) for column in columns]
    while _total_width(widths, gap) > room:
        spare = [width - least for width, least in zip(widths, narrowest, strict=True)]
        widths[spare.index(max(spare))] -= 1
    return widths


def _grid_row(row: Sequence[str], widths: Sequence[int], gap: str, labels: int) -> Iterator[str]:
    """Text stands to the left of its column, and numbers to the right."""
    for line in zip_longest(*map(_wrap, row, widths, strict=True), fillvalue=""):
        cells = []
        for column, text in enumerate(line):
            padding = " " * (widths[column] - cell_len(text))
            cells.append(text + padding if column < labels else padding + text)
        yield gap.join(cells).rstrip()


def _lists(header: Sequence[str], rows: Sequence[Sequence[str]], room: int) -> Iterator[str]:
    for row in rows:
        for name, cell in zip(header, row, strict=True):
            if cell:
                yield from _wrap(f"{name}: {cell}" if name else cell, room)
        yield ""


def _wrap(text: str, width: int) -> list[str]:
    if len(text) <= width:
        return [text]
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
