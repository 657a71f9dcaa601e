"""Remove tick boxes and other frames that are too small to be found as rules."""

import numpy as np

from hwdemog.arrays import BoolArray
from hwdemog_plugins.preparations.marks import Marks

_SMALLEST = 14  # Pixels.
_SKEW = 0.04  # Of a side: how far a printed one may stray from its bounding box.
_TWO_SIDES = 1.5  # Runs to a row.
_HOLLOW = 0.5  # Of its bounding box, in ink.
_WHOLE_SIDE = 0.8  # Of its width, in one run.
_RIM = 3  # Rows, in which its top and its bottom must lie.
_STRAIGHT_SIDE = 0.93  # Of its rows, in which ink lies at its left and at its right.
_FRINGE = 2  # Pixels.


def remove_boxes(marks: Marks) -> None:
    """Erase hollow rectangles with straight sides. No O, D or square Hebrew letter is so exact."""
    marks.erase_with_fringe(_is_box(marks), _FRINGE)


def _is_box(marks: Marks) -> BoolArray:
    parts = marks.parts
    boxes = np.minimum(parts.width, parts.height) >= _SMALLEST
    boxes &= parts.runs > _TWO_SIDES * parts.height
    boxes &= parts.area < _HOLLOW * parts.width * parts.height
    if not boxes.any():
        return boxes
    rows, starts, stops = marks.runs.T
    wide = (stops - starts > (_WHOLE_SIDE * parts.width).take(parts.labels)).nonzero()[0]
    owners = parts.labels[wide]
    count = len(boxes)
    boxes &= np.bincount(owners, rows[wide] - parts.top[owners] < _RIM, count) > 0
    boxes &= np.bincount(owners, parts.bottom[owners] - rows[wide] <= _RIM, count) > 0
    if boxes.any():
        slack = (1 + _SKEW * parts.height)[parts.labels]
        for apart in (starts - parts.left[parts.labels], parts.right[parts.labels] - stops):
            boxes &= np.bincount(parts.labels, apart <= slack) >= _STRAIGHT_SIDE * parts.height
    return boxes
