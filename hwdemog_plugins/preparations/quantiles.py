"""Quantiles, without the checks that make NumPy's slow on a few values."""

import numpy as np

from hwdemog.arrays import ByteArray, FloatArray, IntArray


def quantile(counts: IntArray | FloatArray, share: float) -> int:
    """The value below which this share of a histogram lies."""
    below = counts.cumsum()
    return int(below.searchsorted(share * below[-1])) if len(below) else 0


def quantile_of_bytes(values: ByteArray, share: float) -> int:
    return quantile(np.bincount(values), share)


def weighted_quantile(
    values: ByteArray | IntArray | FloatArray, weights: IntArray | FloatArray, share: float
) -> float:
    order = values.argsort()
    return float(values[order[quantile(weights[order], share)]])
