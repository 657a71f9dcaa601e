"""Small operations on the coarse grids that several steps work on."""

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, IntArray


def erode(image: ByteArray, reach: int) -> ByteArray:
    """The lowest value within `reach` rows and columns."""
    return ~kernels.dilate(~image, reach)


def close(image: ByteArray, reach: int) -> ByteArray:
    """Fill in whatever is dark and narrower than twice the reach."""
    return erode(kernels.dilate(image, reach), reach)


def grow(mask: BoolArray, reach: int) -> BoolArray:
    return kernels.dilate(mask.view(np.uint8), reach).view(bool)


def shrink(mask: BoolArray, reach: int) -> BoolArray:
    return ~grow(~mask, reach)


def label(mask: BoolArray) -> IntArray:
    """The connected regions, numbered from 1. The rest is 0."""
    runs = kernels.find_runs(kernels.pack(mask))
    labels = np.zeros(mask.shape, np.intp)
    labels[mask] = 1 + kernels.connect_runs(runs).labels.repeat(run_lengths(runs))
    return labels


def touches_rim(labels: IntArray) -> BoolArray:
    """A mask of the regions that reach the edge of the grid."""
    touches = np.zeros(labels.max() + 1, bool)
    for side in (labels[0], labels[-1], labels[:, 0], labels[:, -1]):
        touches[side] = True
    touches[0] = False
    return touches[labels]


def run_lengths(runs: IntArray) -> IntArray:
    return runs[:, 2] - runs[:, 1]


def sum_nearby(values: IntArray) -> IntArray:
    """The sum of each cell and its eight neighbours."""
    down = values.copy()
    down[1:] += values[:-1]
    down[:-1] += values[1:]
    across = down.copy()
    across[:, 1:] += down[:, :-1]
    across[:, :-1] += down[:, 1:]
    return across
