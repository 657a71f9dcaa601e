"""Fractal dimensions of the ink."""

import numpy as np

from hwdemog import Page, cites, kernels
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.imaging import bitmap

_ORDERS = np.array([[2], [3], [5], [10]])  # Of q. The order 1 is a limit, with its own formula.
_RADII = (2, 4, 8, 16, 32)  # Of the sandboxes, in pixels.
_CENTRES = 2048  # Evenly spread ink pixels, about which the sandboxes lie.
_LEAST_BOXES_ACROSS = 8
_FEWEST_SIZES = 2  # For a slope.


@cites("siddiqi2015")
def box_dimension(page: Page) -> FloatArray:
    """The box-counting dimension (1 value)."""
    ink = bitmap(page)
    if not ink.ink_pixels:
        return np.zeros(1)
    sizes = _small_enough(np.array(kernels.BOX_SIZES), ink)
    counts = kernels.box_counts(ink)[None, : len(sizes)]
    return -_slopes(np.log(sizes), np.log(counts))


@cites("siddiqi2015")
def generalized_dimensions(page: Page) -> FloatArray:
    """The sandbox dimensions for q = 1, 2, 3, 5 and 10 (5 values)."""
    ink = bitmap(page)
    if not ink.ink_pixels:
        return np.zeros(1 + len(_ORDERS))
    sides = _small_enough(2 * np.array(_RADII) + 1, ink)
    masses = kernels.sandbox_masses(ink, _RADII[: len(sides)], _CENTRES).T.astype(float)
    squares = masses * masses
    fourths = squares * squares
    powers = masses, squares, fourths, fourths * fourths * masses  # Each is q - 1.
    means = np.array([power.sum(axis=1) for power in powers]) / masses.shape[1]
    moments = np.log(means) / (_ORDERS - 1)
    return _slopes(np.log(sides), np.vstack([np.log(masses).mean(axis=1), moments]))


def _small_enough(sizes: IntArray, ink: kernels.Bitmap) -> IntArray:
    """Boxes near the size of the whole figure measure its outline, and not its texture."""
    extent = max(ink.frame["height"], ink.frame["width"])
    fitting = np.count_nonzero(_LEAST_BOXES_ACROSS * sizes <= extent)
    return sizes[: max(_FEWEST_SIZES, fitting)]


def _slopes(x: FloatArray, rows: FloatArray) -> FloatArray:
    centred = x - x.sum() / len(x)
    return rows @ centred / (centred @ centred)
