"""Remove the rings of a spiral or comb binding, even where the writing comes close to them."""

from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog_plugins.preparations.marks import Marks

_MARGIN = 0.08  # Of the marks' extent, on each side. Rings lie there.
_SHORTEST = 14  # Typical heights. A lower page has no room for a binding.
_FEWEST_RINGS = 7
_LEAST_SPAN = 0.3  # Of the marks' extent along the binding.
_ALIKE = 1.45  # The ratio of two rings' sizes.
_OFF_BEAT = 0.1  # Of the pitch.
_WIDEST_PITCH = 5  # Ring heights.
_MOST_MARKS = 300  # In a margin. Only the largest are compared.
_IN_LINE = 0.2  # Ring widths, by which one may lie beside the next,
_LEAN = 0.05  # and the slope that a tilted page adds to that.
_REACH = 0.8  # Ring widths from the rings' course, to the middle of a mark that goes with them.
_WIDEST = 3  # Ring widths. A wider mark there is a word.
_FRINGE = 2  # Pixels.


class _Boxes(NamedTuple):
    """The marks, as if the binding ran down the page."""

    rows: FloatArray  # Of the centres.
    columns: FloatArray
    heights: IntArray
    widths: IntArray
    areas: IntArray


def remove_binding(marks: Marks) -> None:
    """Erase a row of like marks at a steady pitch along a side or the top of the page.

    The first letters of lines differ too much, and are spared.
    """
    parts = marks.parts
    rows = (parts.top + parts.bottom) / 2
    columns = (parts.left + parts.right) / 2
    views = [_Boxes(rows, columns, parts.height, parts.width, parts.area)]
    if np.ptp(rows) > np.ptp(columns) / 2:
        views.append(_Boxes(columns, rows, parts.width, parts.height, parts.area))
    sizable = parts.area > marks.typical_height * marks.pen_width / 2
    bound = np.zeros(len(rows), bool)
    for boxes in views:
        if sizable.any() and np.ptp(boxes.rows) > _SHORTEST * marks.typical_height:
            for margin in _margins(boxes, sizable):
                bound |= _in_binding(boxes, _rings(boxes, margin))
    marks.erase_with_fringe(bound, _FRINGE)


def _margins(boxes: _Boxes, sizable: BoolArray) -> list[IntArray]:
    """The marks that lie outermost on each side."""
    largest = np.flatnonzero(sizable)[np.argsort(-boxes.areas[sizable])]
    columns = boxes.columns[largest]
    depth = _MARGIN * np.ptp(columns)
    sides = (columns <= columns.min() + depth, columns >= columns.max() - depth)
    return [largest[side][:_MOST_MARKS] for side in sides]


def _rings(boxes: _Boxes, margin: IntArray) -> IntArray:
    """The marks with a twin one pitch above and another one pitch below, if there are enough."""
    none = margin[:0]
    if len(margin) < _FEWEST_RINGS:
        return none
    rows, columns, heights, widths, areas = (values[margin] for values in boxes)
    below = rows - rows[:, None]
    twins = (below > heights / 2) & (below < _WIDEST_PITCH * heights)
    twins &= np.abs(columns - columns[:, None]) < _IN_LINE * widths + _LEAN * below
    for sizes in (heights, widths, areas):
        twins &= (sizes < _ALIKE * sizes[:, None]) & (sizes[:, None] < _ALIKE * sizes)
    distances = np.where(twins, below, np.inf)
    gaps = distances.min(axis=1)
    if np.isfinite(gaps).sum() < _FEWEST_RINGS:
        return none
    pitch = np.median(gaps[np.isfinite(gaps)])
    steady = np.abs(gaps - pitch) <= _OFF_BEAT * pitch
    rings = steady & np.isin(np.arange(len(margin)), distances.argmin(axis=1)[steady])
    if rings.sum() < _FEWEST_RINGS or np.ptp(rows[rings]) < _LEAST_SPAN * np.ptp(boxes.rows):
        return none
    return margin[rings]


def _in_binding(boxes: _Boxes, rings: IntArray) -> BoolArray:
    """Whatever lies in line with the rings: the rest of them, their holes and their glints."""
    if not len(rings):
        return np.zeros(len(boxes.rows), bool)
    course = np.polyfit(boxes.rows[rings], boxes.columns[rings], 1)
    apart = np.abs(boxes.columns - np.polyval(course, boxes.rows))
    width = np.median(boxes.widths[rings])
    return (apart < _REACH * width) & (boxes.widths < _WIDEST * width)
