"""Turn a classifier's scores into answers that can be taken at their word.

The scores must come from pages that the classifier never saw.
"""

from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize, minimize_scalar

from hwdemog.arrays import FloatArray, IntArray
from hwdemog.learning.steps import Affine

COVERAGE = 0.9  # Of a prediction interval.

_LEAST_SLOPE = 0.01  # Scores that look useless give even odds, and are never turned upside down.
_STEEPEST_LINE = 2.0  # A penalty shrinks a regressor's answers, but seldom by more than this.
_HALF_WEIGHT_RANGE = 0.01, 3  # Of a typical page. Less writing always gives weaker odds.
_LEAST_LOG = -30.0  # No probability is ever 0.


class Spread(NamedTuple):
    """How far the truth lies from a predicted number."""

    below: float  # From the value to each end of the prediction interval.
    above: float
    median: float  # Of the training pages: the answer that needs no handwriting.
    positive: bool  # Whether none of them is negative, as with ages.


class Weighting(NamedTuple):
    """How the log odds follow the amount of writing.

    A score's error is the writer's own, and a sampling error that falls with the amount. So the
    evidence grows as amount / (amount + half), and levels off.
    """

    half: float
    typical: float  # The amount of the pages that the scores were calibrated on.

    def __call__(self, amounts: FloatArray) -> FloatArray:
        return amounts / (amounts + self.half) * (self.typical + self.half) / self.typical


def calibrate(scores: FloatArray, classes: IntArray) -> Affine:
    """Platt's (1999) scaling, with every class weighted equally: one slope, and a bias for each.

    `scores` has a column for each class. The result gives log probabilities under equal priors,
    up to a constant.
    """
    count = scores.shape[1]
    sizes = np.bincount(classes, minlength=count)
    weights = 1 / (count * sizes[classes, None])
    centre = (weights * scores).sum(axis=0)
    spread = float(np.sqrt((weights * (scores - centre) ** 2).sum() / count)) or 1.0
    standard = (scores - centre) / spread
    # Softened targets keep a few well-separated pages from claiming certainty.
    doubt = 1 / (sizes.min() + count)
    targets = np.eye(count)[classes] * (1 - count * doubt) + doubt

    def loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        slope, biases = parameters[0], parameters[1:]
        logs = log_softmax(slope * standard + biases)
        loss = -(weights * targets * logs).sum()
        errors = weights * (np.exp(logs) - targets)
        return loss, np.append((errors * standard).sum(), errors.sum(axis=0))

    start = np.append(0.5, np.zeros(count))
    bounds = [(_LEAST_SLOPE, None), *[(None, None)] * count]
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-10).x
    slope = best[0] / spread
    return Affine(np.full(count, slope), best[1:] - slope * centre)


def weigh_by_amount(
    scores: FloatArray, classes: IntArray, amounts: FloatArray, typical: float
) -> Weighting:
    """From the calibrated scores of parts of pages, with every class weighted equally."""
    weights = 1 / np.bincount(classes)[classes]

    def loss(log_half: float) -> float:
        weighting = Weighting(typical * np.exp(log_half), typical)
        logs = log_softmax(scores * weighting(amounts)[:, None])
        return float(-weights @ logs[np.arange(len(classes)), classes])

    best = minimize_scalar(loss, bounds=np.log(_HALF_WEIGHT_RANGE)).x
    return Weighting(typical * float(np.exp(best)), typical)


def calibrate_numbers(
    scores: FloatArray, truth: FloatArray, writers: int, training: FloatArray
) -> tuple[Affine, Spread]:
    """The rising line from scores to numbers with the least absolute error, and its errors' spread.

    Useless scores give a level line, which answers the median.
    """

    def absolute_error(slope: float) -> float:
        rest = truth - slope * scores
        return float(np.abs(rest - np.median(rest)).mean())

    slope = minimize_scalar(absolute_error, bounds=(_LEAST_SLOPE, _STEEPEST_LINE)).x
    intercept = np.median(truth - slope * scores)
    errors = truth - (slope * scores + intercept)

    # As in conformal prediction, few writers move each end outward.
    upper = min((1 + COVERAGE) / 2 * (1 + 1 / writers), 1)
    low, high = np.quantile(errors, [1 - upper, upper])
    spread = Spread(-float(low), float(high), float(np.median(training)), bool(training.min() >= 0))
    return Affine(np.array([slope]), np.array([intercept])), spread


def log_softmax(scores: FloatArray) -> FloatArray:
    """Log probabilities along the last axis."""
    shifted = (scores - scores.max(axis=-1, keepdims=True)).clip(_LEAST_LOG)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
