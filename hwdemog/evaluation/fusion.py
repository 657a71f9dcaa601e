"""Runs that are made of other runs' predictions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from hwdemog.arrays import Json
from hwdemog.data import grouped
from hwdemog.errors import HwdemogError
from hwdemog.evaluation.pairing import check_same_splits
from hwdemog.evaluation.predictions import Prediction, mean_predictions
from hwdemog.evaluation.provenance import versions
from hwdemog.evaluation.recording import task_scores
from hwdemog.evaluation.run import VERSION, Run


def fuse_runs(runs: Mapping[str, Run]) -> Run:
    """The plain mean of the runs' calibrated scores. Nothing is fitted, so nothing can leak."""
    if len(runs) < 2:
        raise HwdemogError("Give two or more different runs to fuse.")
    check_same_splits(runs)
    members = list(runs.values())
    everything = (row for run in members for row in run.predictions)
    by_page = grouped(everything, lambda row: (row.task, row.fold, row.path))
    name = f"the mean of {' and '.join(f'({run.method})' for run in members)}"
    return made_of(members, name, mean_predictions(list(by_page.values())))


def made_of(members: Sequence[Run], name: str, predictions: list[Prediction]) -> Run:
    """A run with these predictions, on the splits that the members share."""
    first = members[0]
    summaries = [run.summary for run in members]
    by_task = grouped(predictions, lambda row: row.task)
    tasks: list[Json] = [
        task | task_scores(by_task[task["name"]], first.classes) | {"tuned": []}
        for task in first.tasks.values()
    ]
    summary = {
        **{key: first.summary[key] for key in ("format", "data", "classes", "skipped_tasks")},
        "version": VERSION,
        "settings": _joined_settings([each["settings"] for each in summaries]) | {"name": name},
        "method": None,
        "members": _distinct(member for each in summaries for member in _members(each)),
        "references": {
            plugin: bibtex
            for each in summaries
            for plugin, bibtex in each.get("references", {}).items()
        },
        "versions": versions([]),
        "plugin_files": _of_all(summaries, "plugin_files"),
        "feature_files": _of_all(summaries, "feature_files"),
        "tasks": tasks,
        "notes": _of_all(summaries, "notes"),
    }
    return Run(summary, predictions, first.splits)


def _joined_settings(settings: Sequence[Json]) -> Json:
    """The first's, with the plugins of all."""
    joined = dict(settings[0])
    for key in ("features", "encoders", "reducers", "views", "in_full"):
        joined[key] = _of_all(settings, key)
    for key in ("prepare", "classifier"):
        joined[key] = "; ".join(_distinct(each[key] for each in settings))
    return joined


def _members(summary: Json) -> list[Json]:
    """The runs of one method each that are behind this one."""
    if summary["method"] is None:
        return summary["members"]
    return [{key: summary[key] for key in ("settings", "method", "versions")}]


def _of_all(records: Sequence[Json], key: str) -> list[Any]:
    """The records' lists under this key, joined. An older record may lack it."""
    return _distinct(item for record in records for item in record.get(key, ()))


def _distinct[T](items: Iterable[T]) -> list[T]:
    return list({repr(item): item for item in items}.values())
