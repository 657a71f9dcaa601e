"""The built-in classifiers. Each weighs the classes equally, and pits one against the rest."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from hwdemog import HwdemogError, Task, hookimpl
from hwdemog.hookspecs import Function

_PAPER_HIDDEN_UNITS = {88: 50, 267: 150, 6: 4, 361: 200}


def svm(task: Task, *, C: float = 10.0, gamma: float | None = None) -> Any:
    """2018: an RBF SVM on standardised columns. The kernel's width is tuned unless given.

    `gamma` is relative: 1 means one over the number of columns.
    """
    from hwdemog_plugins.classifiers import machines

    gammas = _given(gamma, [4.0**power for power in range(-5, 2)])
    return _tuned(task, machines.rbf_svm, gamma=gammas, C=[C])


def svm_poly(task: Task, *, C: float | None = None, degree: int | None = None) -> Any:
    """2015: a polynomial SVM on standardised columns, with C (10 to 10^7) and degree tuned."""
    from hwdemog_plugins.classifiers import machines

    costs = _given(C, [10.0**power for power in range(1, 8)])
    return _tuned(task, machines.polynomial_svm, degree=_given(degree, [1, 2, 3]), C=costs)


def ann(task: Task, *, hidden: int | None = None, decay: float | None = None) -> Any:
    """2015: one sigmoid hidden layer, of the paper's size for its features and else tuned."""
    from hwdemog_plugins.classifiers import machines

    inputs = max(block.stop for block in task.columns.values())
    sizes = [_PAPER_HIDDEN_UNITS[inputs]] if inputs in _PAPER_HIDDEN_UNITS else [4, 16, 64]
    return _tuned(
        task, machines.network, hidden=_given(hidden, sizes), decay=_given(decay, [1, 0.03])
    )


def logistic(task: Task, *, C: float | None = None) -> Any:
    """Logistic regression on standardised columns, with its penalty tuned."""
    from hwdemog_plugins.classifiers import machines

    return _tuned(task, machines.logistic, C=_given(C, [10.0**power for power in range(-4, 3)]))


def ridge(task: Task, *, penalty: float | None = None) -> Any:
    """Recommended: ridge regression on square roots, with every block weighted equally."""
    from hwdemog_plugins.classifiers import linear

    penalties = _given(penalty, [0.03, 0.01, 0.003, 0.001, 0.0003])
    return _tuned(task, linear.ridge, linear.equal_blocks, penalty=penalties)


@hookimpl
def classifier() -> list[Function]:
    return [svm, svm_poly, ann, logistic, ridge]


def _given(value: float | None, choices: Sequence[float]) -> Sequence[float]:
    return choices if value is None else [value]


def _tuned(task: Task, *parts: Function, **choices: Sequence[float]) -> Any:
    from hwdemog_plugins.classifiers.tuned import Tuned

    for name, values in choices.items():
        if min(values) <= 0:
            raise HwdemogError(f"The classifier's {name} must be above 0, not {min(values)}.")
    grid = [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]
    return Tuned(task, grid, *parts)
