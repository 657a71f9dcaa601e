"""Find how bright the paper is at each place, and divide that out."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.errors import NoWritingError
from hwdemog_plugins.preparations.cells import close, erode, label, touches_rim
from hwdemog_plugins.preparations.darkness import FAINTEST_INK, Darkness
from hwdemog_plugins.preparations.quantiles import quantile_of_bytes

STROKE_REACH = 5  # Cells. What is dark and over twice as wide is a shadow, or is not paper.
_MARKER_REACH = 20  # The same, on a page that is written with a marker.
_CELLS_ACROSS = 750  # Of a large image: 0.3 mm each on A4.
_SMALLEST_CELL = 4  # Pixels.
_PATCH = 8  # Cells. Wide enough to hold a stroke and the ground beside it.
_MOSTLY = 0.65
_COARSEST_GRAIN = 200  # Of 255. Beyond this, no ink could stand out.
_BRIGHT = 0.95  # The quantile of the paper that is in full light.
_DIMMEST = 4  # Times darker than that. On a black scanner bed, any noise would count as dark.
_DIMMEST_ON_A_SHEET = 8  # A known sheet may lie in deep shadow.
_LIFT = 0.9  # Of the noise's range. The brightest pixel nearby lies this far above the mean,
_GRAIN = 1.2  # and the darkest speck this far below it.
_STEADY = 0.6  # Of a patch's contrast. Its ground changes by less.
_BRIGHTER = 1.5  # A sheet is so many times as bright as a desk,
_BRIGHTER_BY = 50  # and by so many levels.
_LEAST_SHEET = 0.1  # Of the patches, as is the next.
_LEAST_INK = 0.003
_SPARSE = np.s_[::4, ::4]  # Enough cells for a quantile.


class Light(NamedTuple):
    """The image in square cells. If its ink is light, all values are inverted."""

    cell: int  # Pixels.
    lows: ByteArray  # The darkest pixel of each cell.
    highs: ByteArray
    paper: ByteArray  # What `highs` would be with no writing.
    inverted: bool


def measure_light(grey: ByteArray) -> Light:
    """The brightness of the ground at each place, whether the ink is dark or light."""
    cell = max(_SMALLEST_CELL, round(sqrt(grey.size) / _CELLS_ACROSS))
    lows, highs = kernels.pool_extremes(grey, cell)
    inverted = _ink_is_light(lows, highs)
    if inverted:
        lows, highs = ~highs, ~lows
    paper = _ground(highs, STROKE_REACH)
    if _has_hollow_strokes(lows, paper):
        paper = _ground(highs, _MARKER_REACH)
    return Light(cell, lows, highs, paper, inverted)


def flatten(grey: ByteArray, light: Light, on_sheet: BoolArray | None = None) -> Darkness:
    """How much darker each pixel is than the paper around it.

    The paper's brightness and grain are measured on the cells that are `on_sheet`.
    """
    counted = np.ones_like(light.paper[_SPARSE], bool) if on_sheet is None else on_sheet[_SPARSE]
    bright = max(quantile_of_bytes(light.paper[_SPARSE][counted], _BRIGHT), 1)
    dimmest = bright // (_DIMMEST if on_sheet is None else _DIMMEST_ON_A_SHEET)
    lit = light.paper > dimmest
    noise = _noise(light, counted & lit[_SPARSE])
    lift = int(_LIFT * noise)
    paper = (np.maximum(light.paper, lift) - np.uint8(lift)) * lit
    grain = max(FAINTEST_INK // 2, round(255 * _GRAIN * noise / max(bright - lift, 1)))
    if grain > _COARSEST_GRAIN:
        raise NoWritingError("No writing found: the image is noise from edge to edge.")
    return Darkness(kernels.darkness(grey, paper, light.cell, invert=light.inverted), grain)


def _ground(highs: ByteArray, reach: int) -> ByteArray:
    """A closing keeps the edges of shadows sharp. The extra cell gives each to its dark side."""
    return erode(kernels.dilate(highs, reach), reach + 1)


def _noise(light: Light, counted: BoolArray) -> int:
    """The range of values within a cell of blank paper.

    On finely squared paper most cells hold a rule. But noise also makes the cells' brightest
    pixels differ, by about a third of that range, and rules do not.
    """
    lows, highs, paper = (cells[_SPARSE][counted] for cells in light[1:4])
    within = quantile_of_bytes(highs - lows, 0.5)
    between = quantile_of_bytes(np.maximum(paper, highs) - highs, 0.5)
    return min(within, max(4 * between, FAINTEST_INK))


def _has_hollow_strokes(lows: ByteArray, paper: ByteArray) -> bool:
    """Whether much of the ink is so wide that it was taken for ground.

    It catches a marker seen from close by. It spares shadows and desks, which are wider still or
    reach the image's edge, and a few blots among ordinary writing.
    """
    lows = lows[_SPARSE]
    paper = np.ascontiguousarray(paper[_SPARSE])
    if paper.min() > paper.max() // 2:
        return False
    hollow = paper < close(paper, _MARKER_REACH // 4) // 2
    hollow &= ~touches_rim(label(paper < paper.max() // 2))
    return bool(np.count_nonzero(hollow) > 0.5 * np.count_nonzero(lows < paper // 2))


class _Patches(NamedTuple):
    means: IntArray
    midpoints: IntArray  # Between the darkest pixel and the brightest.
    votes: FloatArray  # Above 0 for light ink.


def _ink_is_light(lows: ByteArray, highs: ByteArray) -> bool:
    """It catches chalk and negatives. It spares a sheet on patterned cloth, and a broad marker."""
    patches = _patches(lows, highs)
    if patches.votes.sum() <= 0:
        return False
    weights = patches.votes.clip(0)
    if np.mean(patches.means > np.average(patches.midpoints, weights=weights)) > _MOSTLY:
        return False  # The light "strokes" are the gaps between dark ones.
    ground = np.average(patches.means, weights=weights)
    bright = patches.means > max(_BRIGHTER * ground, ground + _BRIGHTER_BY)
    return not _is_sheet(bright, patches.votes)


def _is_sheet(bright: BoolArray, votes: FloatArray) -> bool:
    """Whether bright patches fill the middle or bear dark ink. A wall does neither."""
    rows, columns = bright.shape
    middle = bright[rows // 3 : rows - rows // 3, columns // 3 : columns - columns // 3]
    has_dark_ink = np.count_nonzero(votes[bright] < -(FAINTEST_INK**3)) > _LEAST_INK * votes.size
    is_written = bright.mean() > _LEAST_SHEET and has_dark_ink and votes[bright].sum() < 0
    return bool(middle.mean() > _MOSTLY or is_written)


def _patches(lows: ByteArray, highs: ByteArray) -> _Patches:
    """Strokes are thin, so a patch's mean lies nearer to the ground than to the ink."""
    side = min(_PATCH, *lows.shape)
    darkest = _pool(lows, side, np.minimum)
    brightest = _pool(highs, side, np.maximum)
    means = _pool(np.add(lows, highs, dtype=np.int16), side, np.add) // (2 * side * side)
    contrast = brightest - darkest
    votes = (darkest + brightest - 2 * means) * contrast**2.0

    # Where the ground itself changes, as at the edge of the page, a patch has no say.
    tones = means.astype(np.uint8)
    steady = kernels.dilate(tones, 1) - erode(tones, 1) < _STEADY * contrast
    return _Patches(means, (darkest + brightest) // 2, votes * steady)


def _pool(cells: ByteArray | IntArray, side: int, operation: np.ufunc) -> IntArray:
    """Reduce each whole square. NumPy is quick only down columns, hence the transposing."""
    rows, columns = (size // side for size in cells.shape)
    bands = cells[: rows * side, : columns * side].reshape(rows, side, -1)
    down = operation.reduce(bands, axis=1, dtype=cells.dtype)
    across = operation.reduce(down.T.reshape(columns, side, rows), axis=1, dtype=cells.dtype)
    return across.T.astype(np.int32)
