"""Local features: many descriptors a page, for an encoder to pool."""

import numpy as np

from hwdemog import HwdemogError, Page, cites, kernels
from hwdemog.arrays import FloatArray
from hwdemog.imaging import contours
from hwdemog_plugins.features.shrinking import ink_shares

_SIFT_OCTAVES = 3  # Coarser keypoints are words and lines, which show the text and not the hand.


@cites("schomaker2007")
def fragments(page: Page, *, points: int = 9, step: int = 6, every: int = 16) -> FloatArray:
    """Local: pieces of contour, each as its points about their centre (2 values a point).

    A piece starts every `every` points along a contour, and has `points` points, `step` apart.
    """
    if not (2 <= points <= 100 and 1 <= step <= 100 and 1 <= every <= 1000):
        raise HwdemogError("fragments takes 2-100 points, a step of 1-100 and every of 1-1000.")
    curves = contours(page)
    length = (points - 1) * step
    sizes = curves.sizes
    pieces_on_curve = (sizes + (every - 1)) // every * (sizes > length)
    size = sizes.repeat(pieces_on_curve)  # From here on, arrays are by piece.
    first_piece = (pieces_on_curve.cumsum() - pieces_on_curve).repeat(pieces_on_curve)
    starts = every * (np.arange(len(size)) - first_piece)

    along = starts + np.arange(0, length + 1, step)[:, None]
    along -= size * (along >= size)  # Round the curve, past its first point.
    along += curves.bounds[:-1].repeat(pieces_on_curve)
    pieces = curves.points.take(along, axis=0).astype(np.float32)
    centred = (pieces - pieces.sum(axis=0) / points) / length
    pairs = centred.view(np.uint64)[..., 0]  # A point is transposed much faster as one value.
    return np.ascontiguousarray(pairs.T).view(np.float32)


@cites("lowe2004")
def sift(page: Page, *, shrink: int = 4) -> FloatArray:
    """Local: SIFT descriptors at the keypoints of the shrunken ink (128 values; Lowe 2004)."""
    return kernels.sift_keypoints(ink_shares(page, shrink), _SIFT_OCTAVES).descriptors
