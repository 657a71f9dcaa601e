"""Paired differences between runs on the same test pages."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hwdemog.errors import HwdemogError, some, unknown
from hwdemog.evaluation.metrics import METRICS, Jackknife, jackknife, t_quantile
from hwdemog.evaluation.predictions import Prediction
from hwdemog.evaluation.run import Run


class Difference(NamedTuple):
    """`second` minus `first`."""

    task: str
    metric: str
    first: str
    second: str
    first_value: float
    second_value: float
    difference: float
    low: float  # Of its own 95% interval.
    high: float
    p: float
    corrected_p: float  # By Holm's method, over all the differences returned together.


def compare_runs(runs: Mapping[str, Run], metrics: Sequence[str]) -> list[Difference]:
    if len(runs) < 2:
        raise HwdemogError("Give two or more different runs to compare.")
    for metric in metrics:
        if metric not in METRICS:
            raise unknown("metric", metric, METRICS)
    (base_name, base), *others = runs.items()
    for name, run in others:
        if problems := list(_mismatches(base_name, base, name, run)):
            raise HwdemogError(f"{base_name} and {name} cannot be paired: {some(problems, 3)}.")

    differences = []
    for task, base_rows in base.scored().items():
        units = {row.digest: row.unit for row in base_rows}
        resampled = {
            name: jackknife(
                [r._replace(unit=units[r.digest]) for r in run.scored()[task]], run.classes
            )
            for name, run in runs.items()
        }
        differences += [
            Difference(task, metric, a, b, *paired(resampled[a][metric], resampled[b][metric]), 1)
            for metric in dict.fromkeys(metrics)
            for a, b in combinations(runs, 2)
            if np.isfinite(resampled[a][metric].value)
        ]
    if not differences:
        raise HwdemogError("These runs have no test labels to score, or too few classes.")
    corrected = holm([each.p for each in differences])
    return [each._replace(corrected_p=p) for each, p in zip(differences, corrected, strict=True)]


def paired(a: Jackknife, b: Jackknife) -> tuple[float, float, float, float, float, float]:
    """Both values, their difference, its interval and its p-value."""
    from scipy.special import stdtr

    gap = b.value - a.value
    error, freedom = Jackknife(gap, b.without - a.without, max(a.inflation, b.inflation)).spread()
    # With no spread every unit moved the same way, or not at all: a sign test is what remains.
    p = 2 * stdtr(freedom, -abs(gap) / error) if error else 0.5**freedom if gap else 1
    margin = t_quantile(freedom) * error
    return a.value, b.value, gap, gap - margin, gap + margin, float(p)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return stepped.clip(max=1)[np.argsort(order)].tolist()


def _mismatches(name_a: str, a: Run, name_b: str, b: Run) -> Iterator[str]:
    if a.classes != b.classes:
        yield f"their classes differ ({' / '.join(a.classes)} against {' / '.join(b.classes)})"
        return
    tasks_a, tasks_b = a.scored(), b.scored()
    if tasks_a.keys() != tasks_b.keys():
        yield f"their tasks differ ({some(tasks_a)} against {some(tasks_b)})"
        return
    for task in tasks_a:
        one, other = _pages(tasks_a[task]), _pages(tasks_b[task])
        for name, own, rest in (name_a, one, other), (name_b, other, one):
            if extra := sorted(own[page].path for page in own.keys() - rest.keys()):
                yield f"in the task {task}, only {name} tests {len(extra)} pages ({some(extra, 3)})"
        shared = sorted(one.keys() & other.keys())
        if changed := [one[page].path for page in shared if one[page].label != other[page].label]:
            yield f"in the task {task}, {len(changed)} pages differ in label ({some(changed, 3)})"


def _pages(rows: Sequence[Prediction]) -> dict[str, Prediction]:
    return {row.digest: row for row in rows}
