"""The working value that the steps of `robust` share."""

from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import ByteArray, FloatArray
from hwdemog.errors import NoWritingError

FAINTEST_INK = 20  # Of 255.
_ENOUGH_PIXELS = 2_000_000  # For a histogram. Of a larger image, it counts only some rows.
_LEVELS = np.arange(256)


class Darkness(NamedTuple):
    """A page on its way through the steps. To remove a mark, a step sets its pixels to 0."""

    image: ByteArray  # 0 is the paper nearby, and 255 black.
    grain: int  # Values up to this may be the paper's own.
    transform: FloatArray = np.eye(3)  # From (row, column, 1) here to the same in the input.
    turned: int = 0  # Degrees clockwise, in quarter turns.
    blur: float = 0.0  # The sigma, in pixels, by which steps have softened the image.

    @property
    def floor(self) -> int:
        """A page with nothing darker than this is blank."""
        return max(self.grain, FAINTEST_INK)


def ink_threshold(darkness: Darkness) -> int:
    """The level half-way from paper to the mean of what lies above that level.

    Unlike Otsu's, it does not depend on how much blank paper there is.
    """
    counts = kernels.histogram(darkness.image, every=1 + darkness.image.size // _ENOUGH_PIXELS)
    from_top = counts[::-1]
    pixels_above = from_top.cumsum()[::-1] - counts
    darkness_above = (from_top * _LEVELS[::-1]).cumsum()[::-1] - counts * _LEVELS
    level = darkness.floor
    while pixels_above[level]:
        half = max(int(darkness_above[level] // (2 * pixels_above[level])), darkness.grain)
        if half == level:
            return level
        level = half
    raise NoWritingError
