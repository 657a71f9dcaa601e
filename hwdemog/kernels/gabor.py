"""Statistics of a Gabor filter bank."""

from functools import cache
from math import ceil

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.bitmap import Bitmap
from hwdemog.kernels.layout import aligned_zeros

_SIDE = 6  # Grid points across a filter, which reaches three sigmas each way.


def gabor_moments(bitmap: Bitmap, wavelength: int) -> FloatArray:
    """Mean and deviation of the response magnitude for waves at 0, 45, 90 and 135 degrees: (2, 4).

    The envelope is round, with sigma half the wavelength. Magnitudes vary no faster than it does,
    so they are taken every sigma pixels, wherever the filter touches the ink's bounding box.
    """
    if wavelength not in range(4, 65, 2):
        raise HwdemogError(f"Gabor wavelengths must be even, from 4 to 64, not {wavelength}.")
    step = wavelength // 2
    rows, columns = (
        ceil(side / step) + _SIDE - 1 for side in (bitmap.frame["height"], bitmap.frame["width"])
    )
    sums = np.zeros((2, 4))
    ring = aligned_zeros(_SIDE, 8 * columns)
    isa.native.gabor_sums(bitmap.bits, bitmap.frame, step, _stamps(step), ring, sums)
    mean, mean_square = sums / (rows * columns)
    return np.stack([mean, np.sqrt(np.maximum(mean_square - mean**2, 0))])


@cache
def _stamps(step: int) -> FloatArray:
    """What each pixel of a grid cell adds to the grid points around it."""
    offsets = (step * np.arange(-2, 4) - np.arange(step)[:, None] - 0.5) / step
    y, x = offsets[:, None, :, None, None], offsets[None, :, None, :, None]
    angles = np.radians([0, 45, 90, 135])
    phase = np.pi * (x * np.cos(angles) - y * np.sin(angles))
    envelope = np.exp(-(x**2 + y**2) / 2) / (2 * np.pi * step**2)
    stamps = aligned_zeros(step * step, _SIDE * _SIDE * 8)
    waves = np.concatenate([np.cos(phase), np.sin(phase)], axis=-1)
    stamps[:] = (envelope * waves).reshape(stamps.shape)
    return stamps
