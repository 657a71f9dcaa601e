"""The scores of a target with classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.evaluation.intervals import (
    Estimate,
    Interval,
    estimate,
    loss_interval,
    share_interval,
    spanning,
)
from hwdemog.evaluation.predictions import Prediction, class_probabilities, true_classes
from hwdemog.evaluation.rare_classes import (
    auc_interval,
    balanced_accuracy_interval,
    writers_by_class,
)
from hwdemog.evaluation.resampling import (
    Jackknife,
    means,
    ratio,
    totals,
    unit_numbers,
    variance_inflation,
)

_INTERVALS = {
    "accuracy": share_interval,
    "balanced_accuracy": share_interval,
    "f1": share_interval,
    "auc": share_interval,
    "log_loss": loss_interval,
    "balanced_log_loss": loss_interval,
}


class ClassScores(NamedTuple):
    overall: dict[str, Jackknife]  # By metric.
    recalls: dict[str, float]  # By class, for those that were tested.
    aucs: dict[str, float]


def class_scores(rows: Sequence[Prediction], classes: Sequence[str]) -> ClassScores:
    units = unit_numbers(rows)
    truth = true_classes(rows, classes)
    probabilities = class_probabilities(rows)
    predicted = probabilities.argmax(axis=1)
    right = predicted == truth
    losses = -np.log(probabilities[np.arange(len(rows)), truth])

    tested = np.unique(truth)
    recalls = [means(right, units, among=truth == each) for each in tested]
    f1s = [_f1s(predicted == each, truth == each, units) for each in tested]
    aucs = [_aucs(probabilities[:, each], truth == each, units) for each in tested]
    class_losses = [means(losses, units, among=truth == each) for each in tested]
    scores = {
        "accuracy": means(right, units),
        "balanced_accuracy": np.mean(recalls, axis=0),
        "f1": np.mean(f1s, axis=0),
        "auc": np.mean(aucs, axis=0),
        "log_loss": means(losses, units),
        "balanced_log_loss": np.mean(class_losses, axis=0),
    }
    inflation = variance_inflation(rows, _signal(scores["auc"][0]))
    labels = [classes[each] for each in tested.tolist()]
    return ClassScores(
        overall={metric: Jackknife.of(values, inflation) for metric, values in scores.items()},
        recalls={label: float(own[0]) for label, own in zip(labels, recalls, strict=True)},
        aucs={label: float(own[0]) for label, own in zip(labels, aucs, strict=True)},
    )


def class_estimates(
    rows: Sequence[Prediction], classes: Sequence[str], level: float
) -> dict[str, Estimate]:
    scores = class_scores(rows, classes)
    from_counts = _intervals_from_counts(rows, scores, level)
    found = {}
    for metric, score in scores.overall.items():
        interval = _INTERVALS[metric](score, level)
        if interval and metric in from_counts:
            interval = spanning(interval, from_counts[metric])
        found[metric] = estimate(score.value, interval)
    return found


def _intervals_from_counts(
    rows: Sequence[Prediction], scores: ClassScores, level: float
) -> dict[str, Interval]:
    """The least that the metrics which weigh all classes equally may have."""
    writers = writers_by_class(rows)
    if len(writers) < 2:
        return {}
    # A few writers can show a strong signal by luck, so allow for the weakest that is plausible.
    least_auc = auc_interval(scores.aucs, writers, scores.overall["auc"].inflation, level).low
    inflation = variance_inflation(rows, _signal(least_auc))
    return {
        "balanced_accuracy": balanced_accuracy_interval(scores.recalls, writers, inflation, level),
        "auc": auc_interval(scores.aucs, writers, inflation, level),
    }


def _signal(auc: float) -> float:
    """From 0 at chance to 1 for a perfect ranking."""
    return 2 * float(auc) - 1


def _f1s(predicted: BoolArray, positive: BoolArray, units: IntArray) -> FloatArray:
    """One class against the rest: F1, followed by F1 without each unit."""
    hits = totals(predicted & positive, units)
    return ratio(2 * hits, totals(predicted, units) + totals(positive, units))


def _aucs(scores: FloatArray, positive: BoolArray, units: IntArray) -> FloatArray:
    """One class against the rest: the AUC, followed by the AUC without each unit."""
    wins = _wins(scores, positive)
    # A pair within one unit is in that unit's wins twice, but leaves with it only once.
    leaving = wins - _wins_within_unit(scores, positive, units) * positive
    pairs_in_order = wins[positive].sum() - np.append(0, np.bincount(units, leaving))
    return ratio(pairs_in_order, totals(positive, units) * totals(~positive, units))


def _wins(scores: FloatArray | IntArray, positive: BoolArray) -> FloatArray:
    """For each row, how many of its pairs with the other side are in order. A tie is half."""
    negatives_below = _count_below(scores, scores[~positive])
    positives_above = positive.sum() - _count_below(scores, scores[positive])
    return np.where(positive, negatives_below, positives_above)


def _wins_within_unit(scores: FloatArray, positive: BoolArray, units: IntArray) -> FloatArray:
    """For each row, how many negative rows of its own unit score lower. A tie is half."""
    places = np.unique(scores, return_inverse=True)[1]
    by_unit_then_score = units * len(scores) + places
    in_earlier_units = np.searchsorted(np.sort(units[~positive]), units)
    return _count_below(by_unit_then_score, by_unit_then_score[~positive]) - in_earlier_units


def _count_below(values: FloatArray | IntArray, others: FloatArray | IntArray) -> FloatArray:
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2
