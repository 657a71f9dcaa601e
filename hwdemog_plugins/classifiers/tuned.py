"""The estimator behind every built-in classifier: scale, try each setting, keep the best."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator, ClassifierMixin

from hwdemog import Task
from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.models import Affine, Step, apply_steps

Setting = dict[str, Any]


@dataclass
class Problem:
    """Scaled rows, and what all fits on them share."""

    values: FloatArray
    targets: BoolArray  # A column for each class against the rest; a single one for two classes.
    seed: int

    @cached_property
    def products(self) -> FloatArray:
        values = self.values.astype(np.float64)
        return values @ values.T

    def weights(self, rows: IntArray, column: int) -> FloatArray:
        """Weights with a mean of 1 that give both sides the same total."""
        inside = self.targets[rows, column]
        return np.where(inside, 0.5 / inside.mean(), 0.5 / (1 - inside.mean()))


# Fits the first rows with each setting. It yields the scores of the second rows, and a way to get
# the steps that score any other.
Fits = Iterator[tuple[FloatArray, Callable[[], list[Step]]]]
Learner = Callable[[Problem, IntArray, IntArray, Sequence[Setting]], Fits]


def standardize(values: FloatArray, task: Task) -> list[Step]:
    mean, deviation = values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)
    varies = values.max(axis=0) > values.min(axis=0)
    scale = np.divide(1, deviation, out=np.zeros_like(mean), where=varies)
    return [Affine(scale, -mean * scale)]


class Tuned(ClassifierMixin, BaseEstimator):
    """Chooses the setting with the best AUC on the validation set, or else on the inner folds."""

    def __init__(
        self,
        task: Task,
        grid: Sequence[Setting],
        learner: Learner,
        scaler: Callable[[FloatArray, Task], list[Step]] = standardize,
    ) -> None:
        self.task, self.grid, self.learner, self.scaler = task, grid, learner, scaler

    def fit(self, values: FloatArray, classes: IntArray) -> Self:
        self.classes_, everything = np.unique(classes), np.arange(len(classes))
        scaling, folds = self.scaler(values, self.task), self.task.folds
        if self.task.validation:
            more_values, more_classes = self.task.validation
            values, classes = np.vstack([values, more_values]), np.append(classes, more_classes)
            folds = [(everything, np.arange(len(everything), len(classes)))]
        targets = classes[:, None] == self.classes_[1 if len(self.classes_) == 2 else 0 :]
        scaled = apply_steps(scaling, values, np.float32)
        problem = Problem(scaled, targets, self.task.seed)

        scores, exports = np.zeros((len(self.grid), *targets.shape)), []
        for train, test in folds:
            for i, (held_out, export) in enumerate(self.learner(problem, train, test, self.grid)):
                scores[i, test] = held_out
                exports += [export] if self.task.validation else []
        tested = np.concatenate([test for _, test in folds])
        ranks, inside = rankdata(scores[:, tested], axis=1), targets[tested]
        # The gap between the two sides' mean ranks is the AUC, up to scale.
        gaps = (ranks * (inside / inside.sum(axis=0) - ~inside / (~inside).sum(axis=0))).sum((1, 2))
        best = int(gaps.round(9).argmax())

        self.best_params_ = self.grid[best]
        if self.task.validation:
            export = exports[best]
        else:
            self.held_out_scores_ = scores[best]
            _, export = next(self.learner(problem, everything, everything[:1], [self.grid[best]]))
        self.steps_ = [*scaling, *export()]
        return self

    def export(self) -> list[Step]:
        return self.steps_

    def decision_function(self, values: FloatArray) -> FloatArray:
        scores = apply_steps(self.steps_, np.asarray(values))
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, values: FloatArray) -> IntArray:
        scores = self.decision_function(values)
        return self.classes_[
            (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        ]
