"""Compare letters: which follow each other, where they end, and what they look like."""

import numpy as np

from hwdemog.arrays import ByteArray, FloatArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import aligned_zeros, as_floats, as_image

_MOST_CELLS = 14  # Along a patch. With a spare one at each end, they are CELLS in letters.pxi.


def chain_boxes(boxes: IntArray, widest_gap: float) -> IntArray:
    """Label (top, left, bottom, right) boxes so that neighbours in a line of text share a label.

    Neighbours overlap in rows, have like heights, and lie within `widest_gap` heights.
    """
    order = np.argsort(boxes[:, 0], kind="stable")
    parents = np.empty(len(boxes), np.int32)
    isa.native.chain_boxes(np.ascontiguousarray(boxes[order], np.int64), widest_gap, parents)
    labels = np.empty(len(boxes), np.int32)
    is_root = parents == np.arange(len(boxes))
    labels[order] = (is_root.cumsum() - 1)[parents]
    return labels


def aligned_pairs(
    points: FloatArray,
    groups: IntArray,
    tolerances: FloatArray,
    reaches: FloatArray,
    steepest: float,
    slopes: int,
) -> tuple[IntArray, IntArray]:
    """For each group of points: how many pairs lie along each slope, and how many there are.

    The points are in order of group and then of column. A pair lies within its group's reach, and
    may miss a slope by its group's tolerance. The slopes run from `-steepest` to `steepest`.
    """
    known = not len(groups) or 0 <= groups.min() <= groups.max() < len(tolerances)
    if not known or len(groups) != len(points) or len(reaches) != len(tolerances):
        raise HwdemogError("Each point needs a group, and each group a tolerance and a reach.")
    changes = np.zeros((len(tolerances), slopes + 1), np.int32)
    pairs = np.zeros(len(tolerances), np.int32)
    isa.native.aligned_pairs(
        as_floats(points),
        groups.astype(np.int32),
        as_floats(tolerances),
        as_floats(reaches),
        steepest,
        changes,
        pairs,
    )
    return changes[:, :-1].cumsum(axis=1, dtype=np.int32), pairs


def find_tips(
    image: ByteArray, runs: IntArray, peaks: ByteArray, level: int, step: int
) -> tuple[IntArray, FloatArray]:
    """The runs with nothing above `level` in the row `step` further down, and where each ends.

    That is the (row, column) at which the darkness falls to the level, to a fraction of a pixel.
    """
    if len(peaks) != len(runs):
        raise HwdemogError("Each run needs a peak.")
    found = np.empty(len(runs), np.int64)
    points = np.empty((len(runs), 2))
    count = isa.native.find_tips(as_image(image), runs, peaks, level, step, found, points)
    return found[:count], points[:count]


def patches(
    image: ByteArray,
    runs: IntArray,
    labels: IntArray,
    owners: IntArray,
    centres: FloatArray,
    cells: FloatArray,
    side: int,
) -> FloatArray:
    """Around each centre, `side` by `side` cells of its own size, of the ink of its owner.

    The runs are in reading order, and an owner's are those that have it as their label.
    """
    if not len(owners):
        return np.zeros((0, side, side), np.float32)
    rows = runs[:, 0]
    inside = len(runs) == len(labels) > 0 and 0 <= rows.min() <= rows.max() < len(image)
    listed = len(owners) == len(centres) == len(cells) and cells.min() > 0
    if not (inside and listed and min(labels.min(), owners.min()) >= 0 and 0 < side <= _MOST_CELLS):
        raise HwdemogError("Patches take labelled runs of the image, and an owner and a cell each.")
    firsts = np.full(max(labels.max(), owners.max()) + 1, -1, np.int32)
    following = np.empty(len(runs), np.int32)
    columns = aligned_zeros(int(cells.max() * (side + 2)) + 1, _MOST_CELLS + 2)
    out = np.zeros((len(centres), side + 2, _MOST_CELLS + 2), np.float32)
    isa.native.patches(
        as_image(image), runs, labels, owners.astype(np.int64), as_floats(centres),
        as_floats(cells), firsts, following, columns, out,
    )  # fmt: skip
    return out[:, 1:-1, 1 : side + 1].transpose(0, 2, 1)
