"""Darken a passage in pencil to match the pen beside it."""

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog_plugins.preparations.cells import grow
from hwdemog_plugins.preparations.quantiles import weighted_quantile

_SIZABLE = 30  # Pixels. Smaller marks are dots and specks.
_FAINT = 0.68  # Of the pen's darkness.
_LEAST_SHARE = 0.1  # Of the writing. Less is not worth the risk.
_MOST_MINGLED = 0.15  # Of the faint marks. Show-through lies behind the writing as much as beside.
_CRISP = 0.88  # Of the pen's edges, for their darkness. A blur of one pixel leaves about 0.8.
_CLEAR = 3  # Times the paper's grain, which would be darkened too.
_ALIKE = 1.8  # The ratio of two pens' letters, in height, width of stroke and crossings.
_MOST_GAIN = 3.98  # What `kernels.amplify` can do.


def darken_pencil(image: ByteArray, threshold: int, grain: int) -> None:
    """Bring a second, fainter pen up to the first, so that one threshold suits both.

    It takes faint marks for writing only if they are as crisp as the pen's and have a part of the
    page to themselves. Others are left for `remove_stains`, because losing pencil only shortens the
    sample, while keeping show-through corrupts it.
    """
    if threshold < _CLEAR * grain / 2:  # Then no fainter pen could be clear of the grain.
        return
    level = max(grain, threshold // 4)
    runs = kernels.find_runs(kernels.pack(image, level))
    marks = kernels.connect_runs(runs)
    peaks = _highest(image, runs, marks)
    weights = marks.runs * (marks.area >= _SIZABLE)
    if not weights.any():
        return
    faint = peaks < _FAINT * weighted_quantile(peaks, weights, 0.85)
    if weights[faint].sum() < _LEAST_SHARE * weights.sum():
        return

    def typical(values: ByteArray | IntArray | FloatArray, chosen: BoolArray) -> float:
        return weighted_quantile(values, weights * chosen, 0.5)

    gain = typical(peaks, ~faint) / typical(peaks, faint)
    if gain > _MOST_GAIN or typical(peaks, faint) < _CLEAR * grain:
        return
    # Rules, grids and the grain of the paper are not shaped like the pen's letters.
    for measure in (marks.height, marks.area / marks.runs, marks.runs / marks.height):
        if not 1 / _ALIKE < typical(measure, faint) / typical(measure, ~faint) < _ALIKE:
            return

    cell = max(int(typical(marks.height, ~faint)) // 3, 4)
    pen_cells = _cells_of(runs[((weights > 0) & ~faint)[marks.labels]], image, cell)
    faint_runs = runs[((weights > 0) & faint)[marks.labels]]
    mingled = grow(pen_cells, 2)[faint_runs[:, 0] // cell, faint_runs[:, 1] // cell]
    if mingled.mean() > _MOST_MINGLED:
        return

    crispness = _highest(kernels.dilate(kernels.edges(image), 1), runs, marks) / peaks
    if typical(crispness, faint) < _CRISP * typical(crispness, ~faint):
        return
    passage = grow(_cells_of(faint_runs, image, cell), 2) & ~pen_cells
    gains = np.where(passage, round(gain * kernels.UNIT_GAIN), kernels.UNIT_GAIN)
    image[:] = kernels.amplify(image, gains.astype(np.uint8), cell)


def _highest(image: ByteArray, runs: IntArray, marks: kernels.Components) -> FloatArray:
    """The image's highest value on each mark."""
    return kernels.measure_tones(runs, marks, kernels.run_peaks(image, runs)).darkest


def _cells_of(runs: IntArray, image: ByteArray, cell: int) -> BoolArray:
    counts, _ = kernels.pool_runs(image, runs, cell)
    return counts > 0
