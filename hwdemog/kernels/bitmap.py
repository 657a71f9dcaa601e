"""Ink packed into bits, which most kernels scan 56 pixels at a time."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import as_image

REACH = 32  # Paper kept around the ink, so that no kernel needs to test for the edge.
_SIDE_BYTES = 16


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


def pack(ink: BoolArray) -> Bitmap:
    """Pack a 2-D mask."""
    rows = np.packbits(as_image(np.asarray(ink, bool).view(np.uint8)), axis=1, bitorder="little")
    inked_rows = np.flatnonzero(rows.max(axis=1))
    top, bottom = (int(inked_rows[0]), int(inked_rows[-1]) + 1) if len(inked_rows) else (0, 0)
    rows = rows[top:bottom]
    inked = np.flatnonzero(np.unpackbits(np.bitwise_or.reduce(rows), bitorder="little"))
    left, right = (int(inked[0]), int(inked[-1]) + 1) if len(inked) else (0, 0)

    stride = (rows.shape[1] + 2 * _SIDE_BYTES + 7) // 8 * 8
    bits = np.zeros((len(rows) + 2 * REACH + 1, stride), np.uint8)
    bits[REACH : REACH + len(rows), _SIDE_BYTES : _SIDE_BYTES + rows.shape[1]] = rows
    origin = 8 * (REACH * stride + _SIDE_BYTES) + left
    frame = Frame(origin=origin, stride=8 * stride, height=bottom - top, width=right - left)
    ink_pixels = int(np.bitwise_count(bits.view(np.uint64)).sum())
    return Bitmap(bits.reshape(1, -1), frame, top, left, ink_pixels)


def overlaps(bitmap: Bitmap, offsets: Sequence[tuple[int, int]]) -> IntArray:
    """The autocorrelation: how many ink pixels have ink at each (row, column) offset."""
    steps = np.array(offsets, np.int64).reshape(-1, 2)
    if (np.abs(steps) > REACH).any():
        raise HwdemogError(f"Offsets may be at most {REACH} pixels.")
    counts = np.zeros(len(steps), np.int64)
    isa.native.overlaps(bitmap.bits, bitmap.frame, steps @ (bitmap.frame["stride"], 1), counts)
    return counts
