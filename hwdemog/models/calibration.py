"""Turn a classifier's scores into log probabilities under equal priors."""

import numpy as np

from hwdemog.arrays import FloatArray, IntArray
from hwdemog.models.steps import Affine

_LEAST_SLOPE = 0.01  # Scores that look useless give even odds, and are never turned upside down.


def calibrate(scores: FloatArray, classes: IntArray) -> Affine:
    """Platt's (1999) scaling, with every class weighted equally: one slope, and a bias for each.

    `scores` has a column for each class, and must come from pages that the classifier never saw.
    """
    from scipy.optimize import minimize

    count = scores.shape[1]
    sizes = np.bincount(classes, minlength=count)
    weights = 1 / (count * sizes[classes, None])
    centre = (weights * scores).sum(axis=0)
    spread = float(np.sqrt((weights * (scores - centre) ** 2).sum() / count)) or 1.0
    standard = (scores - centre) / spread
    # Softened targets keep a few well-separated pages from claiming certainty.
    doubt = 1 / (sizes.min() + count)
    targets = np.eye(count)[classes] * (1 - count * doubt) + doubt

    def loss(slope_and_biases: FloatArray) -> tuple[float, FloatArray]:
        logs = log_softmax(slope_and_biases[0] * standard + slope_and_biases[1:])
        errors = weights * (np.exp(logs) - targets)
        return -(weights * targets * logs).sum(), np.r_[(errors * standard).sum(), errors.sum(0)]

    bounds = [(_LEAST_SLOPE, None), *[(None, None)] * count]
    best = minimize(loss, np.r_[0.5, np.zeros(count)], jac=True, bounds=bounds, tol=1e-10).x
    slope = best[0] / spread
    return Affine(np.full(count, slope), best[1:] - slope * centre)


def log_softmax(scores: FloatArray) -> FloatArray:
    """Log probabilities along the last axis, floored so that none is ever minus infinity."""
    shifted = (scores - scores.max(axis=-1, keepdims=True)).clip(-30)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))
