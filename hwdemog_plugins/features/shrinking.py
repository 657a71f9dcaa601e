"""The ink as a smaller grey image, for descriptors that were made for photographs."""

import numpy as np

from hwdemog import Page, kernels
from hwdemog.arrays import FloatArray
from hwdemog.imaging import bitmap


def ink_shares(page: Page, shrink: int) -> FloatArray:
    """The share of ink in each square of `shrink` pixels, over the ink's bounding box."""
    cover = kernels.pool_ink(page.ink, shrink, bitmap(page).box)
    return cover.pixels / np.float32(cover.solid)
