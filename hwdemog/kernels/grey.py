"""The loops over every pixel of a grey image."""

from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import as_image, grid_shape

_LARGEST_CELL = 15  # The count of its ink still fits in a byte.
_GROUP = 16  # As in grey.pxi.
_SIXTY_FOURTHS = np.arange(64)[:, None] / 64
_GAINS = (0xFFFF // np.arange(256).clip(1)).astype(np.uint16)  # For each level of paper.


class Cover(NamedTuple):
    """A reduced page: how many pixels of ink each square holds."""

    pixels: ByteArray
    solid: int  # The count in a square that is all ink.


def pool_extremes(grey: ByteArray, cell: int) -> tuple[ByteArray, ByteArray]:
    """The lowest and the highest value in each square of `cell` pixels."""
    rows, columns = grid_shape(grey, cell)
    lows, highs = np.empty((2, rows, columns), np.uint8)
    lines = np.empty((2, columns * cell), np.uint8)
    isa.native.pool_extremes(as_image(grey), cell, lines, lows, highs)
    return lows, highs


def pool_ink(ink: BoolArray, cell: int, box: tuple[slice, slice] = np.s_[:, :]) -> Cover:
    """The ink in each square of `cell` pixels of a box. Its last row and column fill them up."""
    if not 1 <= cell <= _LARGEST_CELL:
        raise HwdemogError(f"Ink can be shrunk by a factor from 1 to {_LARGEST_CELL}, not {cell}.")
    pixels = as_image(np.asarray(ink, bool).view(np.uint8))
    top, left = (part.indices(side)[0] for part, side in zip(box, pixels.shape, strict=True))
    out = as_image(np.empty(grid_shape(pixels[box], cell), np.uint8))
    lines = np.empty((1, out.shape[1] * cell), np.uint8)
    height, width = pixels[box].shape
    isa.native.pool_ink(pixels, top, left, height, width, cell, lines, out)
    return Cover(out, solid=cell * cell)


def dilate(image: ByteArray, reach: int) -> ByteArray:
    """The highest value within `reach` rows and columns of each pixel."""
    reach = max(reach, 0)
    lines = np.empty((1, image.shape[1] + 2 * reach), np.uint8)
    out = np.zeros(image.shape, np.uint8)
    isa.native.dilate(as_image(image), reach, lines, out)
    return out


def darkness(grey: ByteArray, paper: ByteArray, cell: int, *, invert: bool) -> ByteArray:
    """How far each pixel lies below its cell's paper level, from 0 (not at all) to 255 (black)."""
    if paper.shape != grid_shape(grey, cell):
        raise HwdemogError("There must be one paper level for each cell.")
    lines = np.empty((2, paper.shape[1] * cell), np.uint16)
    out = np.empty(grey.shape, np.uint8)
    isa.native.darkness(as_image(grey), as_image(paper), cell, 255 * invert, _GAINS, lines, out)
    return out


def histogram(image: ByteArray, every: int = 1) -> IntArray:
    """How often each of the 256 values occurs in every `every`-th row."""
    pixels = as_image(image)
    marked = np.empty(pixels.shape[1] // 8, np.uint64)
    counts = np.zeros(256, np.int64)
    isa.native.histogram(pixels, max(every, 1), marked, counts)
    return counts


def resample(
    image: ByteArray, box: tuple[float, float, float, float], scale: float, blur: float
) -> ByteArray:
    """Scale the (top, left, bottom, right) box of a sparse image, which is 0 beyond its edge.

    The result has a Gaussian blur of about `blur` of its own pixels, whatever the scale. Where all
    the values nearby are under 8, it is 0.
    """
    top, left, bottom, right = box
    if not (scale > 0 and top < bottom and left < right):
        raise HwdemogError("Resampling needs a scale above 0 and a box with an area.")
    # A source pixel is itself a blur, of variance 1/12. Under 0.5, steps would show.
    sigma = sqrt(max((blur / scale) ** 2 - 1 / 12, 0.5**2))
    taps = ceil(5 * sigma)
    weights = _gaussian_weights(sigma, taps)

    def first_taps(start: float, stop: float) -> IntArray:
        """Where each new pixel's weights begin in the image, in 64ths of a pixel."""
        first = start + 0.5 / scale + 0.5 - taps / 2
        places = 64 * first + 64 / scale * np.arange(ceil((stop - start) * scale))
        return np.rint(places).astype(np.int64)

    tops = first_taps(top, bottom)
    lefts = first_taps(left, right)
    margin = max(-int(lefts[0]) // 64 + 1, 0)
    reach = 4 * ceil(((_GROUP - 1) / scale + 1 / 64 + taps + 1) / 4)  # Of a group, in the image.
    lines = np.zeros((1, margin + max(image.shape[1], int(lefts[-1]) // 64) + reach), np.uint16)
    shares = np.zeros((ceil(len(lefts) / _GROUP), reach * _GROUP), np.uint16)
    out = np.zeros((len(tops), len(lefts)), np.uint8)
    lefts += 64 * margin
    isa.native.resample(as_image(image), weights, tops, lefts, margin, lines, shares, out)
    return out


def _gaussian_weights(sigma: float, taps: int) -> IntArray:
    """For each 64th of a pixel, whole numbers that add up to 256."""
    offsets = np.arange(1 - taps / 2, 1 + taps / 2) - _SIXTY_FOURTHS
    running = np.exp(offsets * offsets / (-2 * sigma**2)).cumsum(axis=1)
    weights = np.rint(256 * running / running[:, -1:]).astype(np.uint16)
    weights[:, 1:] -= weights[:, :-1].copy()
    return weights
