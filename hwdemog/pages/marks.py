"""Tell writing from other marks, and measure its size."""

from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, IntArray
from hwdemog.errors import NoWritingError

_SMALLEST_WRITING = 8  # Pixels.


class Writing(NamedTuple):
    box: tuple[int, int, int, int]  # Top, left, bottom, right.
    size: float


def keep_writing(darkness: ByteArray, threshold: int) -> Writing:
    """Erase specks, blots, page edges and strays from the image, and say what is left."""
    # Marks are traced at a lower level, which holds faint strokes together.
    runs = kernels.find_runs(kernels.pack(darkness > 0.7 * threshold))
    parts = kernels.connect_runs(runs)
    keep = np.zeros(len(parts.area), bool)
    keep[parts.labels[kernels.run_peaks(darkness, runs) > threshold]] = True
    sizable = keep & (parts.area >= 12)
    if not sizable.any():
        raise NoWritingError
    # A blot's few long runs hardly move a median that counts runs.
    stroke = _weighted_quantile((parts.area / parts.runs)[sizable], parts.runs[sizable], 0.5)
    keep &= parts.area >= 0.2 * stroke**2
    keep &= (parts.area < 0.6 * parts.width * parts.height) | (
        np.minimum(parts.width, parts.height) < 3 * stroke
    )
    if not (keep & sizable).any():
        raise NoWritingError

    rough = _weighted_quantile(parts.height[keep & sizable], parts.runs[keep & sizable], 0.4)
    longest = np.maximum(parts.width, parts.height)
    keep &= (longest < 6 * rough) | (parts.runs > 2.5 * parts.height)  # Writing doubles back.
    keep &= _in_company(parts, keep, rough)
    if not keep.any():
        raise NoWritingError
    kernels.erase_runs(darkness, runs[~keep[parts.labels]])

    top, left = int(parts.top[keep].min()), int(parts.left[keep].min())
    bottom, right = int(parts.bottom[keep].max()), int(parts.right[keep].max())
    size = writing_size(kernels.pack(darkness[top:bottom, left:right] > threshold), rough)
    if size < max(_SMALLEST_WRITING, 2 * stroke):
        raise NoWritingError
    return Writing((top, left, bottom, right), size)


def writing_size(ink: kernels.Bitmap, guess: float) -> float:
    """The typical height of a line of writing, seen through a slit as wide as that height.

    Heights of connected components would do for one style, but joined letters make taller
    components than printed ones. A slit sees the same few letters either way.
    """
    size = guess
    for _ in range(4):
        heights, weights = kernels.strip_bands(ink, max(round(size), 2)).T
        if not len(heights):
            raise NoWritingError
        # The lowest bands are dots and scraps; the highest are lines that touch.
        order = np.argsort(heights)
        shares = np.diff((weights[order].cumsum() / weights.sum()).clip(0.1, 0.8), prepend=0.1)
        size = float(np.exp(np.average(np.log(heights[order]), weights=shares)))
    return size


def _in_company(parts: kernels.Components, keep: BoolArray, size: float) -> BoolArray:
    """Which parts belong to a sizeable block of marks, and not to a stray far from the text."""
    rows, columns = (
        ((start + stop) / (2 * max(size, 8))).astype(int) + 1
        for start, stop in [(parts.top, parts.bottom), (parts.left, parts.right)]
    )
    grid = np.zeros((rows.max() + 2, columns.max() + 2), bool)
    for row, column in np.ndindex(3, 3):
        grid[rows[keep] + row - 1, columns[keep] + column - 1] = True
    grid[rows, columns] |= keep
    runs = kernels.find_runs(kernels.pack(grid))
    if not len(runs):
        return keep
    width = grid.shape[1]
    run_of_part = np.searchsorted(runs[:, 0] * width + runs[:, 1], rows * width + columns, "right")
    blocks = kernels.connect_runs(runs, gap=2).labels[run_of_part - 1]
    ink = np.bincount(blocks, parts.area * keep)
    return ink[blocks] >= 0.02 * ink.max()


def _weighted_quantile(values: IntArray, weights: IntArray, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
