"""Ink packed into bits, which most kernels scan 56 pixels at a time."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import as_image

REACH = 32  # Paper kept around the ink, so that no kernel needs to test for the edge.


class Frame(TypedDict):
    """The ink's bounding box within the bits."""

    origin: int
    stride: int
    height: int
    width: int


class Bitmap(NamedTuple):
    """The bounding box of a page's ink, with paper beyond it."""

    bits: ByteArray
    frame: Frame
    top: int
    left: int
    ink_pixels: int
    runs_across: int  # Of ink, along rows.
    runs_down: int

    @property
    def box(self) -> tuple[slice, slice]:
        """The rows and columns of the image that hold the ink; one pixel if there is none."""
        rows = slice(self.top, self.top + max(self.frame["height"], 1))
        columns = slice(self.left, self.left + max(self.frame["width"], 1))
        return rows, columns


def pack(image: BoolArray | ByteArray, level: int = 0) -> Bitmap:
    """Pack a 2-D mask, or the pixels of an 8-bit image that are above `level`."""
    pixels = as_image(image.view(np.uint8 if image.dtype == bool else image.dtype))
    columns = np.zeros(-(-pixels.shape[1] // 64), np.uint64)
    words = np.zeros((len(pixels) + 2 * REACH + 1, len(columns) + 4), np.uint64)
    lines = np.zeros((3, 32 * len(columns)), np.uint16)
    top, bottom, *counts = isa.native.pack(pixels, level, REACH, lines, words, columns)
    inked = int.from_bytes(columns.tobytes(), "little")
    left, right = max((inked & -inked).bit_length() - 1, 0), inked.bit_length()
    stride = 64 * words.shape[1]
    frame = Frame(
        origin=REACH * stride + 128 + left, stride=stride, height=bottom - top, width=right - left
    )
    bits = words[top : bottom + 2 * REACH + 1].view(np.uint8).reshape(1, -1)
    return Bitmap(bits, frame, top, left, *counts)


def overlaps(bitmap: Bitmap, offsets: Sequence[tuple[int, int]]) -> IntArray:
    """The autocorrelation: how many ink pixels have ink at each (row, column) offset."""
    steps = np.array(offsets, np.int64).reshape(-1, 2)
    if (np.abs(steps) > REACH).any():
        raise HwdemogError(f"Offsets may be at most {REACH} pixels.")
    counts = np.zeros(len(steps), np.int64)
    isa.native.overlaps(bitmap.bits, bitmap.frame, steps @ (bitmap.frame["stride"], 1), counts)
    return counts
