"""Readers for the public data sets."""

import re
from collections.abc import Iterator
from pathlib import Path

from hwdemog import Sample
from hwdemog.data import Row, find_files, find_rows, join_by_writer

QUWI_PAGES = {
    "1": {"script": "arabic", "text": "free"},
    "2": {"script": "arabic", "text": "fixed"},
    "3": {"script": "english", "text": "free"},
    "4": {"script": "english", "text": "fixed"},
}
_SPLIT_FOLDERS = {"train", "training", "val", "valid", "validation", "test", "testing"}
_LABEL_COLUMNS = ("gender", "sex", "male", "hand", "handedness", "age", "agegroup", "age_group")


def csafe(root: Path) -> list[Sample] | None:
    """The CSAFE Handwriting Database: w0001_s01_pWOZ_r01.png, and its survey table."""
    pages = [
        Sample(path, {"writer": name[1], "script": "english", "session": name[2], "text": name[3]})
        for path, name in _named(root, r"(w\d+)_s(\d+)_p([a-z]+)_r\d+")
    ]
    return join_by_writer(pages, _writer_rows(root)) if pages else None


def quwi(root: Path) -> list[Sample] | None:
    """QUWI as in ICDAR 2013 on Kaggle: 0001_1.jpg, and train_answers.csv."""
    names = list(_named(root, r"(\d{3,4})_(\d+)"))
    if not names or any(name[2] not in QUWI_PAGES for _, name in names):
        return None
    rows = _writer_rows(root)
    # Other collections number their files in this way too, and must not pass for QUWI.
    if not rows and any(_traits(path.parent.name) for path, _ in names):
        return None
    kaggle = all("male" in row.cells or "train_answers" in row.file.casefold() for row in rows)
    other = {"database": root.resolve().name}
    pages = [
        Sample(path, {"writer": n[1], "page": n[2], **(QUWI_PAGES[n[2]] if kaggle else other)})
        for path, n in names
    ]
    return join_by_writer(pages, rows)


def hhd_age(root: Path) -> list[Sample] | None:
    """HHD_age: w1_F_4_form1.tif, and AgeSplit.csv."""
    names = list(_named(root, r"(w\d+)_(f|m|na)_(\d+)_form(\d+)"))
    if not names:
        return None
    rows = {
        Path(row.cells["path"].replace("\\", "/")).stem.casefold(): row
        for row in find_rows(root, ["path", "split"])
    }
    samples = []
    for path, name in names:
        row = rows.pop(path.stem.casefold(), None)
        fields = {
            "writer": name[1],
            "gender": "" if name[2].casefold() == "na" else name[2],
            "age": f"class {name[3]}",  # Not a number, which age:split would take for years.
            "text": name[4],
            "script": "hebrew",
            "split": row.cells["split"] if row else "",
        }
        samples.append(Sample(path, fields, row))
    return samples + [Sample(None, row.cells, row) for row in rows.values()]


def class_folders(root: Path) -> list[Sample] | None:
    """A folder for each class, as in HHD_gender: [train|val|test/]<class>/*."""
    samples = []
    for path in find_files(root):
        folders = list(path.relative_to(root).parts[:-1])
        split = folders.pop(0) if folders and folders[0].casefold() in _SPLIT_FOLDERS else ""
        if len(folders) > 1:
            return None
        label = "".join(folders)  # A page outside the class folders is there, but unlabelled.
        fields = {"database": root.resolve().name, "class": label, "split": split}
        samples.append(Sample(path, fields | _traits(label)))
    classes = {sample.fields["class"].casefold() for sample in samples} - {""}
    return samples if len(classes) > 1 or any(map(_traits, classes)) else None


def _traits(folder: str) -> dict[str, str]:
    """The trait that a class folder's name plainly states, if any."""
    patterns = {
        "gender": r"(fe)?males?|(wo)?m[ae]n|[fm]",
        "handedness": r"(left|right)([ _-]?hand(ed)?)?",
        "age": r"\d+(-\d+|\+)",
    }
    return {name: folder for name, p in patterns.items() if re.fullmatch(p, folder, re.IGNORECASE)}


def _named(root: Path, pattern: str) -> Iterator[tuple[Path, re.Match[str]]]:
    for path in find_files(root):
        if name := re.fullmatch(pattern, path.stem, re.IGNORECASE):
            yield path, name


def _writer_rows(root: Path) -> list[Row]:
    rows = find_rows(root, *(["writer", column] for column in _LABEL_COLUMNS))
    # Kaggle's sample submission has the header of the answers, but holds probabilities.
    guesses = {
        row.file for row in rows if re.fullmatch(r"0?\.\d*[1-9]\d*", row.cells.get("male", ""))
    }
    return [row for row in rows if row.file not in guesses]
