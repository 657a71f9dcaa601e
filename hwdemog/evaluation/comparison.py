"""Paired differences between runs on the same test pages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from math import isfinite, isinf
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtr

from hwdemog.arrays import Json
from hwdemog.errors import HwdemogError, unknown
from hwdemog.evaluation.intervals import t_quantile
from hwdemog.evaluation.metrics import METRICS, jackknife, main_metric, metrics_for
from hwdemog.evaluation.pairing import check_paired
from hwdemog.evaluation.predictions import Prediction
from hwdemog.evaluation.rare_classes import writers_by_class
from hwdemog.evaluation.resampling import Jackknife
from hwdemog.evaluation.run import Run

ALPHA = 0.05  # A difference stands out from chance if its corrected p is under this.

# These limits keep false alarms under 8% in benchmarks/coverage_of_intervals.py.
_RARE = 0.5  # A class is rare if it is under this share of the largest, in pages or in writers.
_FEWEST_RARE_WRITERS = 10  # For balanced accuracy.
# Of the variance. A loss also moves with the scale of a fit's answers, which is partly luck.
_LOSS_INFLATION = {"log_loss": 1.5, "balanced_log_loss": 1.5, "mean_absolute_error": 1.25}

_UNTESTABLE_FOR_NUMBERS = {
    "interval_coverage": (
        "It follows each fit's luck in setting the width of its intervals, and more is not "
        "better. Hold each run's own against 90%."
    )
}


class Difference(NamedTuple):
    """`second` minus `first`. If it cannot be tested, `note` says why, and the rest is None."""

    task: str
    metric: str
    first: str
    second: str
    first_value: float
    second_value: float
    difference: float
    low: float | None = None  # Of its own 95% interval.
    high: float | None = None
    p: float | None = None
    corrected_p: float | None = None  # By Holm's method, over all the p-values returned together.
    note: str = ""

    def record(self) -> Json:
        """For JSON, which has no infinity: an interval without an end has None."""
        fields = self._asdict()
        endless = [name for name in ("low", "high") if isinf(fields[name] or 0)]
        return fields | dict.fromkeys(endless)


class PairedTest(NamedTuple):
    low: float
    high: float
    p: float


def compare_runs(runs: Mapping[str, Run], metrics: Sequence[str] = ()) -> list[Difference]:
    """Test every two runs against each other, in each task and by each metric.

    Parameters
    ----------
    runs : mapping of str to Run
        Two or more runs by name, with the same tasks, test pages and labels.
    metrics : sequence of str
        If empty, `balanced_accuracy` for classes and `mean_absolute_error` for a number.

    Returns
    -------
    list of Difference
    """
    if len(runs) < 2:
        raise HwdemogError("Give two or more different runs to compare.")
    check_paired(runs)
    first_run = next(iter(runs.values()))
    classes = first_run.classes
    metrics = checked_metrics(metrics, classes)

    scored = {name: run.scored() for name, run in runs.items()}
    differences: list[Difference] = []
    for task in first_run.scored():
        predictions = {name: tasks[task] for name, tasks in scored.items()}
        differences += compare_predictions(task, predictions, classes, metrics)
    if not differences:
        raise HwdemogError("These runs have no test labels to score, or too few different ones.")
    return with_corrected_p(differences)


def compare_predictions(
    task: str,
    predictions: Mapping[str, Sequence[Prediction]],
    classes: Sequence[str],
    metrics: Iterable[str],
    pairs: Sequence[tuple[str, str]] = (),
) -> Iterator[Difference]:
    """One task's differences, from each run's predictions of the same pages. None is corrected.

    They are between these `pairs` of runs, or else between every two.
    """
    first_rows = next(iter(predictions.values()))
    unit_of = {row.digest: row.unit for row in first_rows}  # Runs may name their units otherwise.
    scores = {
        name: jackknife([row._replace(unit=unit_of[row.digest]) for row in rows], classes)
        for name, rows in predictions.items()
    }
    notes = _untestable_for_classes(first_rows) if classes else _UNTESTABLE_FOR_NUMBERS
    for metric in metrics:
        for first, second in pairs or combinations(predictions, 2):
            a = scores[first][metric]
            b = scores[second][metric]
            gap = b.value - a.value
            if not isfinite(gap):
                continue
            difference = Difference(task, metric, first, second, a.value, b.value, gap)
            if metric in notes:
                # No interval either: one that leaves out zero would be read as the same test.
                yield difference._replace(note=notes[metric])
            else:
                test = paired(a, b, _LOSS_INFLATION.get(metric, 1))
                yield difference._replace(low=test.low, high=test.high, p=test.p)


def paired(a: Jackknife, b: Jackknife, extra_inflation: float = 1) -> PairedTest:
    """Student's t test of b minus a, with the same unit left out of both in turn."""
    gap = b.value - a.value
    inflation = max(a.inflation, b.inflation) * extra_inflation
    error, degrees_of_freedom = Jackknife(gap, b.without - a.without, inflation).spread()
    if error:
        p = 2 * stdtr(degrees_of_freedom, -abs(gap) / error)
    elif gap:  # Every unit moved the same way, which leaves a sign test.
        p = 0.5**degrees_of_freedom
    else:
        p = 1
    margin = t_quantile(degrees_of_freedom) * error
    return PairedTest(gap - margin, gap + margin, float(p))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) correction for making several tests."""
    order = np.argsort(p_values)
    tests_left = np.arange(len(p_values), 0, -1)
    corrected = np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * tests_left)
    return corrected.clip(max=1).tolist()


def with_corrected_p(differences: Sequence[Difference]) -> list[Difference]:
    p_values = {i: each.p for i, each in enumerate(differences) if each.p is not None}
    corrected = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    return [each._replace(corrected_p=corrected.get(i)) for i, each in enumerate(differences)]


def checked_metrics(metrics: Sequence[str], classes: Sequence[str]) -> list[str]:
    suitable = metrics_for(classes)
    for metric in metrics:
        if metric not in METRICS:
            raise unknown("metric", metric, suitable)
        if metric not in suitable:
            kind = "classes" if classes else "a number"
            raise HwdemogError(
                f"These runs predict {kind}, and so have no {metric}. "
                f"Choose from: {', '.join(suitable)}."
            )
    return list(dict.fromkeys(metrics)) or [main_metric(classes)]


def _untestable_for_classes(rows: Sequence[Prediction]) -> dict[str, str]:
    """The metrics by which equally good methods would too often seem to differ, and why.

    A few training writers of a rare class decide where a fit puts its threshold and how sure it
    is. That luck moves all test pages together, so resampling them cannot see it.
    """
    writers = Counter(writers_by_class(rows))
    pages = Counter(row.label for row in rows)
    rare = _rare_classes(writers) | _rare_classes(pages)
    if not rare:
        return {}
    rarest = min(sorted(rare), key=writers.__getitem__)
    untestable = ["accuracy", "f1", "log_loss", "balanced_log_loss"]
    advice = "balanced_accuracy or auc"
    if writers[rarest] < _FEWEST_RARE_WRITERS:
        untestable.append("balanced_accuracy")
        advice = "auc"
    note = (
        f"The class {rarest} is rare, so such scores follow each fit's luck, and equally good "
        f"methods would often seem to differ. Compare by {advice}."
    )
    return dict.fromkeys(untestable, note)


def _rare_classes(sizes: Mapping[str, int]) -> set[str]:
    largest = max(sizes.values())
    return {label for label, size in sizes.items() if size < _RARE * largest}
