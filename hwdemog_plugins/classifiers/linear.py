"""Linear models. A model of one holds weights and means, and no page."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
from scipy.linalg import cho_factor, cho_solve
lazy from sklearn.linear_model import LogisticRegression

from hwdemog.arrays import FloatArray, IntArray
from hwdemog.learning import Affine, Step, balance_blocks
from hwdemog_plugins.classifiers.learner import Fit, Learner, Problem, Setting

_Solver = Callable[[float], FloatArray]  # From a penalty to the weights, with the bias last.
_BIAS_INPUT = 10.0  # A constant input this large leaves the bias all but unpenalised.
_ROWS_AT_ONCE = 4096


class Ridge(Learner):
    """Minimises the weighted mean squared error, plus the penalty times |weights|²."""

    def scaling(self, values: FloatArray, columns: Mapping[str, slice]) -> list[Step]:
        return balance_blocks(values, columns)

    def fits(
        self, problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]
    ) -> Iterator[Fit]:
        rows, columns = problem.values.shape
        form = _dual if rows <= columns else _primal
        solvers = [form(problem, train, output) for output in problem.outputs]
        held_out = problem.values[test]
        for setting in grid:
            solution = np.column_stack([solve(setting["penalty"]) for solve in solvers])
            yield Fit.of([Affine(solution[:-1], _BIAS_INPUT * solution[-1])], held_out)


class Logistic(Learner):
    def fits(
        self, problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]
    ) -> Iterator[Fit]:
        values = problem.values[train]
        for setting in grid:
            lines = [
                LogisticRegression(alpha=1 / setting["C"], max_iter=1000).fit(
                    values,
                    problem.targets[train, output],
                    sample_weight=problem.weights(train, output),
                )
                for output in problem.outputs
            ]
            weights = np.vstack([line.coef_ for line in lines]).T
            bias = np.concatenate([line.intercept_ for line in lines])
            yield Fit.of([Affine(weights, bias)], problem.values[test])


def _dual(problem: Problem, train: IntArray, output: int) -> _Solver:
    """For fewer pages than columns."""
    products = problem.products[train].take(train, axis=1) + _BIAS_INPUT**2
    targets = problem.targets[train, output]
    slack = len(train) / problem.weights(train, output)
    values = problem.values[train]

    def solve(penalty: float) -> FloatArray:
        shares = _solve(products, penalty * slack, targets)
        return np.append(np.einsum("i,ij->j", shares, values), _BIAS_INPUT * shares.sum())

    return solve


def _primal(problem: Problem, train: IntArray, output: int) -> _Solver:
    """Its memory does not grow with the number of pages."""
    size = problem.values.shape[1] + 1
    scatter = np.zeros((size, size))
    moment = np.zeros(size)
    root_weights = np.sqrt(problem.weights(train, output) / len(train)).astype(np.float32)
    for part in np.array_split(np.arange(len(train)), 1 + len(train) // _ROWS_AT_ONCE):
        rows = np.pad(problem.values[train[part]], ((0, 0), (0, 1)), constant_values=_BIAS_INPUT)
        rows *= root_weights[part, None]
        targets = problem.targets[train[part], output].astype(np.float32)
        scatter += rows.T @ rows
        moment += (root_weights[part] * targets) @ rows
    return lambda penalty: _solve(scatter, penalty, moment)


def _solve(matrix: FloatArray, diagonal: FloatArray | float, right: FloatArray) -> FloatArray:
    """`(matrix + diag(diagonal))⁻¹ right`."""
    shifted = matrix.copy()
    shifted.flat[:: len(matrix) + 1] += diagonal
    factor = cho_factor(shifted.T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right, check_finite=False)
