"""Slow, plain NumPy statements of what the kernels compute."""

from math import ceil

import numpy as np
from scipy.ndimage import convolve1d


def obif_labels(ink, sigma, epsilon, orientation="griffin"):
    t = np.arange(-ceil(5 * sigma), ceil(5 * sigma) + 1) / sigma
    g = np.exp(-(t**2) / 2) / np.exp(-(t**2) / 2).sum()
    kernels = [g, -t * g, (t**2 - 1) * g]
    across = [convolve1d(1.0 - ink, kernel, axis=1, mode="nearest") for kernel in kernels]
    s, sx, sy, sxx, sxy, syy = (
        convolve1d(across[x], kernels[y], axis=0, mode="nearest")
        for x, y in [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
    )
    lam, gamma = sxx + syy, np.hypot(sxx - syy, 2 * sxy)
    lines = [(gamma + lam) / np.sqrt(2), (gamma - lam) / np.sqrt(2)]
    kind = np.argmax([epsilon * s, 2 * np.hypot(sx, sy), lam, -lam, *lines, gamma], axis=0)
    if orientation == "griffin":
        angles = np.radians(45 * np.arange(8))
        slope = np.argmax([sx * np.cos(a) + sy * np.sin(a) for a in angles], axis=0)
        axis = np.argmax([2 * sxx, lam + 2 * sxy, 2 * syy, lam - 2 * sxy], axis=0)
    else:
        slope = np.rint(-np.arctan2(sx, sy) / (np.pi / 4)).astype(int) % 8
        axis = np.rint(-np.arctan2(2 * sxy, sxx - syy) / (np.pi / 4)).astype(int) % 4
    return np.choose(kind, [0, 1 + slope, 9, 10, 11 + axis, 15 + axis, 19 + axis]).astype(np.uint8)


def agreement(labels, expected):
    """The share of equal labels among pixels that either map calls non-flat."""
    counted = (labels > 0) | (expected > 0)
    return (labels == expected)[counted].mean() if counted.any() else 1.0
