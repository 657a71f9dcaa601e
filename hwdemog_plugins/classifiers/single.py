"""Single tuned models. Each weighs the classes equally, and pits one against the rest."""

from collections.abc import Sequence
from typing import Any

from hwdemog import HwdemogError, Task, cites
lazy from hwdemog_plugins.classifiers.linear import Logistic, Ridge
lazy from hwdemog_plugins.classifiers.network import Network
lazy from hwdemog_plugins.classifiers.nuisance import Steady
lazy from hwdemog_plugins.classifiers.svms import PolynomialSvm, RbfSvm
lazy from hwdemog_plugins.classifiers.tuned import TunedClassifier, TunedRegressor

# The values that tuning tries, and the one that is used where writers are unknown.
_Choice = tuple[Sequence[float | None], float | None]

_KERNEL_WIDTHS: _Choice = [4.0**power for power in range(-5, 2)], 1.0
_POLYNOMIAL_COSTS: _Choice = [10.0**power for power in range(1, 8)], 10.0
_DEGREES: _Choice = [1, 2, 3], 2
_HIDDEN_UNITS: _Choice = [None], None  # They depend on the number of inputs.
_DECAYS: _Choice = [1, 0.03], 1
_LOGISTIC_COSTS: _Choice = [10.0**power for power in range(-4, 3)], 0.1
_PENALTIES: _Choice = [0.03, 0.01, 0.003, 0.001, 0.0003], 0.003
# Weaker ones gain a little on clean scans, but let the pen and the scanner back in.
_STEADY_PENALTIES: _Choice = [0.01, 0.004, 0.0015], 0.004


@cites("vapnik1995", "gattal2018")
def svm(task: Task, *, C: float = 10.0, gamma: float | None = None) -> Any:
    """2018: an RBF SVM on standardised columns. The kernel's width is tuned unless given.

    `gamma` is relative: 1 means one over the number of columns.
    """
    return _tuned(task, RbfSvm(), gamma=_unless(gamma, _KERNEL_WIDTHS), C=([C], C))


@cites("vapnik1995", "siddiqi2015")
def svm_poly(task: Task, *, C: float | None = None, degree: int | None = None) -> Any:
    """2015: a polynomial SVM on standardised columns, with C (10 to 10^7) and degree tuned."""
    return _tuned(
        task, PolynomialSvm(), degree=_unless(degree, _DEGREES), C=_unless(C, _POLYNOMIAL_COSTS)
    )


@cites("siddiqi2015")
def ann(task: Task, *, hidden: int | None = None, decay: float | None = None) -> Any:
    """2015: one sigmoid hidden layer, of the paper's size for its features and else tuned."""
    return _tuned(
        task, Network(), hidden=_unless(hidden, _HIDDEN_UNITS), decay=_unless(decay, _DECAYS)
    )


def logistic(task: Task, *, C: float | None = None) -> Any:
    """Logistic regression on standardised columns, with its penalty tuned. For classes only."""
    if task.numeric:
        raise HwdemogError(
            "The classifier logistic cannot predict a number. Use ridge or svm, or make classes "
            "of the target by adding :numeric=false."
        )
    return _tuned(task, Logistic(), C=_unless(C, _LOGISTIC_COSTS))


@cites("hoerl1970")
def ridge(task: Task, *, penalty: float | None = None) -> Any:
    """Ridge regression on square roots, with every block weighted equally."""
    return _tuned(task, Ridge(), penalty=_unless(penalty, _PENALTIES))


@cites("hoerl1970")
def steady(task: Task, *, penalty: float | None = None, views_weight: float = 3.0) -> Any:
    """Recommended: ridge regression that learns to ignore what differs between a page's views."""
    if views_weight < 0:
        raise HwdemogError(f"The classifier's views_weight must be 0 or more, not {views_weight}.")
    return _tuned(task, Steady(views_weight), penalty=_unless(penalty, _STEADY_PENALTIES))


def _unless(given: float | None, choice: _Choice) -> _Choice:
    return choice if given is None else ([given], given)


def _tuned(task: Task, learner: Any, **choices: _Choice) -> Any:
    untuned = {name: value for name, (_, value) in choices.items()}
    for name, value in untuned.items():
        if value is not None and value <= 0:
            raise HwdemogError(f"The classifier's {name} must be above 0, not {value}.")
    estimator = TunedRegressor if task.numeric else TunedClassifier
    tried = {name: list(values) for name, (values, _) in choices.items()}
    return estimator(learner, tried, untuned, task.seed)
