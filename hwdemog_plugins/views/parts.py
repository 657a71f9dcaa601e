"""Parts of a page, alone or moved apart. They differ in text and layout, and not in writer."""

from itertools import pairwise

import numpy as np
lazy from scipy import ndimage

from hwdemog import HwdemogError, Page, kernels
from hwdemog.arrays import BoolArray, ByteArray
from hwdemog_plugins.views.making import chance_for, prepared

_SMOOTHING = 12  # Rows: a quarter of everyday writing's height, which merges a line's own peaks.
_LEAST_SHARE = 0.25  # Of the fullest line's ink. Less is a stray word, or the tail of a letter.
_MARGIN = 20
_CELL = 4  # Pixels. Words are found on a grid of these.
_WORD_GAP = 2, 6  # Cells down and across. Marks that lie closer belong to one word.
_SPREAD = 1.7  # By then no word is within a feature's reach of another.


def lines(page: Page, *, count: int = 4) -> list[Page]:
    """Single lines of writing, each prepared as if it were a short note."""
    if count < 1:
        raise HwdemogError(f"lines takes a count of 1 or more, not {count}.")
    bands = line_bands(page.ink)
    if len(bands) < 2:
        return []
    chosen = sorted(chance_for(page).permutation(len(bands))[:count])
    paper = int(np.median(page.grey[::8, ::8]))
    margins = (_MARGIN, _MARGIN), (0, 0)
    notes = (np.pad(page.grey[bands[i]], margins, constant_values=paper) for i in chosen)
    return prepared(page, notes)


def spacing(page: Page) -> list[Page]:
    """The same words far apart, as on a form."""
    _, inked = kernels.pool_extremes(page.ink.view(np.uint8), _CELL)
    words, _ = ndimage.label(ndimage.maximum_filter(inked, _WORD_GAP))

    def spread(image: ByteArray, paper: int) -> ByteArray:
        sheet = np.full([round(_SPREAD * side) + 1 for side in image.shape], paper, np.uint8)
        for label, (rows, columns) in enumerate(ndimage.find_objects(words), 1):
            top, left = _CELL * rows.start, _CELL * columns.start
            pixels = image[top : _CELL * rows.stop, left : _CELL * columns.stop]
            height, width = pixels.shape
            cells = words[rows, columns] == label
            word = cells.repeat(_CELL, axis=1).repeat(_CELL, axis=0)[:height, :width]
            place = sheet[round(_SPREAD * top) :, round(_SPREAD * left) :]
            np.copyto(place[:height, :width], pixels, where=word)
        return sheet

    ink = spread(page.ink.view(np.uint8), paper=0).view(bool)
    return [Page(ink, grey=lambda: spread(page.grey, paper=255))]


def line_bands(ink: BoolArray) -> list[slice]:
    """The rows of each line, cut where the ink is thinnest."""
    by_row = np.count_nonzero(ink, axis=1)
    offsets = np.arange(-3 * _SMOOTHING, 3 * _SMOOTHING + 1)
    bell = np.exp(-0.5 * (offsets / _SMOOTHING) ** 2)
    slope = np.diff(np.convolve(np.pad(by_row, 3 * _SMOOTHING), bell, mode="valid"))
    valleys = 1 + np.flatnonzero((slope[:-1] <= 0) & (slope[1:] > 0))
    bands = [slice(top, bottom) for top, bottom in pairwise([0, *valleys.tolist(), len(ink)])]
    fullest = max(by_row[band].sum() for band in bands)
    return [band for band in bands if by_row[band].sum() >= _LEAST_SHARE * fullest]
