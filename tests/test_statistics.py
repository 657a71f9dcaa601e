"""Intervals and p-values, against brute force and a simulation with a known truth."""

import numpy as np
import pytest
from simulation import World, rates

from hwdemog.evaluation import Prediction, estimates
from hwdemog.evaluation.comparison import holm
from hwdemog.evaluation.metrics import jackknife


def rows_of(units, labels, chances):
    return [
        Prediction("", 1, "", "", "", u, c, tuple(p), {})
        for u, c, p in zip(units, labels, chances, strict=True)
    ]


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_the_jackknife_equals_leaving_each_group_out(classes):
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 4, (90, len(classes)))  # Few values, so that there are ties.
    rows = rows_of(
        rng.choice(list("stuvwxyz"), 90),
        rng.choice(list(classes), 90),
        counts / counts.sum(1, keepdims=True),
    )
    for metric, sample in jackknife(rows, classes).items():
        slow = [
            jackknife([r for r in rows if r.unit != u], classes)[metric].value for u in "stuvwxyz"
        ]
        np.testing.assert_allclose(sample.without, slow)


def test_a_perfect_score_still_has_an_interval_and_copies_of_a_page_do_not_narrow_it():
    rows = rows_of(map(str, range(20)), "ab" * 10, [(0.9, 0.1), (0.1, 0.9)] * 10)
    assert 0.75 < estimates(rows, "ab")["accuracy"]["low"] < 0.9
    rows[0] = rows[0]._replace(label="b")
    assert estimates(rows * 9, "ab")["auc"] == pytest.approx(estimates(rows, "ab")["auc"])


def test_holm_steps_down():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


@pytest.mark.parametrize(
    "world", [World(100, 1.5), World(120, 1.5, groups=13)], ids=["writers", "13 groups"]
)
def test_intervals_cover_the_truth_and_equal_methods_rarely_differ(world):
    coverage, false_alarms = rates(world, range(300))
    for metric in ("balanced_accuracy", "auc"):
        assert 0.92 <= coverage[metric] <= 0.98
        assert 0.015 <= false_alarms[metric] <= 0.08
