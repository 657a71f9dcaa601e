"""What differs from one built-in classifier to the next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.learning import Folds, Step, apply_steps, standardize

Setting = dict[str, Any]


@dataclass
class Problem:
    """Scaled rows, and what all fits on them share."""

    values: FloatArray
    # ±1 in a column for each class, or in a single one for two classes; or standardised numbers.
    targets: FloatArray
    pages: IntArray  # For each row, the row of the page that it shows.
    numeric: bool
    seed: int

    @cached_property
    def products(self) -> FloatArray:
        values = self.values.astype(np.float64)
        return values @ values.T

    @cached_property
    def is_page(self) -> BoolArray:
        """And not a view."""
        return self.pages == np.arange(len(self.pages))

    @property
    def outputs(self) -> range:
        return range(self.targets.shape[1])

    def weights(self, rows: IntArray, output: int) -> FloatArray:
        """Weights with a mean of 1, which give a class and the rest the same total."""
        if self.numeric:
            return np.ones(len(rows))
        positive = self.targets[rows, output] > 0
        share = positive.mean()
        return np.where(positive, 0.5 / share, 0.5 / (1 - share))


class Fit(NamedTuple):
    test_scores: FloatArray
    export: Callable[[], list[Step]]  # Costly for an SVM, so it is called only for the winner.

    @classmethod
    def of(cls, steps: list[Step], test_values: FloatArray) -> Fit:
        return cls(apply_steps(steps, test_values), steps.copy)


class Validated(NamedTuple):
    held_out_scores: FloatArray  # Of shape (settings, rows, outputs).
    fit_all: Callable[[int], list[Step]]  # With the setting of this number.


class Learner:
    """Fits all the settings of a grid in turn, so that they can share work."""

    takes_views = False  # Whether it tells views from pages, and should be tuned on both.
    margin = 0.0  # Over the root of the pages: the AUC that a later setting must gain to be chosen.

    def fits(
        self, problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]
    ) -> Iterator[Fit]:
        raise NotImplementedError

    def cross_validate(self, problem: Problem, folds: Folds, grid: Sequence[Setting]) -> Validated:
        scores = np.zeros((len(grid), *problem.targets.shape))
        for train, test in folds:
            for setting, fit in enumerate(self.fits(problem, train, test, grid)):
                scores[setting, test] = fit.test_scores
        return Validated(scores, lambda setting: self.fit_all(problem, grid[setting]))

    def fit_all(self, problem: Problem, setting: Setting) -> list[Step]:
        rows = np.arange(len(problem.values))
        (fit,) = self.fits(problem, rows, rows[:1], [setting])
        return fit.export()

    def scaling(self, values: FloatArray, columns: Mapping[str, slice]) -> list[Step]:
        return standardize(values)

    def grid(self, choices: Mapping[str, Sequence[Any]], inputs: int) -> list[Setting]:
        return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"
