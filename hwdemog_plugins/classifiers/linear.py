"""Class-balanced ridge regression. A model of it holds weights and means, and no page."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from hwdemog import Task
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.models import Affine, ElementWise, Step, apply_steps
from hwdemog_plugins.classifiers.tuned import Fits, Problem, Setting

_Solver = Callable[[float], FloatArray]  # From a penalty to the weights, with the bias last.
_BIAS_INPUT = 10.0  # A constant input this large leaves the bias all but unpenalised.


def equal_blocks(values: FloatArray, task: Task) -> list[Step]:
    """Square roots, centred, with the blocks sharing a total variance of 1 equally.

    Within a block, columns are standardised only in part: in full, the rarest bins' noise would
    weigh as much as anything.
    """
    root = ElementWise("sqrt")
    mean, scale = np.zeros((2, values.shape[1]))
    for block in task.columns.values():
        roots = root(values[:, block])
        mean[block] = roots.mean(axis=0, dtype=np.float64)
        if (roots.max(axis=0) > roots.min(axis=0)).any():
            variances = roots.var(axis=0, dtype=np.float64)
            gains = 1 / (variances + variances.mean())
            scale[block] = np.sqrt(gains / (gains @ variances * len(task.columns)))
    return [root, Affine(scale, -mean * scale)]


def ridge(problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]) -> Fits:
    """Minimise the balanced mean squared error from ±1, plus the penalty times |weights|²."""
    form = _by_rows if len(problem.values) <= problem.values.shape[1] else _by_columns
    solvers = [form(problem, train, column) for column in range(problem.targets.shape[1])]
    held_out = problem.values[test]
    for setting in grid:
        solution = np.column_stack([solve(setting["penalty"]) for solve in solvers])
        steps: list[Step] = [Affine(solution[:-1], _BIAS_INPUT * solution[-1])]
        yield apply_steps(steps, held_out), steps.copy


def _by_rows(problem: Problem, train: IntArray, column: int) -> _Solver:
    """The dual form, for fewer pages than columns."""
    products = problem.products[train].take(train, axis=1) + _BIAS_INPUT**2
    signs = 2.0 * problem.targets[train, column] - 1
    slack, values = len(train) / problem.weights(train, column), problem.values[train]

    def solve(penalty: float) -> FloatArray:
        shares = _solve(products, penalty * slack, signs)
        return np.append(np.einsum("i,ij->j", shares, values), _BIAS_INPUT * shares.sum())

    return solve


def _by_columns(problem: Problem, train: IntArray, column: int) -> _Solver:
    """The primal form, whose memory does not grow with the number of pages."""
    size = problem.values.shape[1] + 1
    scatter, moment = np.zeros((size, size)), np.zeros(size)
    roots = np.sqrt(problem.weights(train, column) / len(train)).astype(np.float32)
    for part in np.array_split(np.arange(len(train)), 1 + len(train) // 4096):
        rows = np.pad(problem.values[train[part]], ((0, 0), (0, 1)), constant_values=_BIAS_INPUT)
        rows *= roots[part, None]
        scatter += rows.T @ rows
        moment += np.where(problem.targets[train[part], column], roots[part], -roots[part]) @ rows
    return lambda penalty: _solve(scatter, penalty, moment)


def _solve(matrix: FloatArray, diagonal: FloatArray | float, right: FloatArray) -> FloatArray:
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += diagonal
    return cho_solve(
        cho_factor(shifted.T, overwrite_a=True, check_finite=False), right, check_finite=False
    )
