"""Tell the files that hwdemog wrote from the user's own."""

import json
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from hwdemog.files import write_text
from hwdemog.plugins.inputs import digest_now

RECORD = ".hwdemog-files.json"  # In a results folder: the SHA-256 of each file that was written.
METHODS_FILE = "methods.tex"
REFERENCES_FILE = "references.bib"
CITATION_FILES = (METHODS_FILE, REFERENCES_FILE)
STAMP = "% Made by hwdemog."  # Their first line, since users have files of these names too.

_ARCHIVE_MEMBERS = {"model.json", "columns.npy"}  # Of a model, and of extracted descriptors.
_ENDS = 4096  # Bytes at either end of a file, which is where its stamp is.
_STAMPS = re.compile(
    rb"\Apath,[^\n]+\[0\]"  # The header of extracted descriptors.
    rb"|<footer>Made by hwdemog "
    rb"|tEXtSoftware\0hwdemog"
)


def is_ours(file: Path) -> bool:
    """Whether a single file is of a kind that hwdemog writes, or has nothing in it to lose."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            return not _ARCHIVE_MEMBERS.isdisjoint(archive.namelist())
    with file.open("rb") as opened:
        head = opened.read(_ENDS)
        opened.seek(max(file.stat().st_size - _ENDS, 0))
        tail = opened.read()
    return not head or bool(_STAMPS.search(head + tail))


def files_in(folder: Path) -> list[str]:
    """At any depth, by their paths within the folder."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(file.relative_to(folder).as_posix() for file in files)


def record_files(folder: Path) -> None:
    digests = {name: digest_now(str(folder / name)) for name in files_in(folder)}
    write_text(folder / RECORD, json.dumps(digests, indent=1) + "\n")


def ours_in(folder: Path) -> list[str]:
    """The files that hwdemog wrote in this folder, and that nobody has changed since."""
    try:
        digests = dict(json.loads((folder / RECORD).read_bytes()))
    except OSError, TypeError, ValueError:
        return [name for name in _unrecorded(folder) if (folder / name).is_file()]
    inside = (
        name for name in digests if (folder / name).resolve().is_relative_to(folder.resolve())
    )
    return [RECORD, *(name for name in inside if digest_now(str(folder / name)) == digests[name])]


def _unrecorded(folder: Path) -> Iterator[str]:
    """A format-1 folder has no record, and nor has a copy that left out hidden files."""
    yield RECORD
    yield from (name for name in CITATION_FILES if _is_stamped(folder / name))
    report = folder / "report.html"
    has_our_report = report.is_file() and is_ours(report)
    if has_our_report:
        yield report.name
    if not (folder / "run.json").exists():
        if has_our_report:
            yield from ("tables.md", "tables.tex", "tables.csv")
        return
    with suppress(OSError, KeyError, TypeError, ValueError):
        summary = json.loads((folder / "run.json").read_bytes())
        if summary["format"] != "hwdemog run":
            return
        yield from ("run.json", "predictions.csv", "splits.csv")
        if any(task["per_page"] is None for task in summary["tasks"]):
            yield "submission.csv"
        for figure in folder.glob("figures/*"):
            if re.fullmatch(r"\d\d_\w+_(confusion|roc|calibration)\.(svg|pdf)", figure.name):
                yield f"figures/{figure.name}"


def _is_stamped(file: Path) -> bool:
    return file.is_file() and file.read_bytes().startswith(STAMP.encode())
