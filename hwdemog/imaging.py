"""Steps that features share. Each is computed once for a page."""

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import ByteArray, FloatArray, IntArray
from hwdemog.kernels import Bitmap, Curves, Orientation
from hwdemog.pages import Page, per_page


@per_page
def bitmap(page: Page) -> Bitmap:
    """The ink packed into bits, as most of `hwdemog.kernels` take it."""
    return kernels.pack(page.ink)


@per_page
def contours(page: Page) -> Curves:
    """Outer contours and holes: a sequence of (n, 2) arrays of (row, column)."""
    return kernels.trace_contours(bitmap(page))


@per_page
def polygons(page: Page, tolerance: float = 2.0) -> Curves:
    """The vertices of a polygon for each contour, after Wall and Danielsson."""
    return kernels.polygonize(contours(page), tolerance)


@per_page
def segments(page: Page, tolerance: float = 2.0) -> IntArray:
    """The (row, column) step from each polygon vertex to the next. A lone pixel's is (0, 0)."""
    outlines = polygons(page, tolerance)
    return outlines.points.take(outlines.successors(), axis=0) - outlines.points


@per_page
def obif_map(
    page: Page, sigma: float = 4.0, epsilon: float = 0.001, orientation: Orientation = "griffin"
) -> ByteArray:
    """The oBIF label of each pixel, from 0 to 22."""
    return kernels.obif_labels(page.ink, sigma, epsilon, orientation)


def normalized(counts: IntArray | FloatArray) -> FloatArray:
    """Counts as a flat histogram that sums to 1, or zeros if nothing was counted."""
    return np.divide(counts, counts.sum() or 1, dtype=float).ravel()
