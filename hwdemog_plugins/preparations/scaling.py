"""Bring the writing to one size, and make it black and white."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from hwdemog import PageError, kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray
from hwdemog.images import MAX_PIXELS
from hwdemog.pages.geometry import scaled_box
from hwdemog_plugins.preparations.darkness import Darkness, ink_threshold
from hwdemog_plugins.preparations.size import Writing

WRITING_SIZE = 48.0  # Everyday writing at 300 dpi.
MARGIN = 80  # Five sigmas of the coarsest oBIF filter in the 2018 paper.
_BLUR = 1.1  # Pixels. Fine scans are softened to what a coarse one can show.


class Scaled(NamedTuple):
    ink: BoolArray
    darkness: ByteArray  # Without the margin.
    transform: FloatArray  # From `ink` to the input.

    def grey(self) -> ByteArray:
        return ~np.pad(self.darkness, MARGIN)


def scale_writing(darkness: Darkness, writing: Writing) -> Scaled:
    """The writing at `WRITING_SIZE`, with `MARGIN` pixels of paper on each side."""
    top, left, bottom, right = writing.box
    scale = WRITING_SIZE / writing.size
    if (bottom - top) * (right - left) * scale**2 > MAX_PIXELS:
        raise PageError(
            f"Its marks are only {writing.size:.0f} px high, and too many to be one page."
        )
    box = (top - 1, left - 1, bottom + 1, right + 1)
    blur = sqrt(max(_BLUR**2 - (scale * darkness.blur) ** 2, 0))
    scaled = kernels.resample(darkness.image, box, scale, blur)
    threshold = ink_threshold(darkness._replace(image=scaled))

    rows = (scaled.max(axis=1) > threshold).nonzero()[0]
    columns = (scaled.max(axis=0) > threshold).nonzero()[0]
    scaled = scaled[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    ink = np.zeros(np.add(scaled.shape, 2 * MARGIN), bool)
    np.greater(scaled, threshold, out=ink[MARGIN:-MARGIN, MARGIN:-MARGIN])
    corner = (box[0] + (rows[0] - MARGIN) / scale, box[1] + (columns[0] - MARGIN) / scale)
    return Scaled(ink, scaled, darkness.transform @ scaled_box(*corner, scale))
