"""Haar's wavelet transform in whole numbers, and counts on its sub-bands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import BoolArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import as_bytes

Bands = NDArray[np.int16]

_MOST_LEVELS = 7  # A sum of 4**7 pixels is the last to fit in 16 bits.
_SYMBOLS = 5  # As in wavelets.pxi.


def haar_levels(ink: BoolArray, levels: int) -> list[Bands]:
    """For each level, the approximation and the horizontal, vertical and diagonal details.

    Each has the shape (4, rows, columns). The coefficients of level n are sums and differences of
    pixels: 2**n times the orthonormal ones. Paper lies beyond the edge.
    """
    if not 1 <= levels <= _MOST_LEVELS:
        raise HwdemogError(f"A wavelet transform has 1 to {_MOST_LEVELS} levels, not {levels}.")
    found = []
    image: IntArray = as_bytes(_even(ink))  # Padding first spares a cropped page one copy.
    for _ in range(levels):
        image = _even(image)
        bands = np.empty((4, image.shape[0] // 2, image.shape[1] // 2), np.int16)
        isa.native.haar_step(image, bands)
        found.append(bands)
        image = bands[0]
    return found


def ring_counts(band: Bands) -> IntArray:
    """How often each local binary pattern of 8 neighbours occurs inside the rim: (256,).

    Bit k is set if the k-th neighbour, anticlockwise from east, is at least the centre. The pattern
    with every bit set, which is that of blank paper, is not counted.
    """
    counts = np.zeros(256, np.int64)
    isa.native.ring_counts(_as_band(band), counts)
    return counts


def transition_counts(band: Bands, strong: int) -> IntArray:
    """How often each symbol is followed by each other along the rows: (5, 5).

    The symbols are: at most -`strong`, negative, zero, positive, and at least `strong`. Zero after
    zero, which is blank paper, is not counted.
    """
    if not 1 <= strong <= np.iinfo(np.int16).max:
        raise HwdemogError(f"A strong coefficient must be from 1 to 32767, not {strong}.")
    counts = np.zeros((_SYMBOLS, _SYMBOLS), np.int64)
    isa.native.transition_counts(_as_band(band), strong, counts.reshape(-1))
    return counts


def _even(image: NDArray[Any]) -> NDArray[Any]:
    """With a row or column of zeros where their number is odd."""
    height, width = image.shape
    if not height % 2 and not width % 2:
        return image
    even = np.zeros((height + height % 2, width + width % 2), image.dtype)
    even[:height, :width] = image
    return even


def _as_band(band: Bands) -> Bands:
    if band.ndim != 2 or band.dtype != np.int16:
        raise HwdemogError(f"Expected a 2-D 16-bit band, not {band.dtype} of shape {band.shape}.")
    return np.ascontiguousarray(band)
