"""Find the direction of lines, and move a sparse image."""

import numpy as np

from hwdemog.arrays import ByteArray, FloatArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.grey import pool_extremes
from hwdemog.kernels.layout import as_floats, as_image, grid_shape

_TILE = 4  # As in geometry.pxi.


def warp(
    image: ByteArray, transform: FloatArray, shape: tuple[int, int], faintest: int = 1
) -> ByteArray:
    """A new image, each of whose pixels shows the point of `image` that `transform` takes it to.

    The transform is a 3x3 matrix on (row, column, 1), and interpolation is bicubic. The image is
    0 beyond its edge. Away from where it reaches `faintest`, the result is 0, and costs nothing.
    """
    backward = np.ascontiguousarray(transform, float)
    if backward.shape != (3, 3) or not np.isfinite(backward).all() or not np.linalg.det(backward):
        raise HwdemogError("A transform must be a 3x3 matrix that has an inverse.")
    pixels = as_image(image)
    out = as_image(np.zeros(shape, np.uint8))
    tiles = np.zeros(grid_shape(out, _TILE), np.uint8)
    _, highs = pool_extremes(pixels, _TILE)
    isa.native.reached_tiles(highs, faintest, np.linalg.inv(backward), tiles)
    isa.native.warp(pixels, backward, tiles, out)
    return out


def project(points: FloatArray, views: FloatArray, bins: int) -> IntArray:
    """A histogram of the (row, column) points for each view (a, b, c).

    A point falls in the bin `bins / 2 + (a * row + b * column) / (1 + c * column)`, or else in the
    nearest one.
    """
    if points.shape[1:] != (2,) or views.shape[1:] != (3,) or not 0 < bins < 2**24:
        raise HwdemogError("Projecting needs points of 2 numbers, views of 3, and some bins.")
    rows, columns = as_floats(points.T)
    places = np.empty(len(points), np.int32)
    profiles = np.zeros((len(views), bins), np.int32)
    isa.native.project(rows, columns, as_floats(views), places, profiles)
    return profiles


def band_contrast(profiles: IntArray, band: int) -> FloatArray:
    """For each histogram: the squared differences between `band` bins and the next, added up."""
    if profiles.ndim != 2 or not 0 < 2 * band <= profiles.shape[1]:
        raise HwdemogError("Each histogram needs room for two bands.")
    steps = np.empty(profiles.shape[1] - 2 * band + 1, np.int32)
    contrast = np.empty(len(profiles))
    isa.native.band_contrast(np.ascontiguousarray(profiles, np.int32), band, steps, contrast)
    return contrast
