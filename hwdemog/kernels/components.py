"""Runs of ink along rows, and the components that they form."""

from typing import NamedTuple

import numpy as np

from hwdemog.arrays import ByteArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.bitmap import Bitmap
from hwdemog.kernels.layout import as_image


class Components(NamedTuple):
    """Connected ink. `labels` has an entry for each run, and the rest one for each component."""

    labels: IntArray
    top: IntArray
    left: IntArray
    bottom: IntArray
    right: IntArray
    area: IntArray
    runs: IntArray

    @property
    def height(self) -> IntArray:
        return self.bottom - self.top

    @property
    def width(self) -> IntArray:
        return self.right - self.left


def find_runs(bitmap: Bitmap) -> IntArray:
    """Each run of ink as (row, first column, column after the last), in reading order."""
    runs = np.empty((bitmap.runs_across, 3), np.int32)
    isa.native.find_runs(bitmap.bits, bitmap.frame, bitmap.top, bitmap.left, runs)
    return runs


def connect_runs(runs: IntArray, gap: int = 0) -> Components:
    """Join runs in reading order that touch, corners included, or lie `gap` columns apart."""
    labels = np.empty(len(runs), np.int32)
    measures = np.zeros((isa.native.label_runs(runs, gap, labels), 6), np.int64)
    isa.native.measure_components(runs, labels, measures)
    return Components(labels, *measures.T)


def run_peaks(image: ByteArray, runs: IntArray) -> ByteArray:
    """The highest value of the image on each run. Beyond its edge the image is 0."""
    peaks = np.empty(len(runs), np.uint8)
    isa.native.run_peaks(as_image(image), runs, peaks)
    return peaks


def erase_runs(image: ByteArray, runs: IntArray) -> None:
    """Set the runs to 0 in the image."""
    isa.native.erase_runs(image, runs)


def strip_bands(bitmap: Bitmap, width: int) -> IntArray:
    """The (height, ink) of each band of inked rows, in upright strips that overlap fourfold."""
    if width < 4:
        raise HwdemogError("Strips must be at least 4 pixels wide.")
    lefts = np.arange(-3 * width, 4 * bitmap.frame["width"], width, dtype=np.int64) // 4
    growing = np.zeros((len(lefts), 2), np.int64)
    most = min(len(lefts) * (bitmap.frame["height"] // 2 + 1), 4 * bitmap.ink_pixels)
    bands = np.empty((most, 2), np.int64)
    return bands[: isa.native.strip_bands(bitmap.bits, bitmap.frame, width, lefts, growing, bands)]
