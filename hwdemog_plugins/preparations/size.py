"""Where the writing lies, and how large it is."""

from math import exp
from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.errors import NoWritingError
from hwdemog_plugins.preparations.leftovers import check_leftovers
from hwdemog_plugins.preparations.marks import Marks

_SMALLEST_WRITING = 8  # Pixels.
_FEWEST_PEN_WIDTHS = 1.5  # Lower marks are dots or dashes, whatever the nib.
_FEWEST_CROSSINGS = 1.2  # Of a row. A lone sliver, such as the corner of a shadow, has one.
_SLIT = 1.5  # Its width, in writing sizes.
_ROUNDS = 4  # The slit follows the size, and has nearly always settled by then.
_LOWEST_BANDS = 0.1  # This share of the ink lies in dots and scraps.
_HIGHEST_BANDS = 0.8  # Above this share lie lines that touch.
_MOST_GROWTH = 1.4  # Where crowded lines leave no gaps, the bands would grow without end.


class Writing(NamedTuple):
    box: tuple[int, int, int, int]  # Top, left, bottom, right.
    size: float


def measure_writing(marks: Marks) -> Writing:
    """The box round all the marks, and their size. Nothing is erased."""
    check_leftovers(marks)
    parts = marks.parts
    inked = marks.inked
    if parts.runs[inked].sum() <= _FEWEST_CROSSINGS * parts.height[inked].max(initial=0):
        raise NoWritingError
    top = int(parts.top[inked].min())
    left = int(parts.left[inked].min())
    bottom = int(parts.bottom[inked].max())
    right = int(parts.right[inked].max())
    ink = kernels.pack(marks.image[top:bottom], marks.threshold)
    size = writing_size(ink, marks.typical_height)
    thin_side = min(marks.pen_width, ink.ink_pixels / ink.runs_down)  # A chisel nib has one.
    if size < max(_SMALLEST_WRITING, _FEWEST_PEN_WIDTHS * thin_side):
        raise NoWritingError
    return Writing((top, left, bottom, right), size)


def writing_size(ink: kernels.Bitmap, typical_height: float) -> float:
    """The typical height of a line of writing, seen through a slit a few letters wide.

    Heights of connected components would do for one style, but joined letters make taller
    components than printed ones. A slit sees the same few letters either way.
    """
    size = typical_height
    last_slit = 0
    for _ in range(_ROUNDS):
        slit = max(round(_SLIT * size), 4)
        if slit == last_slit:
            break
        size = min(_band_height(ink, slit), _MOST_GROWTH * typical_height)
        last_slit = slit
    return size


def _band_height(ink: kernels.Bitmap, slit: int) -> float:
    """A trimmed geometric mean of the heights of the bands of ink that the slit shows."""
    heights, amounts = kernels.strip_bands(ink, slit).T
    below = np.bincount(heights, amounts).cumsum()
    shares = np.minimum(np.maximum(below / below[-1], _LOWEST_BANDS), _HIGHEST_BANDS)
    logs = np.log(np.arange(1, len(below)))
    return exp((shares[1:] - shares[:-1]) @ logs / (_HIGHEST_BANDS - _LOWEST_BANDS))
