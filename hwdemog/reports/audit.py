"""What `hwdemog check` prints."""

from collections.abc import Iterator

from hwdemog.data import Row, rows_named
from hwdemog.errors import some
from hwdemog.evaluation import Json
from hwdemog.reports.scores import data_name, with_interval
from hwdemog.reports.table import Table

FAULTS = {
    "conflicts": "Faulty labels or splits",
    "unreadable": "Unreadable pages",
    "blank": "Blank pages",
    "duplicates": "Duplicates",
}
_REMARKS = {
    "unmatched_rows": "Rows with no file",
    "unmatched_files": "Files with no row",
    "mixed_resolutions": "Mixed resolutions",
}


def audit_tables(audit: Json) -> Iterator[Table]:
    name = data_name(audit["data"])
    groups = [("all", "", audit["data"])]
    groups += [("script", script, counts) for script, counts in audit["scripts"].items()]
    for target, own in audit["targets"].items():
        groups += [(target, *each) for each in own["classes"].items()]
        groups += [(target, "(no label)", {"pages": own["unlabelled"]})] * bool(own["unlabelled"])
    rows = [
        [by, value, *(str(counts.get(key, "")) for key in ("pages", "writers", "units"))]
        for by, value, counts in groups
    ]
    spread = some((f"{k} with {n}" for n, k in audit["writers_by_pages"].items()), 12)
    notes = [f"Writers by their number of pages: {spread}." if spread else "Writers are unknown."]
    header = ["By", "Value", "Pages", "Writers", "Independent units"]
    yield Table(f"Counts in {name}", header, rows, notes, labels=2)

    found = [[title, item] for key, title in FAULTS.items() for item in audit[key]]
    remarks = {
        "unmatched_rows": rows_named(
            [Row({}, r["file"], r["row"]) for r in audit["unmatched_rows"]]
        ),
        "unmatched_files": some(audit["unmatched_files"], 10),
        "mixed_resolutions": " ".join(audit["mixed_resolutions"]),
    }
    found += [[title, remarks[key]] for key, title in _REMARKS.items() if audit[key]]
    clean = [title.lower() for key, title in (FAULTS | _REMARKS).items() if not audit[key]]
    notes = [f"None found: {', '.join(clean)}."] * bool(clean)
    yield Table(f"Problems in {name}", ["Kind", "Where"], found, notes, labels=2)

    rows = [
        [
            each["target"],
            each["cue"],
            "confound" if each["confounded"] else "",
            with_interval("auc", each["auc"]),
        ]
        for each in audit["confounds"]
    ]
    targets = dict.fromkeys(each["target"] for each in audit["confounds"] if each["confounded"])
    verdict = (
        f"{', '.join(targets)} can be told without the handwriting, so a good score may come from "
        "how the pages were collected. File size also follows the amount of ink."
        if targets
        else "No cue does clearly better than chance."
    )
    notes = [verdict if rows else "There are too few labelled writers, or no cue that varies."]
    header = ["Target", "Cue", "Finding", "AUC (99% interval)"]
    yield Table(f"Labels of {name}, predicted from what is not handwriting", header, rows, notes, 3)
