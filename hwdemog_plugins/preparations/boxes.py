"""Remove tick boxes and other frames that are too small to be found as rules."""

import numpy as np

from hwdemog.arrays import BoolArray
from hwdemog_plugins.preparations.marks import Marks

_SMALLEST = 14  # Pixels.
_SKEW = 0.04  # Of a side: how far a printed one may stray from its bounding box.


def remove_boxes(marks: Marks) -> None:
    """Erase hollow rectangles with straight sides. No O, D or square Hebrew letter is so exact."""
    marks.erase_with_fringe(_is_box(marks), 2)


def _is_box(marks: Marks) -> BoolArray:
    parts = marks.parts
    boxes = np.minimum(parts.width, parts.height) >= _SMALLEST
    boxes &= (parts.runs > 1.5 * parts.height) & (parts.area < 0.5 * parts.width * parts.height)
    if not boxes.any():
        return boxes
    rows, starts, stops = marks.runs.T
    wide = (stops - starts > (0.8 * parts.width).take(parts.labels)).nonzero()[0]
    owners = parts.labels[wide]
    count = len(boxes)
    boxes &= np.bincount(owners, rows[wide] - parts.top[owners] <= 2, count) > 0
    boxes &= np.bincount(owners, parts.bottom[owners] - rows[wide] <= 3, count) > 0
    if boxes.any():
        slack = (1 + _SKEW * parts.height)[parts.labels]
        for apart in (starts - parts.left[parts.labels], parts.right[parts.labels] - stops):
            boxes &= np.bincount(parts.labels, apart <= slack) >= 0.93 * parts.height
    return boxes
