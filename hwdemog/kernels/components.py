"""Runs of ink along rows, and the components that they form."""

from typing import NamedTuple

import numpy as np

from hwdemog.arrays import ByteArray, FloatArray, IntArray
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
    height: IntArray
    width: IntArray
    area: IntArray
    runs: IntArray


class Tones(NamedTuple):
    """How dark each component is, going by the peaks of its runs."""

    darkest: FloatArray
    usual: FloatArray  # Their mean.
    mass: FloatArray  # Their sum, each times the length of its run.
    row: FloatArray  # Of the centre of that mass.
    column: FloatArray


def find_runs(bitmap: Bitmap) -> IntArray:
    """Each run of ink as (row, first column, column after the last), in reading order."""
    runs = np.empty((bitmap.runs_across, 3), np.int32)
    isa.native.find_runs(bitmap.bits, bitmap.frame, bitmap.top, bitmap.left, runs)
    return runs


def connect_runs(runs: IntArray, gap: int = 0) -> Components:
    """Join runs in reading order that touch, corners included, or lie `gap` columns apart."""
    labels = np.empty(len(runs), np.int32)
    measures = np.zeros((8, isa.native.label_runs(runs, gap, labels)), np.int64)
    isa.native.measure_components(runs, labels, measures)
    return Components(labels, *measures)


def measure_tones(runs: IntArray, components: Components, peaks: ByteArray) -> Tones:
    """The `components` and the `peaks` are those of these runs."""
    if not len(runs) == len(components.labels) == len(peaks):
        raise HwdemogError("Each run needs a component and a peak.")
    tones = np.zeros((len(Tones._fields), len(components.runs)))
    isa.native.measure_tones(runs, components.labels, peaks, components.runs, tones)
    return Tones(*tones)


def points_along(runs: IntArray, count: int) -> FloatArray:
    """So many (row, column) points, at even steps along the runs laid end to end."""
    if not len(runs) or (runs[:, 2] <= runs[:, 1]).any():
        raise HwdemogError("Points need runs, each of 1 pixel or more.")
    points = np.empty((2, count), np.float32)
    isa.native.points_along(runs, points)
    return points.T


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
    extent = bitmap.frame["width"]
    quarters = np.arange(-3 * width, 4 * (extent + width), width, dtype=np.int64) // 4
    borders = np.minimum(np.maximum(quarters, 0), extent)
    lines = np.zeros((3, len(borders)), np.int32)
    most = min(len(borders) * (bitmap.frame["height"] // 2 + 1), 4 * bitmap.ink_pixels)
    bands = np.empty((most, 2), np.int64)
    return bands[: isa.native.strip_bands(bitmap.bits, bitmap.frame, borders, lines, bands)]
