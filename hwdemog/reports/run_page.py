"""A run's report.html."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hwdemog.data import STRUCTURE, grouped, natural_order
from hwdemog.evaluation import Estimate, Prediction, Run, estimates
from hwdemog.reports import drawing, figures
from hwdemog.reports.html import Section, facts_table, picture, skipped_section, write_page
from hwdemog.reports.scores import data_name, run_table, run_title, with_interval
from hwdemog.reports.table import Table

_MOST_VALUES = 12  # A column with more is an id or a measurement, and not a set of groups.
_FIGURES = [
    (figures.confusion, "Confusion", "Shares of each true class, with counts over all folds."),
    (figures.roc, "ROC", "Each class shown, against the rest. The diagonal is chance."),
    (figures.calibration, "Calibration", "Honest probabilities lie on the diagonal."),
]


def write_run_report(run: Run, folder: Path, formats: Sequence[str]) -> None:
    summary = run.summary
    subject = f"{summary['settings']['target']} on {data_name(summary['data'])}"
    sections, drawn = [Section("Scores", [run_table(run)._replace(title="")])], []
    with drawing.style():
        for task, rows in run.scored().items():
            pictures, which = [], f" ({task})" * (len(run.tasks) > 1)
            for draw, name, caption in _FIGURES:
                figure = draw(f"{name}: {subject}{which}", rows, run.classes)
                drawn.append((f"{task} {name}", figure))
                pictures.append(picture(caption, figure))
            sections.append(Section(f"Task: {task}", [_error_table(rows, run.classes)], pictures))
        drawing.export(drawn, folder, formats)

    counts = ("folds", "train_pages", "validation_pages", "test_pages", "test_writers")
    header = ["Task", *(name.replace("_", " ").capitalize() for name in counts)]
    sizes = [[name, *(str(task[key]) for key in counts)] for name, task in run.tasks.items()]
    how = list(dict.fromkeys(task["split"] for task in run.tasks.values()))
    note = (
        "Pages are counted once over all folds. splits.csv lists them, and replays as --protocol."
    )
    about = {f"data {key}": summary["data"][key] for key in ("sources", "pages", "hash")}
    provenance = summary["settings"] | about | {"versions": summary["versions"]}
    sections += [
        Section("How the split was made", [Table("", header, sizes, [note])], text=how),
        skipped_section(summary["data"]["skipped"]),
        Section("Provenance", [facts_table("", provenance)]),
    ]
    write_page(folder / "report.html", run_title(run), sections)


def _error_table(rows: Sequence[Prediction], classes: Sequence[str]) -> Table:
    lines = []
    for column, groups in _subgroups(rows):
        for value in sorted(groups, key=natural_order):
            own = groups[value]
            right = estimates(own, classes)["accuracy"]
            value_, low, high = (
                1 - (end or 0) for end in (right["value"], right["high"], right["low"])
            )
            wrong = with_interval("accuracy", Estimate(value=value_, low=low, high=high))
            pages, units = len({row.path for row in own}), len({row.unit for row in own})
            lines.append([column, value, str(pages), str(units), wrong])
    header = ["By", "Value", "Pages", "Writers or groups", "Error % (95% interval)"]
    return Table("Error rates", header, lines, labels=2)


def _subgroups(rows: Sequence[Prediction]) -> Iterator[tuple[str, dict[str, list[Prediction]]]]:
    by_class = grouped(rows, lambda row: row.label)
    yield "true class", by_class
    others = {name for row in rows for name, text in row.fields.items() if text} - {*STRUCTURE}
    for column in ["script", "database", *sorted(others)]:
        groups = _by_column(rows, column)
        repeats_class = sorted(groups.values()) == sorted(by_class.values())
        if not repeats_class and (column == "script" or 1 < len(groups) <= _MOST_VALUES):
            yield column, groups


def _by_column(rows: Sequence[Prediction], column: str) -> dict[str, list[Prediction]]:
    def value(row: Prediction) -> str:
        text = row.fields.get(column, "").casefold()
        if column == "age" and text.isdecimal() and int(text) >= 10:
            return f"{int(text) // 10 * 10}-{int(text) // 10 * 10 + 9}"
        return text or "(blank)"

    return grouped(rows, value)
