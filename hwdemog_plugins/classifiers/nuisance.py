"""Ridge regression that learns what to ignore.

A view shows the same writer as its page, so the difference between the two should not move the
score. Each such difference is one more row of the regression, whose target is 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hwdemog.arrays import FloatArray, IntArray
from hwdemog.kernels import design_matrix, scatter_times
from hwdemog.learning import Affine, Folds, Step, balance_blocks
from hwdemog_plugins.classifiers.lanczos import solve_shifted
from hwdemog_plugins.classifiers.learner import Fit, Learner, Problem, Setting, Validated

_MOST_SCALING_PAGES = 4000


@dataclass(repr=False)
class Steady(Learner):
    views_weight: float  # Of each view, against its page.

    takes_views = True
    # A third of a standard error. A weak penalty ignores these pages' views but not the next page's
    # pen, so it must earn its place.
    margin = 0.15

    def scaling(self, values: FloatArray, columns: Mapping[str, slice]) -> list[Step]:
        some = np.random.default_rng(0).permutation(len(values))[:_MOST_SCALING_PAGES]
        root, line = balance_blocks(values[np.sort(some)], columns)
        assert isinstance(line, Affine)
        # In single precision, rows are scaled in a third of the time.
        return [root, Affine(line.weights.astype(np.float32), line.bias.astype(np.float32))]

    def fits(
        self, problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]
    ) -> Iterator[Fit]:
        (lines,) = self._solve(problem, [train], grid)
        held_out = problem.values[test]
        return (Fit.of([line], held_out) for line in lines)

    def cross_validate(self, problem: Problem, folds: Folds, grid: Sequence[Setting]) -> Validated:
        """All the folds and the final fit share each pass over the data."""
        everything = np.arange(len(problem.values))
        *inner, final = self._solve(problem, [*(train for train, _ in folds), everything], grid)
        lines = [line for own in inner for line in own]
        weights = np.hstack([line.weights for line in lines], dtype=np.float32)
        biases = np.concatenate([line.bias for line in lines])
        by_line = (problem.values @ weights + biases).reshape(len(everything), len(folds), -1)
        scores = np.zeros((len(grid), *problem.targets.shape))
        for fold, (_, test) in enumerate(folds):
            scores[:, test] = np.split(by_line[test, fold], len(grid), axis=1)
        return Validated(scores, lambda setting: [final[setting]])

    def _solve(
        self, problem: Problem, trainings: Sequence[IntArray], grid: Sequence[Setting]
    ) -> list[list[Affine]]:
        """For each set of training rows, the line for each setting."""
        penalties = [setting["penalty"] for setting in grid]
        design = _design(problem)
        by_output = []
        for output in problem.outputs:
            weights = np.array([self._weights(problem, rows, output) for rows in trainings])
            wanted = np.where(problem.is_page, problem.targets[:, output], 0).astype(np.float32)
            right = (weights * wanted) @ design
            solved = solve_shifted(partial(scatter_times, design, weights), right, penalties)
            by_output.append(solved[..., : problem.values.shape[1] + 1])
        solutions = np.stack(by_output, axis=-1)
        return [[Affine(solution[:-1], solution[-1]) for solution in own] for own in solutions]

    def _weights(self, problem: Problem, rows: IntArray, output: int) -> FloatArray:
        """For every row of the problem. The pages' add up to 1, and the other rows' are 0."""
        is_view = ~problem.is_page[rows]
        pages = rows[~is_view]
        views = rows[is_view]
        weights = np.zeros(len(problem.values), np.float32)
        weights[pages] = problem.weights(pages, output) / len(pages)
        weights[views] = self.views_weight / max(len(np.unique(problem.pages[views])), 1)
        return weights


def _design(problem: Problem) -> FloatArray:
    """For a page, its values and a 1 for the bias. For a view, how it differs from its page."""
    rows, columns = problem.values.shape
    design = design_matrix(rows, columns + 1)
    design[:, :columns] = problem.values
    design[:, columns] = problem.is_page
    for view in np.flatnonzero(~problem.is_page):
        design[view, :columns] -= problem.values[problem.pages[view]]
    return design
