"""The published works that a plugin rests on."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from textwrap import dedent, shorten
from typing import NamedTuple

from hwdemog.errors import HwdemogError, unknown
from hwdemog.hookspecs import Function

_BIBLIOGRAPHY = Path(__file__).parents[1] / "resources" / "references.bib"
_ENTRY_START = re.compile(r"^(?=[ \t]*@)", re.MULTILINE)
# The key has only what is safe inside \cite{}.
_ENTRY = re.compile(r"@\w+\s*\{\s*(?P<key>[\w:./+-]+)\s*,.*\}", re.DOTALL | re.ASCII)
_COMMENT = re.compile(r"^[ \t]*%.*", re.MULTILINE)


class Reference(NamedTuple):
    key: str
    bibtex: str


def cites[F: Function](*works: str) -> Callable[[F], F]:
    """Give a plugin its references, for the reports of the runs that use it.

    Parameters
    ----------
    *works : str
        Each is one or more BibTeX entries, or the key of a work that a built-in cites, such as
        ``"siddiqi2015"``.

    Returns
    -------
    decorator

    Examples
    --------
    >>> @hwdemog.cites("otsu1979", "@unpublished{mine, title = {Ink}, note = {In preparation}}")
    ... def inkiness(page):
    ...     return [page.ink.mean()]
    >>> [reference.key for reference in inkiness.references]
    ['otsu1979', 'mine']
    """
    if not all(isinstance(work, str) for work in works):
        raise HwdemogError('cites takes BibTeX as text, as in @hwdemog.cites("@article{...}").')
    references = [reference for work in works for reference in read_references(work)]

    def decorate(function: F) -> F:
        function.references = (*references, *references_of(function))  # type: ignore[attr-defined]
        return function

    return decorate


def references_of(function: Function) -> tuple[Reference, ...]:
    return getattr(function, "references", ())


def read_references(work: str) -> list[Reference]:
    """From BibTeX, or from a key of our own bibliography."""
    if "@" in work:
        return _entries(work)
    if work not in bibliography():
        error = unknown("reference", work, bibliography())
        raise HwdemogError(f"{error} For any other work, give its BibTeX entry.")
    return [bibliography()[work]]


@cache
def bibliography() -> dict[str, Reference]:
    return {each.key: each for each in _entries(_BIBLIOGRAPHY.read_text(encoding="utf-8"))}


def _entries(bibtex: str) -> list[Reference]:
    texts = _ENTRY_START.split(_COMMENT.sub("", bibtex))
    return [_entry(dedent(text).strip()) for text in texts if text.strip()]


def _entry(text: str) -> Reference:
    entry = _ENTRY.fullmatch(text)
    if not entry or text.count("{") != text.count("}"):
        raise HwdemogError(
            f"{shorten(text, 60)!r} is not a BibTeX entry. "
            "It must have the form @article{key, title = {...}}, with every brace closed."
        )
    return Reference(entry["key"], text)
