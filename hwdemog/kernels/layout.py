"""Arrays in the layout that the compiled loops expect."""

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray
from hwdemog.errors import HwdemogError

LANES = 64


def as_image(image: ByteArray) -> ByteArray:
    """A contiguous 8-bit image of at least one pixel."""
    if image.ndim != 2 or not image.size or image.dtype != np.uint8:
        raise HwdemogError(f"Expected a 2-D 8-bit image, not {image.dtype} of shape {image.shape}.")
    return np.ascontiguousarray(image)


def as_bytes(ink: BoolArray) -> ByteArray:
    """A mask as bytes that are exactly 0 or 1. Pillow's masks store True as 255."""
    pixels = as_image(np.asarray(ink, bool).view(np.uint8))
    return pixels if pixels.max() <= 1 else np.minimum(pixels, 1)


def as_floats(values: FloatArray) -> FloatArray:
    return np.ascontiguousarray(values, np.float32)


def aligned_buffer(rows: int, columns: int) -> FloatArray:
    """Unset float32 values that start on a cache line, where wide loads are twice as fast."""
    spare = np.empty(rows * columns + 16, np.float32)
    address, _ = spare.__array_interface__["data"]
    start = -address % 64 // 4
    return spare[start : start + rows * columns].reshape(rows, columns)


def aligned_zeros(rows: int, columns: int) -> FloatArray:
    buffer = aligned_buffer(rows, columns)
    buffer.fill(0)
    return buffer


def grid_shape(image: ByteArray, cell: int) -> tuple[int, int]:
    """How many rows and columns of squares, each of `cell` pixels, cover the image."""
    if cell < 1:
        raise HwdemogError("Cells must be at least 1 pixel wide.")
    return -(-image.shape[0] // cell), -(-image.shape[1] // cell)
