"""Follow printed lines, and mend the strokes that cross them.

The images are of darkness, with 0 for paper. Lines run across; for upright ones, pass `image.T`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.bitmap import pack
from hwdemog.kernels.components import find_runs
from hwdemog.kernels.grey import dilate
from hwdemog.kernels.layout import as_bytes, as_floats

PROFILE_STEPS = 4  # Entries for each pixel, in the profile of a line.
_DIRECTIONS = 12  # In half a turn, along which a stroke may go under a line.
_LONGEST_RAY = 20  # Pixels: across the thickest line that is followed.


class Line(NamedTuple):
    """A thin, smooth ridge. The arrays have an entry for each column from `first` on."""

    first: int
    centres: FloatArray  # Rows.
    widths: FloatArray  # 0 where the line is covered or missing.
    peaks: FloatArray  # The darkness on the line, whatever is there.

    @property
    def length(self) -> int:
        return len(self.centres)

    @property
    def bare(self) -> IntArray:
        """The places where the line shows by itself."""
        return np.flatnonzero(self.widths)


def find_lines(
    image: ByteArray, level: int, shortest: int, accept: Callable[[Line], bool]
) -> list[Line]:
    """The lines above `level` that are at least so long, and that `accept` takes.

    A Kalman filter follows each ridge under strokes and over short gaps, up to a slope of 1 in 3.
    """
    spacing = max(shortest // 2, 1)
    height, width = image.shape
    columns = np.arange(spacing // 2, width, spacing)
    claimed = np.zeros((len(columns), height), np.uint8)
    sections = np.empty((width, 3), np.float32)
    lines: list[Line] = []
    seed = -1
    while True:
        seed, first, stop = isa.native.next_line(
            image, seed + 1, spacing, level, shortest, claimed, sections
        )
        if seed < 0:
            return lines
        line = Line(first, *sections[first:stop].T.copy())
        strips = np.flatnonzero((first <= columns) & (columns < stop))
        if accept(line):
            lines.append(line)
        elif line.length > 4 * shortest:
            continue  # It may have strayed from a true line, which another seed will find.
        rows = np.rint(line.centres[columns[strips] - first]).astype(int)
        reach = int(line.widths.max() / 2) + 1
        near = rows + np.arange(-reach, reach + 1)[:, None]
        claimed[strips, near.clip(0, height - 1)] = 1


def follow_line(image: ByteArray, row: int, column: int, level: int, longest_gap: int = 0) -> Line:
    """The line through this pixel. With a `longest_gap` it may be dotted, and else it is solid."""
    if not (0 <= row < image.shape[0] and 0 <= column < image.shape[1]):
        raise HwdemogError("A line must start inside the image.")
    sections = np.empty((image.shape[1], 3), np.float32)
    gap_cost = 0 if longest_gap else 1
    first, stop = isa.native.follow_line(
        image, row, column, level, gap_cost, longest_gap or image.shape[1], sections
    )
    return Line(first, *sections[first:stop].T.copy())


def add_line(
    image: ByteArray, first: int, centres: FloatArray, peaks: FloatArray, profile: FloatArray
) -> None:
    """Darken the image along a line. The `profile` runs from above it to below, in peaks."""
    fits = 0 <= first <= image.shape[1] - len(centres)
    if not fits or len(peaks) != len(centres) or not len(profile):
        raise HwdemogError("A line must fit the image, and have a peak for each centre.")
    arrays = as_floats(centres), as_floats(peaks), as_floats(profile)
    isa.native.add_line(image, first, *arrays, PROFILE_STEPS)


def mend(image: ByteArray, hidden: BoolArray, level: int) -> None:
    """Erase the hidden pixels, but for those that continue a stroke darker than `level`."""
    if hidden.shape != image.shape:
        raise HwdemogError("The mask of hidden pixels must fit the image.")
    runs = find_runs(pack(hidden))
    showing = (image > level) & ~hidden
    near_ink = dilate(showing.view(np.uint8), _LONGEST_RAY // 4)
    angles = np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    directions = np.column_stack([np.sin(angles), np.cos(angles)])
    rays = np.rint(directions[:, None] * np.arange(1, _LONGEST_RAY + 1)[:, None])
    isa.native.mend(image, as_bytes(hidden), runs, near_ink, rays.astype(np.int32))
