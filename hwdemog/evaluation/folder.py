"""Run folders: run.json, predictions.csv and splits.csv."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from hwdemog.data import grouped
from hwdemog.errors import HwdemogError
from hwdemog.evaluation.predictions import Prediction, per_writer
from hwdemog.evaluation.run import FORMAT, VERSION, Placement, Run
from hwdemog.files import PathArg, unguarded, write_csv, write_text

_PLAIN = Prediction._fields[:-2]


def save_run(run: Run, folder: Path) -> None:
    """Write the folder. run.json goes last, so that only a whole folder has one."""
    (folder / "run.json").unlink(missing_ok=True)
    write_csv(folder / "predictions.csv", _prediction_rows(run))
    write_csv(folder / "splits.csv", [Placement._fields, *run.splits])
    unscored = grouped((row for row in run.predictions if not row.label), lambda row: row.task)
    if unscored:
        write_csv(
            folder / "submission.csv", _submission(next(iter(unscored.values())), run.classes)
        )
    else:
        (folder / "submission.csv").unlink(missing_ok=True)
    write_text(folder / "run.json", json.dumps(run.summary, indent=1) + "\n")


def load_run(folder: PathArg) -> Run:
    """Open a folder that `run --out` wrote."""
    folder = Path(folder)
    if not (folder / "run.json").is_file():
        raise HwdemogError(f"{folder} is not a run folder: it has no run.json.")
    try:
        summary = json.loads((folder / "run.json").read_bytes())
        if summary["format"] != FORMAT:
            raise ValueError(f"its format is {summary['format']}")
        if summary["version"] > VERSION:
            raise HwdemogError(f"{folder} has a newer format version. Upgrade hwdemog.")
        predictions = [
            _prediction(row, summary["classes"]) for row in _rows(folder / "predictions.csv")
        ]
        splits = [_placement(row) for row in _rows(folder / "splits.csv")]
        tested = sorted((row.task, row.fold, row.path) for row in splits if row.role == "test")
        if tested != sorted((row.task, row.fold, row.path) for row in predictions):
            raise ValueError("predictions.csv and splits.csv differ in their test pages")
    except HwdemogError:
        raise
    except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
        raise HwdemogError(f"The run folder {folder} is damaged: {error}.") from None
    return Run(summary, predictions, splits)


def _prediction_rows(run: Run) -> Iterator[list[object]]:
    fields = sorted({name for row in run.predictions for name in row.fields} - {"writer"})
    yield [*_PLAIN, "predicted", *(f"p_{c}" for c in run.classes), *(f"data_{f}" for f in fields)]
    for row in run.predictions:
        predicted = run.classes[row.probabilities.index(max(row.probabilities))]
        known = (row.fields.get(name, "") for name in fields)
        yield [*row[: len(_PLAIN)], predicted, *row.probabilities, *known]


def _prediction(row: dict[str, str], classes: list[str]) -> Prediction:
    task, fold, path, digest, writer, unit, label = (row[name] for name in _PLAIN)
    probabilities = tuple(float(row[f"p_{name}"]) for name in classes)
    if label not in (*classes, "") or not all(0 < p <= 1 for p in probabilities):
        raise ValueError(f"the prediction for {path} makes no sense")
    fields = {k.removeprefix("data_"): v for k, v in row.items() if k.startswith("data_")}
    return Prediction(task, int(fold), path, digest, writer, unit, label, probabilities, fields)


def _placement(row: dict[str, str]) -> Placement:
    task, fold, *rest = (row[name] for name in Placement._fields)
    return Placement(task, int(fold), *rest)


def _submission(rows: list[Prediction], classes: list[str]) -> Iterator[list[object]]:
    """Kaggle's form: each writer's id, and the probability of the second of two classes."""
    first = 1 if len(classes) == 2 else 0
    yield ["writer", *classes[first:]]
    named = per_writer([row._replace(writer=row.writer or row.path) for row in rows])
    for row in sorted(named, key=lambda row: (len(row.writer), row.writer)):
        yield [row.writer, *row.probabilities[first:]]


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        yield dict(zip(header, map(unguarded, row), strict=True))
