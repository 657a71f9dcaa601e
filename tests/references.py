"""Slow, plain NumPy statements of what the kernels compute."""

from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import convolve1d
from scipy.signal import fftconvolve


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


def ar(ink):
    """Plain least squares over every window that sees ink."""
    windows = sliding_window_view(np.pad(ink, 4).astype(float), (5, 5)).reshape(-1, 25)
    return np.linalg.lstsq(np.delete(windows, 12, axis=1), windows[:, 12])[0]


def cropped(ink):
    rows, columns = np.nonzero(ink)
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def box_count(ink, size):
    rows, columns = np.nonzero(cropped(ink))
    return len(set(zip(rows // size, columns // size, strict=True)))


def gabor_moments(ink, wavelength):
    step, moments = wavelength // 2, []
    padded = np.pad(cropped(ink), [(0, -side % step) for side in cropped(ink).shape])
    y, x = (np.mgrid[: 6 * step, : 6 * step] - 3 * step + 0.5) / step
    for angle in np.radians([0, 45, 90, 135]):
        wave = np.exp(1j * np.pi * (x * np.cos(angle) - y * np.sin(angle)))
        kernel = wave * np.exp(-(x**2 + y**2) / 2) / (2 * np.pi * step**2)
        magnitudes = np.abs(fftconvolve(padded, kernel))[step - 1 :: step, step - 1 :: step]
        moments.append([magnitudes.mean(), magnitudes.std()])
    return np.transpose(moments)


def hinge(contours, length, directions, legs):
    counts = np.zeros((directions,) * legs)
    for points in (each for each in contours if len(each) > length):
        down, right = (np.roll(points, -length, axis=0) - points).T
        bins = np.floor(np.arctan2(-down, right) / (2 * np.pi) * directions + 0.5 + 1e-9)
        chain = np.array([np.roll(bins % directions, -leg * length) for leg in range(legs)], int)
        moves = [np.roll((down != 0) | (right != 0), -leg * length) for leg in range(legs)]
        np.add.at(counts, tuple(chain[:, np.all(moves, axis=0)]), 1)
    return counts.ravel() / (counts.sum() or 1)
