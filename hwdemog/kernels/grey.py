"""The loops over every pixel of a grey image."""

from math import ceil

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import ByteArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import as_image


def pool_extremes(grey: ByteArray, cell: int) -> tuple[ByteArray, ByteArray]:
    """The lowest and the highest value in each square of `cell` pixels."""
    rows, columns = _cells(grey, cell)
    lows, highs = np.empty((2, rows, columns), np.uint8)
    lines = np.empty((2, columns * cell), np.uint8)
    isa.native.pool_extremes(as_image(grey), cell, lines, lows, highs)
    return lows, highs


def darkness(grey: ByteArray, paper: ByteArray, cell: int, *, invert: bool) -> ByteArray:
    """How far each pixel lies below its cell's paper level, from 0 (not at all) to 255 (black)."""
    if paper.shape != _cells(grey, cell):
        raise HwdemogError("There must be one paper level for each cell.")
    gains = (0xFFFF // np.arange(256).clip(1)).astype(np.uint16)
    lines = np.empty((2, paper.shape[1] * cell), np.uint16)
    out = np.empty(grey.shape, np.uint8)
    isa.native.darkness(as_image(grey), as_image(paper), cell, 255 * invert, gains, lines, out)
    return out


def histogram(image: ByteArray, every: int = 1) -> IntArray:
    """How often each of the 256 values occurs in every `every`-th row."""
    counts = np.zeros((256, 8), np.int64)
    isa.native.histogram(as_image(image), max(every, 1), counts)
    return counts.sum(axis=1)


def resample(
    image: ByteArray, box: tuple[float, float, float, float], scale: float, blur: float
) -> ByteArray:
    """Scale the (top, left, bottom, right) box of a sparse image, which is 0 beyond its edge.

    The result has a Gaussian blur of about `blur` of its own pixels, whatever the scale. Where all
    the values nearby are under 16, it is 0.
    """
    top, left, bottom, right = box
    tops, down = _weights(top, bottom, image.shape[0], scale, blur)
    lefts, across = _weights(left, right, image.shape[1], scale, blur)
    lines = np.zeros((1, image.shape[1] + across.shape[1] + 4), np.uint16)
    out = np.zeros((len(tops), len(lefts)), np.uint8)
    isa.native.resample(as_image(image), tops, down, lefts, across, lines, out)
    return out


def _weights(
    start: float, stop: float, size: int, scale: float, blur: float
) -> tuple[IntArray, NDArray[np.uint16]]:
    """For each new pixel, its first source pixel and the weights from there on, out of 256."""
    # A source pixel is itself a blur, of variance 1/12. Under 0.5, steps would show.
    sigma = np.sqrt(max((blur / scale) ** 2 - 1 / 12, 0.5**2))
    taps = ceil(5 * sigma)
    centres = start + (np.arange(ceil((stop - start) * scale)) + 0.5) / scale - 0.5
    firsts = np.ceil(centres - taps / 2).astype(np.int64)
    sources = firsts[:, None] + np.arange(taps)
    running = np.exp(-0.5 * ((sources - centres[:, None]) / sigma) ** 2).cumsum(axis=1)
    weights = np.diff(np.rint(256 * running / running[:, -1:]), prepend=0)
    weights[(sources < 0) | (sources >= size)] = 0
    inside = firsts.clip(0, size - 1)
    shifted = (np.arange(taps) + (inside - firsts)[:, None]) % taps
    return inside, np.take_along_axis(weights, shifted, 1).astype(np.uint16) * (
        inside[:, None] + np.arange(taps) < size
    )


def _cells(grey: ByteArray, cell: int) -> tuple[int, int]:
    if cell < 1:
        raise HwdemogError("Cells must be at least 1 pixel wide.")
    return ceil(grey.shape[0] / cell), ceil(grey.shape[1] / cell)
