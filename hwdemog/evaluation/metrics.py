"""Scores, with intervals from resampling writers.

The resampling is the jackknife: each writer or group is left out in turn. It needs no seed, and
unlike the percentile bootstrap it does not run narrow when there are only a dozen groups.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.evaluation.predictions import Prediction

METRICS = {
    "accuracy": "Accuracy %",
    "balanced_accuracy": "Balanced accuracy %",
    "auc": "AUC",
    "log_loss": "Log loss",
    "balanced_log_loss": "Balanced log loss",
}


class Estimate(TypedDict):
    value: float | None
    low: float | None
    high: float | None


class Jackknife(NamedTuple):
    value: float
    without: FloatArray  # The value with each unit left out, in the order of their names.
    inflation: float

    def spread(self) -> tuple[float, float]:
        """The standard error, and its degrees of freedom."""
        count = len(self.without)
        squares = (self.without - self.without.mean()) ** 2
        if count < 2 or not np.isfinite(squares).all():
            return np.inf, 1
        if squares.max() < 1e-24:
            return 0, count - 1
        # Where a few units carry the variance, as a rare class does, it is known less well.
        freedom = np.clip(3 * squares.sum() ** 2 / (squares**2).sum(), 1, count - 1)
        return float(np.sqrt(self.inflation * (count - 1) * squares.mean())), float(freedom)


def estimates(
    rows: Sequence[Prediction], classes: Sequence[str], level: float = 0.95
) -> dict[str, Estimate]:
    """Each metric with its interval."""
    return {name: _interval(name, each, level) for name, each in jackknife(rows, classes).items()}


def jackknife(rows: Sequence[Prediction], classes: Sequence[str]) -> dict[str, Jackknife]:
    _, units = np.unique([row.unit for row in rows], return_inverse=True)
    truth = np.array([classes.index(row.label) for row in rows])
    probabilities = np.array([row.probabilities for row in rows])
    right = probabilities.argmax(axis=1) == truth
    losses = -np.log(probabilities[np.arange(len(rows)), truth])
    members = [truth == present for present in np.unique(truth)]

    def sums(values: FloatArray | BoolArray) -> FloatArray:
        """The total, followed by the total without each unit."""
        own = np.bincount(units, values)
        return own.sum() - np.r_[0, own]

    def mean(values: FloatArray | BoolArray, among: list[BoolArray]) -> FloatArray:
        return np.mean([sums(values * some) / sums(some) for some in among], axis=0)

    def auc(positive: BoolArray, scores: FloatArray) -> FloatArray:
        wins = _wins(scores, positive)
        # A pair within one unit is in that unit's wins twice, but leaves with it only once.
        ranks = np.unique(scores, return_inverse=True)[1]
        by_unit = units * len(rows) + ranks
        within = _wins(by_unit, positive) - np.searchsorted(np.sort(units[~positive]), units)
        own = np.bincount(units, wins - within * positive)
        return (wins[positive].sum() - np.r_[0, own]) / (sums(positive) * sums(~positive))

    everyone = [np.ones(len(rows), bool)]
    with np.errstate(divide="ignore", invalid="ignore"):
        values = {
            "accuracy": mean(right, everyone),
            "balanced_accuracy": mean(right, members),
            "auc": np.mean([auc(m, probabilities[:, truth[m][0]]) for m in members], axis=0),
            "log_loss": mean(losses, everyone),
            "balanced_log_loss": mean(losses, members),
        }
    inflation = 1 + _shared_training(rows, float(values["auc"][0]))
    return {name: Jackknife(float(v[0]), v[1:], inflation) for name, v in values.items()}


def t_quantile(freedom: float, level: float = 0.95) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))


def _shared_training(rows: Sequence[Prediction], auc: float) -> float:
    """The share of variance to add for what resampling predictions cannot see.

    In cross-validation each test writer also trains the other folds' models, which ties their
    errors together. With no signal that doubles the variance, and with a perfect one it adds
    nothing. The curve between those ends is checked by simulation: see docs/scores.md.
    """
    # Folds that test the same writers, as MSHD's text scenarios do, are not cross-validation.
    first_fold = {row.unit for row in rows if row.fold == rows[0].fold}
    if len(first_fold) >= 0.75 * len({row.unit for row in rows}):
        return 0
    return (2 * (1 - auc)) ** 2 if auc > 0.5 else 1


def _wins(scores: FloatArray | IntArray, positive: BoolArray) -> FloatArray:
    """For each row, how many of its pairs with the other class are in order. A tie is half."""

    def below(others: BoolArray) -> FloatArray:
        ordered = np.sort(scores[others])
        return (np.searchsorted(ordered, scores) + np.searchsorted(ordered, scores, "right")) / 2

    return np.where(positive, below(~positive), positive.sum() - below(positive))


def _interval(metric: str, sample: Jackknife, level: float) -> Estimate:
    value = sample.value
    if not np.isfinite(value):
        return Estimate(value=None, low=None, high=None)
    error, freedom = sample.spread()
    t = t_quantile(freedom, level)
    if metric.endswith("log_loss"):
        if error == np.inf:
            return Estimate(value=value, low=None, high=None)
        factor = float(np.exp(min(t * error / max(value, 1e-12), 10)))
        return Estimate(value=value, low=value / factor, high=value * factor)
    if error == np.inf:
        return Estimate(value=value, low=0.0, high=1.0)
    # Wilson's interval, for as many independent trials as would give this error.
    pull = t**2 * (error**2 / (value * (1 - value)) if error else 1 / len(sample.without))
    centre = (value + pull / 2) / (1 + pull)
    half = float(np.sqrt(pull * value * (1 - value) + pull**2 / 4)) / (1 + pull)
    return Estimate(
        value=value,
        low=min(max(centre - half, 0.0), value),
        high=max(min(centre + half, 1.0), value),
    )
