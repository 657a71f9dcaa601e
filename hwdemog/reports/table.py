"""A table, and its Markdown and LaTeX forms. Whatever a cell holds stays text."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from hwdemog.files import printable

_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*"},  # They would be read as arguments of \\.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "σ": r"$\sigma$",
    "ε": r"$\varepsilon$",
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    labels: int = 1  # How many columns on the left are text. The rest are numbers.


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        special = r"[\\`*|\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[#=]|^[-+](?!\d)"
        return re.sub(special, r"\\\g<0>", html.escape(printable(text), quote=False))

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    sides = ["---" if i < table.labels else "---:" for i in range(len(table.header))]
    head, *body = (line([escaped(cell) for cell in row]) for row in (table.header, *table.rows))
    parts = [f"### {escaped(table.title)}", "\n".join([head, line(sides), *body]) if body else ""]
    return "\n\n".join(filter(None, [*parts, " ".join(map(escaped, table.notes))])) + "\n"


def latex(table: Table) -> str:
    """A `table` environment. It needs the booktabs package."""

    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    sides = "l" * table.labels + "r" * (len(table.header) - table.labels)
    head, *body = (" & ".join(map(escaped, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"\begin{table}",
        r"\centering\footnotesize",
        rf"\caption{{{escaped(table.title)}}}",
        rf"\begin{{tabular}}{{{sides}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
        rf"\par\smallskip {' '.join(map(escaped, table.notes))}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
