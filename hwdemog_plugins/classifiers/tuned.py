"""The estimators behind every built-in classifier: scale, try each setting, keep the best."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hwdemog import Task
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.learning import (
    Affine,
    Step,
    apply_steps,
    calibrate,
    folds_by_group,
    log_softmax,
    scale_rows,
)
from hwdemog_plugins.classifiers.learner import Learner, Problem, Setting

_FLOATS = [np.float64, np.float32]
_TIE = 9  # Decimal places. Settings that differ only by rounding tie, and the first wins.


class _Tuned(BaseEstimator):
    """Fits on whatever rows and columns it is handed.

    It tries the `choices` on inner folds of the writers, which reach it as `groups`. With no
    groups it takes the `untuned` setting, and never folds by page. Only the outermost estimator is
    given the `task`, and so its blocks and any validation set.
    """

    __metadata_request__fit: ClassVar = {"groups": True, "task": UNUSED}
    _numeric: ClassVar[bool]
    held_out_scores_: FloatArray

    def __init__(
        self,
        learner: Learner,
        choices: Mapping[str, Sequence[Any]],
        untuned: Setting,
        random_state: int = 0,
    ) -> None:
        self.learner = learner
        self.choices = choices
        self.untuned = untuned
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, task: Task | None = None
    ) -> Self:
        values, labels = validate_data(self, X, y, dtype=_FLOATS, y_numeric=self._numeric)
        with suppress(AttributeError):
            del self.held_out_scores_  # Of an earlier fit.
        to_scores = self._learn_targets(labels)
        task = task or self._own_task(values, labels, groups)
        train = np.arange(len(values))
        pages = train if task.pages is None else task.pages
        scaling = self.learner.scaling(values[: pages.max() + 1], task.columns)  # Views come last.
        if task.validation:
            values = np.vstack([values, task.validation[0]])
            labels = np.append(labels, task.validation[1])
            pages = np.append(pages, np.arange(len(train), len(values)))
        scaled = scale_rows(scaling, values)
        problem = Problem(scaled, self._targets(labels), pages, self._numeric, self.random_state)

        if task.validation:
            steps = self._tune_on_validation(problem, train)
        elif task.folds:
            steps = self._tune_on_folds(problem, task, to_scores)
        else:
            choices = {name: [value] for name, value in self.untuned.items()}
            grid = self.learner.grid(choices, self.n_features_in_)
            self.best_params_ = grid[len(grid) // 2]
            steps = self.learner.fit_all(problem, self.best_params_)
        self.steps_ = [*scaling, *steps, *to_scores]
        return self

    def export(self) -> list[Step]:
        return self.steps_

    def _own_task(self, values: FloatArray, labels: NDArray[Any], groups: ArrayLike | None) -> Task:
        seed = self.random_state
        folds = (
            [] if groups is None else folds_by_group(groups, labels, seed, numeric=self._numeric)
        )
        return Task(seed, folds, {"all": slice(0, values.shape[1])}, numeric=self._numeric)

    def _tune_on_validation(self, problem: Problem, train: IntArray) -> list[Step]:
        grid = self.learner.grid(self.choices, self.n_features_in_)
        test = np.arange(len(train), len(problem.values))
        fits = list(self.learner.fits(problem, train, test, grid))
        best = _first_best(self._merits((fit.test_scores for fit in fits), problem.targets[test]))
        self.best_params_ = grid[best]
        return fits[best].export()

    def _tune_on_folds(self, problem: Problem, task: Task, to_scores: list[Step]) -> list[Step]:
        grid = self.learner.grid(self.choices, self.n_features_in_)
        scores, fit_all = self.learner.cross_validate(problem, task.folds, grid)
        is_page = problem.is_page
        judges = (
            [is_page, ~is_page] if self.learner.takes_views and not is_page.all() else [is_page]
        )
        merits = [self._merits(scores[:, rows], problem.targets[rows]) for rows in judges]
        margin = 0 if self._numeric else self.learner.margin / np.sqrt(is_page.sum())
        best = _first_best(np.mean(merits, axis=0), margin)
        self.best_params_ = grid[best]
        self.held_out_scores_ = apply_steps(to_scores, scores[best])
        return fit_all(best)

    def _merits(self, scores: Iterable[FloatArray], targets: FloatArray) -> list[float]:
        return [self._merit(own, targets) for own in scores]

    def _scores(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return apply_steps(self.steps_, validate_data(self, X, dtype=_FLOATS, reset=False))

    def _learn_targets(self, labels: NDArray[Any]) -> list[Step]:
        """Prepare `_targets`. Gives the steps that take a fit's outputs back to scores."""
        raise NotImplementedError

    def _targets(self, labels: NDArray[Any]) -> FloatArray:
        raise NotImplementedError

    def _merit(self, scores: FloatArray, targets: FloatArray) -> float:
        raise NotImplementedError


class TunedClassifier(ClassifierMixin, _Tuned):
    """Chooses the setting with the best AUC."""

    _numeric = False

    def decision_function(self, X: ArrayLike) -> FloatArray:
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = _per_class(self._scores(X)).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Under equal priors. They are calibrated only if `fit` was given groups."""
        scores = _per_class(self._scores(X))
        if hasattr(self, "held_out_scores_"):
            scores = calibrate(_per_class(self.held_out_scores_), self._codes)(scores)
        return np.exp(log_softmax(scores))

    def _learn_targets(self, labels: NDArray[Any]) -> list[Step]:
        check_classification_targets(labels)
        self.classes_, self._codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("the training rows hold only one class")
        return []

    def _targets(self, labels: NDArray[Any]) -> FloatArray:
        positives = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return np.where(labels[:, None] == positives, 1.0, -1.0)

    def _merit(self, scores: FloatArray, targets: FloatArray) -> float:
        aucs = [_auc(own, signs > 0) for own, signs in zip(scores.T, targets.T, strict=True)]
        return float(np.mean(aucs))


class TunedRegressor(RegressorMixin, _Tuned):
    """Chooses the setting with the least squared error."""

    _numeric = True

    def predict(self, X: ArrayLike) -> FloatArray:
        return self._scores(X)[:, 0]

    def _learn_targets(self, labels: NDArray[Any]) -> list[Step]:
        self._mean = float(labels.mean())
        self._deviation = float(labels.std()) or 1.0
        return [Affine(np.array([self._deviation]), np.array([self._mean]))]

    def _targets(self, labels: NDArray[Any]) -> FloatArray:
        return (labels[:, None] - self._mean) / self._deviation

    def _merit(self, scores: FloatArray, targets: FloatArray) -> float:
        return -float(np.mean((scores - targets) ** 2))


def _first_best(merits: Sequence[float] | FloatArray, margin: float = 0) -> int:
    """The first setting that comes within the margin of the best."""
    rounded = np.round(merits, _TIE)
    return int((rounded >= rounded.max() - margin).argmax())


def _per_class(scores: FloatArray) -> FloatArray:
    return np.hstack([-scores, scores]) if scores.shape[1] == 1 else scores


def _auc(scores: FloatArray, positive: NDArray[np.bool_]) -> float:
    """The share of pairs in the right order. scikit-learn's checks cost more than this."""
    if positive.all() or not positive.any():
        return 0.5
    negatives = np.sort(scores[~positive])
    below = negatives.searchsorted(scores[positive], "left")
    below_or_tied = negatives.searchsorted(scores[positive], "right")
    return float(np.mean(below + below_or_tied)) / (2 * len(negatives))
