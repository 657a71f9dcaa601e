"""Turn and unwarp the page, so that its lines are level."""

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.pages.geometry import move_points, scaled_box
from hwdemog_plugins.preparations.darkness import Darkness
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.size import Writing
from hwdemog_plugins.preparations.tilt import (
    OWN_SLOPE,
    Ink,
    fine_tilt,
    line_contrast,
    parallel_lines,
    rotation,
    rough_tilt,
)

_LEVEL_ENOUGH = 0.25  # Degrees. The estimate is no better than this.
_LEAST_CONTRAST = 0.7  # Of the lines after unwarping. Their own slopes can cost this much.
_RIM = 12  # Pixels round the marks, for their faint fringes.
_UNMOVED = np.eye(3)


def straighten(marks: Marks, face_on: FloatArray | None, *, level: bool, unwarp: bool) -> Marks:
    """The page upright or upside-down, to within a hand's own slope. Most come back untouched.

    `face_on` undoes the sheet's perspective, where that is known.
    """
    if not (level or unwarp) or not len(marks.runs):
        return marks
    ink = marks.ink
    if not unwarp or (face_on is not None and _blurs_lines(ink, face_on)):
        face_on = None
    transform = _UNMOVED if face_on is None else face_on
    tilt = rough_tilt(ink if face_on is None else ink.moved(face_on))
    if abs(tilt) < OWN_SLOPE:
        tilt = 0
    if unwarp and face_on is None:
        parallel = parallel_lines(ink.moved(rotation(tilt)) if tilt else ink)
        if parallel is not None:
            transform = rotation(-tilt) @ parallel @ rotation(tilt)
    turned = marks.darkness.turned
    if level and tilt >= 45:
        # Anticlockwise, unless that is how the page came to lie on its side.
        tilt, turned = (tilt - 180, 0) if turned else (tilt, 270)
    if level and tilt:
        transform = rotation(tilt) @ transform
    if transform is _UNMOVED:
        return marks
    return Marks(_warped(marks, transform)._replace(turned=turned))


def level_lines(marks: Marks, writing: Writing) -> tuple[Darkness, Writing]:
    """Take out the slope that is left, which is the hand's own as much as the sheet's."""
    tilt = fine_tilt(marks.ink)
    if abs(tilt) < _LEVEL_ENOUGH:
        return marks.darkness, writing
    darkness = _warped(marks, rotation(tilt))
    height, width = darkness.image.shape
    box = (_RIM - 1, _RIM - 1, height - _RIM + 2, width - _RIM + 2)
    return darkness, writing._replace(box=box)


def _blurs_lines(ink: Ink, transform: FloatArray) -> bool:
    """It catches a false side of the sheet, such as the edge of a shadow or a torn edge."""
    return line_contrast(ink.moved(transform)) < _LEAST_CONTRAST * line_contrast(ink)


def _warped(marks: Marks, transform: FloatArray) -> Darkness:
    """The part of the page that holds the marks, transformed."""
    darkness = marks.darkness
    rows, columns = move_points(transform, _outermost(marks.runs)).T
    top = np.floor(rows.min()) - _RIM
    left = np.floor(columns.min()) - _RIM
    shape = int(rows.max() - top) + _RIM, int(columns.max() - left) + _RIM
    back = np.linalg.inv(transform) @ scaled_box(top, left, 1)
    faintest = int(np.clip(darkness.grain, marks.threshold // 3, marks.threshold // 2))
    first = max(int(marks.runs[0, 0]) - _RIM, 0)
    marked_rows = darkness.image[first : marks.runs[-1, 0] + _RIM]
    image = kernels.warp(marked_rows, scaled_box(-first, 0, 1) @ back, shape, faintest)
    return darkness._replace(image=image, transform=darkness.transform @ back)


def _outermost(runs: IntArray) -> IntArray:
    """The first and the last point of each row."""
    firsts = np.flatnonzero(np.diff(runs[:, 0], prepend=-1))
    lasts = np.append(firsts[1:], len(runs)) - 1
    return np.vstack([runs[firsts, :2], runs[lasts, ::2]])
