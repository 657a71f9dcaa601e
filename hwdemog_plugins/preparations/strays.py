"""Remove what is neither ruled nor printed, and yet no writing: specks, holes, edges, strays."""

from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.ruling import stretches

_SPECK = 0.2  # In squares as wide as the pen.
_BLOT = 3  # Pen widths, both ways.
_SLIVER = 6  # Typical heights.
_EDGE = 4  # Typical heights: the width of a page's edge, with the sheets under it.
_EDGE_COVER = 0.7  # Of the image's rows.
_LOWEST_PAGE = 14  # Typical heights. A lower image is a crop, and has no such edge.
_SMALL_BLOCK = 0.02  # Of the ink in the largest block.
_SCATTERED = 0.1  # With this share of the ink in small blocks, they are the page's layout.
_STREAK = 5  # Pen widths: the mean run in the grain of a desk.
_HEAVY = 2  # Pen widths: the mean run in a logo.
_MINOR = 0.25  # Of all the ink. No main block of text has less.
_WORD = 4  # Typical heights of upright stroke: two or three letters.
_FAINT = 0.7  # Of the page's usual darkness.
_SMALLEST_CELL = 8  # Pixels.
_FILLED = 0.6  # Of its bounding box. A disc has 0.79.
_CONVEX = 1.1  # Runs to a row, as is the next.
_DOUBLING_BACK = 2.5
_UPRIGHT_SLIVER = 6  # Its height over its width, as is the next.
_COLUMN = 8
_SHORTEST_COLUMN = 10  # Cells.
_LETTER_HEIGHTS = (0.35, 4)  # Typical heights: from a small letter to lines that touch.
_THICKEST_LETTER = 3  # Pen widths, in its mean run.


class _Blocks(NamedTuple):
    labels: IntArray  # By mark.
    outlines: kernels.Components  # In cells.
    ink: FloatArray
    runs: FloatArray


def remove_specks(marks: Marks) -> None:
    """Erase specks, blots, punched holes and the edges of pages, whole or in scraps."""
    marks.erase(_is_speck(marks) | _is_blot(marks) | _is_sliver(marks))
    marks.erase(_is_ragged_edge(marks))


def _is_speck(marks: Marks) -> BoolArray:
    """Catches dust, and marks that are nowhere as dark as ink. Spares the dot of an i."""
    return ~marks.inked | (marks.parts.area < _SPECK * marks.pen_width**2)


def _is_blot(marks: Marks) -> BoolArray:
    """Catches blots and punched holes. Spares a filled loop, which is smaller or has a tail."""
    parts = marks.parts
    filled = parts.area > _FILLED * parts.width * parts.height
    convex = parts.runs < _CONVEX * parts.height
    return filled & convex & (np.minimum(parts.width, parts.height) >= _BLOT * marks.pen_width)


def _is_sliver(marks: Marks) -> BoolArray:
    """Catches the edge of a page, or a fold. Spares long words, as writing doubles back."""
    parts = marks.parts
    long = np.maximum(parts.width, parts.height) >= _SLIVER * marks.typical_height
    plain = parts.runs <= _DOUBLING_BACK * parts.height
    upright = parts.height > _UPRIGHT_SLIVER * parts.width
    return long & (plain | upright)


def _is_ragged_edge(marks: Marks) -> BoolArray:
    """Catches scraps that run down the page in a narrow strip, with a gutter beside them.

    Spares the numbers of a list, which leave gaps between the lines.
    """
    parts = marks.parts
    height, width = marks.image.shape
    edge = np.zeros(len(parts.area), bool)
    if height < _LOWEST_PAGE * marks.typical_height:
        return edge
    strips = stretches(_covered(parts.left, parts.right, width))
    if len(strips) < 2:
        return edge
    for left, right in strips[[0, -1]]:
        inside = (parts.left >= left) & (parts.right <= right)
        narrow = right - left < _EDGE * marks.typical_height
        minor = parts.area[inside].sum() < _MINOR * parts.area.sum()
        rows = _covered(parts.top[inside], parts.bottom[inside], height)
        if narrow and minor and rows.mean() > _EDGE_COVER:
            edge |= inside
    return edge


def _covered(starts: IntArray, stops: IntArray, length: int) -> BoolArray:
    changes = np.bincount(starts, minlength=length + 1) - np.bincount(stops, minlength=length + 1)
    return changes.cumsum()[:-1] > 0


def remove_strays(marks: Marks) -> None:
    """Erase blocks of marks that lie apart from the text and do not look like words."""
    if not len(marks.runs):
        return
    blocks = _blocks(marks)
    if len(blocks.ink) == 1:
        return
    foreign = _is_streaky(marks, blocks) | _is_column(blocks) | _is_emblem(marks, blocks)
    if foreign[blocks.ink > 0].all():
        foreign[:] = False
    marks.erase((foreign | _is_stray(marks, blocks, foreign))[blocks.labels])


def _is_streaky(marks: Marks, blocks: _Blocks) -> BoolArray:
    """Catches the grain of a desk. Spares a heavy pen, whose runs are still short."""
    return blocks.ink > _STREAK * marks.pen_width * blocks.runs


def _is_column(blocks: _Blocks) -> BoolArray:
    """Catches a row of holes or a fold. Spares a list, which is several letters wide."""
    return blocks.outlines.height > np.maximum(_COLUMN * blocks.outlines.width, _SHORTEST_COLUMN)


def _is_emblem(marks: Marks, blocks: _Blocks) -> BoolArray:
    """Catches a logo or a code: a compact, heavy patch above or below the text.

    Spares words, which are mostly paper, and a word that was struck out at the end of a line.
    """
    parts = marks.parts
    heavy = (parts.area > _HEAVY * marks.pen_width * parts.runs) & (parts.runs > parts.height)
    heavy_ink = np.bincount(blocks.labels, parts.area * heavy, len(blocks.ink))
    outlines = blocks.outlines
    compact = outlines.width < 2 * outlines.height
    text = blocks.ink.argmax()
    apart = (outlines.top > outlines.bottom[text]) | (outlines.bottom < outlines.top[text])
    minor = blocks.ink < _MINOR * blocks.ink.sum()
    return compact & apart & minor & (heavy_ink > blocks.ink / 2)


def _is_stray(marks: Marks, blocks: _Blocks, foreign: BoolArray) -> BoolArray:
    """Catches small blocks that are not words. Where the words are scattered, a letter will do."""
    ink = blocks.ink * ~foreign
    small = ink < _SMALL_BLOCK * ink.max()
    words = _has_letters(marks, blocks)
    scattered = ink.max() < _MINOR * ink.sum() or ink[small & words].sum() > _SCATTERED * ink.sum()
    if not scattered:
        words &= blocks.runs >= _WORD * marks.typical_height
    return small & ~words


def _has_letters(marks: Marks, blocks: _Blocks) -> BoolArray:
    """Which blocks hold a mark of a letter's height, made with the page's pen."""
    parts = marks.parts
    heights = parts.height / marks.typical_height
    darkness = marks.tones.usual
    dark = darkness > _FAINT * (darkness @ parts.runs) / len(marks.runs)
    thin = parts.area < _THICKEST_LETTER * marks.pen_width * parts.runs
    height, width = marks.image.shape
    whole = (parts.top > 0) & (parts.left > 0) & (parts.bottom < height) & (parts.right < width)
    lowest, highest = _LETTER_HEIGHTS
    letters = (heights > lowest) & (heights < highest) & dark & thin & whole
    return np.bincount(blocks.labels, letters, len(blocks.ink)) > 0


def _blocks(marks: Marks) -> _Blocks:
    """Marks that lie within a cell or two of each other, in cells of one typical height."""
    cell = max(round(marks.typical_height), _SMALLEST_CELL)
    rows, columns, _ = (marks.runs // cell).T
    grid = np.zeros((rows[-1] + 2, marks.image.shape[1] // cell + 2), bool)
    places = (rows * grid.shape[1] + columns).astype(np.intp)  # Of each run's first pixel.
    grid.put(places, True)
    grid[1:] |= grid[:-1]
    stretches = kernels.find_runs(kernels.pack(grid))
    outlines = kernels.connect_runs(stretches, gap=1)
    labels = np.zeros(grid.shape, int)
    labels[grid] = outlines.labels.repeat(stretches[:, 2] - stretches[:, 1])
    blocks = np.zeros(len(marks.parts.area), int)
    blocks.put(marks.parts.labels, labels.take(places))
    count = len(outlines.area)
    ink = np.bincount(blocks, marks.parts.area, count)
    runs = np.bincount(blocks, marks.parts.runs, count)
    return _Blocks(blocks, outlines, ink.astype(float), runs.astype(float))
