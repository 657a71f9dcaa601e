"""Predictions in the terminal: a block for one writer, or a row for each of many pages."""

import os
import shutil
import textwrap
from collections.abc import Iterator, Sequence

import click
from rich.cells import cell_len, chop_cells, set_cell_size

from hwdemog.learning.calibration import COVERAGE
from hwdemog.models import CAUTION
from hwdemog.models.answering import Finding, verdicts_of
from hwdemog.models.odds import LEAST_TELLING
from hwdemog.models.verdict import rounded
from hwdemog.reports import wording
from hwdemog.reports.terminal import showable

_WIDEST = 80  # In a pipe too, since that output is pasted into notes and mail.
_NARROWEST = 30
_GAP = "  "
_LEAST_NAME_WIDTH = 12
_KEY = (
    "3.0x: such writing is 3.0 times as likely for that class as for the others. "
    f"Under {LEAST_TELLING}x, the answer is {wording.CANNOT_TELL!r}."
)

Writers = Sequence[Sequence[Finding]]


def print_answers(writers: Writers) -> None:
    room = max(min(shutil.get_terminal_size().columns, _WIDEST), _NARROWEST)
    click.echo("\n".join(answer_lines(writers, room)))


def answer_lines(writers: Writers, room: int) -> Iterator[str]:
    verdicts = verdicts_of(writers)
    if any(verdict.synthetic for verdict in verdicts):
        yield from _wrapped(wording.SYNTHETIC, room)
    rows = list(_rows(writers, room)) if len(writers) > 1 else []
    if rows:
        yield from rows
    else:
        for findings in writers:
            yield from _block(findings, room)
    yield from _wrapped(CAUTION, room)


def _block(findings: Sequence[Finding], room: int) -> Iterator[str]:
    for line in _wrapped(findings[0].verdict.path, room):
        yield click.style(line, bold=True)
    yield ""
    for finding in findings:
        title = f"{wording.trait(finding.verdict.target)}: {wording.headline(finding)}"
        for line in _wrapped(title, room):
            yield click.style(line, bold=True)
        for sentence in (wording.sentence(finding), *wording.qualifications(finding)):
            yield from _wrapped(sentence, room, indent=_GAP)
        yield ""


def _rows(writers: Writers, room: int) -> Iterator[str]:
    """Nothing, if there are too many models to stand side by side."""
    footnotes = list(dict.fromkeys(_footnote(each) for own in writers for each in own))
    footnotes = [text for text in footnotes if text]
    header = [showable(wording.trait(finding.verdict.target)) for finding in writers[0]]
    cells = [[_cell(finding, footnotes) for finding in findings] for findings in writers]
    widths = [max(map(cell_len, column)) for column in zip(header, *cells, strict=True)]
    for_names = room - sum(widths) - len(_GAP) * len(widths)
    if for_names < _LEAST_NAME_WIDTH:
        return

    paths = [findings[0].verdict.path for findings in writers]
    folder = _common_folder(paths)
    names = ["Page", *(showable(path.removeprefix(folder)) for path in paths)]
    widths.insert(0, min(max(map(cell_len, names)), for_names))
    if folder:
        yield from _wrapped(f"In {folder}", room)
    yield click.style(_line([names[0], *header], widths), bold=True)
    yield _line(["-" * width for width in widths], widths)
    for name, own in zip(names[1:], cells, strict=True):
        if cell_len(name) > for_names:  # It stands whole above its answers.
            yield from chop_cells(name, room)
            name = ""
        yield _line([name, *own], widths)
    yield ""
    for note in _notes(writers, footnotes):
        yield from _wrapped(note, room)


def _cell(finding: Finding, footnotes: Sequence[str]) -> str:
    verdict = finding.verdict
    odds = finding.odds
    text = wording.headline(finding)
    if odds and odds.telling and odds.favoured == verdict.label:
        text += f" {odds.times:.1f}x"
    if odds and odds.telling and verdict.probabilities and not verdict.equal_priors:
        text += f" ({max(verdict.probabilities.values()):.0%})"
    if verdict.low is not None and verdict.high is not None:
        text += f" ({rounded(verdict.low)} to {rounded(verdict.high)})"
    if _footnote(finding):
        text += f" [{footnotes.index(_footnote(finding)) + 1}]"
    return showable(text)


def _footnote(finding: Finding) -> str:
    verdict = finding.verdict
    if verdict.turned:
        return f"The page was turned {verdict.turned}° clockwise."
    return verdict.reason or ""


def _notes(writers: Writers, footnotes: Sequence[str]) -> Iterator[str]:
    for number, text in enumerate(footnotes, 1):
        yield f"[{number}] {text}"
    verdicts = verdicts_of(writers)
    if any(verdict.label for verdict in verdicts):
        yield _KEY
    if any(verdict.value is not None for verdict in verdicts):
        yield f"In brackets is the {COVERAGE:.0%} prediction interval."
    priors = wording.stated_priors(verdicts)
    if priors:
        yield f"Percentages are probabilities under your priors: {priors}."


def _common_folder(paths: Sequence[str]) -> str:
    """With its last separator."""
    first = paths[0]
    folders = (first[: end + 1] for end, letter in enumerate(first) if letter in ("/", os.sep))
    common = (folder for folder in folders if all(path.startswith(folder) for path in paths))
    return max(common, key=len, default="")


def _line(cells: Sequence[str], widths: Sequence[int]) -> str:
    return _GAP.join(map(set_cell_size, cells, widths, strict=True)).rstrip()


def _wrapped(text: str, room: int, indent: str = "") -> Iterator[str]:
    width = room - len(indent)
    for line in textwrap.wrap(showable(text), width, break_on_hyphens=False):
        for piece in chop_cells(line, width):  # Some characters take two columns.
            yield indent + piece
