"""The learners that scikit-learn solves."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.linalg import block_diag
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from hwdemog import HwdemogError
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.models import Affine, ElementWise, Kernel, Step, apply_steps
from hwdemog_plugins.classifiers.tuned import Fits, Problem, Setting

_MOST_SVM_PAGES = 10_000


def rbf_svm(problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]) -> Fits:
    products, both = _products(problem, train, test)
    lengths = problem.products.diagonal()
    distances = lengths[both, None] + lengths[train] - 2 * products
    kernel = np.empty_like(distances)
    for setting in grid:
        gamma = setting["gamma"] / problem.values.shape[1]
        np.exp(np.multiply(distances, -gamma, out=kernel), out=kernel)
        yield _svm(problem, train, kernel, setting["C"], partial(Kernel, gamma=gamma))


def polynomial_svm(
    problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]
) -> Fits:
    gamma = 1 / problem.values.shape[1]
    base = gamma * _products(problem, train, test)[0] + 1
    degree, kernel = 1, base
    for setting in grid:
        if setting["degree"] != degree:
            degree, kernel = setting["degree"], base ** setting["degree"]
        yield _svm(
            problem, train, kernel, setting["C"], partial(Kernel, gamma=gamma, degree=degree)
        )


def network(problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]) -> Fits:
    values = problem.values[train]
    for setting in grid:
        # Adam stalls early on a tiny network, and L-BFGS is very slow on a large one.
        tiny = values.shape[1] * setting["hidden"] <= 500
        nets = [
            MLPClassifier(
                (setting["hidden"],),
                "logistic",
                solver="lbfgs" if tiny else "adam",
                learning_rate_init=0.1 / np.sqrt(max(values.shape[1], 10)),
                tol=1e-5 if tiny else 1e-3,
                alpha=setting["decay"],
                max_iter=1000,
                random_state=problem.seed,
            ).fit(values, inside, sample_weight=problem.weights(train, column))
            for column, inside in enumerate(problem.targets[train].T)
        ]
        first, second = zip(*(net.coefs_ for net in nets), strict=True)
        hidden_bias, bias = map(np.concatenate, zip(*(n.intercepts_ for n in nets), strict=True))
        hidden = Affine(np.hstack(first), hidden_bias)
        steps: list[Step] = [hidden, ElementWise("sigmoid"), Affine(block_diag(*second), bias)]
        yield apply_steps(steps, problem.values[test]), steps.copy


def logistic(problem: Problem, train: IntArray, test: IntArray, grid: Sequence[Setting]) -> Fits:
    values = problem.values[train]
    for setting in grid:
        lines = [
            LogisticRegression(C=setting["C"], class_weight="balanced", max_iter=1000).fit(
                values, inside
            )
            for inside in problem.targets[train].T
        ]
        weights = np.vstack([line.coef_ for line in lines]).T
        steps: list[Step] = [Affine(weights, np.concatenate([line.intercept_ for line in lines]))]
        yield apply_steps(steps, problem.values[test]), steps.copy


def _products(problem: Problem, train: IntArray, test: IntArray) -> tuple[FloatArray, IntArray]:
    """Dot products of the training and then the test rows with the training rows."""
    if len(problem.values) > _MOST_SVM_PAGES:
        raise HwdemogError(
            f"An SVM's memory grows with the square of its {len(problem.values)} pages, and the "
            f"limit is {_MOST_SVM_PAGES}. Use the classifier ridge."
        )
    both = np.concatenate([train, test])
    return problem.products[both].take(train, axis=1), both


def _svm(
    problem: Problem, train: IntArray, kernel: FloatArray, cost: float, step: Callable[..., Kernel]
) -> tuple[FloatArray, Callable[[], list[Step]]]:
    weights, bias = np.zeros((len(train), problem.targets.shape[1])), []
    # With a large C on classes that overlap, the solver could otherwise run for hours.
    machine = SVC(
        C=cost, kernel="precomputed", class_weight="balanced", max_iter=50 * len(train) + 10_000
    )
    for column, inside in enumerate(problem.targets[train].T):
        machine.fit(kernel[: len(train)], inside)
        weights[machine.support_, column] = machine.dual_coef_[0]
        bias.append(machine.intercept_[0])

    def export() -> list[Step]:
        support = weights.any(axis=1)
        vectors = problem.values[train[support]].astype(np.float64)
        return [step(vectors), Affine(weights[support], np.array(bias))]

    return kernel[len(train) :] @ weights + bias, export
