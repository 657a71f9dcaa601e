"""Counts behind the texture and fractal descriptors."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import ByteArray, FloatArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.bitmap import REACH, Bitmap

LBP_CODES = 243
LBP_PAPER = 241  # Every neighbour of a paper pixel is at least as inky: all ones.
BOX_SIZES = (1, 2, 4, 8, 16, 32)


def lbp_codes(bitmap: Bitmap) -> ByteArray:
    """The uniform LBP(16, 2) code of each ink pixel, in reading order.

    Codes are numbered as in scikit-image's `nri_uniform`. Paper always has `LBP_PAPER`.
    """
    patterns = np.empty(bitmap.ink_pixels, np.uint16)
    isa.native.window_codes(bitmap.bits, bitmap.frame, _neighbours_allowed(), patterns)
    return _uniform_codes().take(patterns)


@cache
def _neighbours_allowed() -> NDArray[np.uint16]:
    """For each row of a 5x5 window and its 32 contents, the neighbours that can still be ink.

    An interpolated neighbour is as inky as the centre only if all its source pixels are ink.
    """
    table = np.full((5, 32), 0xFFFF, np.uint16)
    for bit in range(16):
        angle = 2 * np.pi * bit / 16
        y, x = np.round([2 - 2 * np.sin(angle), 2 + 2 * np.cos(angle)], 5)
        needed = 1 << int(np.floor(x)) | 1 << int(np.ceil(x))
        lacking = np.arange(32) & needed != needed
        table[int(np.floor(y)) : int(np.ceil(y)) + 1, lacking] &= 0xFFFF ^ 1 << bit
    return table


@cache
def _uniform_codes() -> ByteArray:
    table = np.full(1 << 16, LBP_CODES - 1, np.uint8)
    table[0], table[0xFFFF] = 0, LBP_PAPER
    for ones in range(1, 16):
        for turn in range(16):
            arc = ((1 << ones) - 1) << (-turn % 16)
            table[(arc | arc >> 16) & 0xFFFF] = 1 + 16 * (ones - 1) + turn
    return table


def pattern_counts(bitmap: Bitmap) -> IntArray:
    """How often each 3x3 pattern with any ink occurs: (512,). Bit 3 * row + column is a pixel."""
    counts = np.zeros(512, np.int64)
    isa.native.pattern_counts(bitmap.bits, bitmap.frame, counts)
    return counts


def box_counts(bitmap: Bitmap) -> IntArray:
    """How many boxes of each of `BOX_SIZES` hold ink, on a grid from the ink's top left."""
    counts = np.zeros(len(BOX_SIZES), np.int64)
    counts[0] = bitmap.ink_pixels
    isa.native.box_counts(bitmap.bits, bitmap.frame, counts)
    return counts


def sandbox_masses(bitmap: Bitmap, radii: Sequence[int], centres: int) -> IntArray:
    """The ink in the square of side 2r + 1 about up to `centres` ink pixels: (centres, radii)."""
    if not all(0 <= radius <= REACH for radius in radii):
        raise HwdemogError(f"Radii must be from 0 to {REACH} pixels.")
    if bitmap.ink_pixels <= centres:
        ranks = np.arange(bitmap.ink_pixels, dtype=np.int64)
    else:
        ranks = (_even_shares(centres) * bitmap.ink_pixels).astype(np.int64)
    masses = np.zeros((len(radii), len(ranks)), np.int64)
    isa.native.sandbox_masses(bitmap.bits, bitmap.frame, ranks, np.array(radii, np.int64), masses)
    return masses.T


@cache
def _even_shares(count: int) -> FloatArray:
    """Steps of the golden ratio spread evenly, and fall in with no regular pattern."""
    return np.sort(np.arange(count) * 0.6180339887498949 % 1)
