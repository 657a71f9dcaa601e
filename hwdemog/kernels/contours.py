"""Contours of the ink, their polygons, and counts along them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np

from hwdemog.arrays import IntArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.bitmap import Bitmap


@dataclass(frozen=True, eq=False)
class Curves(Sequence[IntArray]):
    """Closed curves: a sequence of (n, 2) arrays of (row, column), stored end to end."""

    points: IntArray
    bounds: IntArray  # Curve i is points[bounds[i] : bounds[i + 1]].

    def __post_init__(self) -> None:
        if self.bounds[0] or self.bounds[-1] != len(self.points) or (self.sizes < 1).any():
            raise HwdemogError("The bounds of curves must rise from 0 to the number of points.")
        if self.points.shape[1:] != (2,):
            raise HwdemogError("The points of curves must be (row, column) pairs.")
        self.points.flags.writeable = self.bounds.flags.writeable = False

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @overload
    def __getitem__(self, index: int) -> IntArray: ...
    @overload
    def __getitem__(self, index: slice) -> list[IntArray]: ...
    def __getitem__(self, index: int | slice) -> IntArray | list[IntArray]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        return self.points[self.bounds[chosen] : self.bounds[chosen + 1]]

    @property
    def sizes(self) -> IntArray:
        """The number of points on each curve."""
        return self.bounds[1:] - self.bounds[:-1]

    def successors(self) -> IntArray:
        """For each point, the index of the next one round its curve."""
        after = np.arange(1, len(self.points) + 1)
        after[self.bounds[1:] - 1] = self.bounds[:-1]
        return after


def trace_contours(bitmap: Bitmap) -> Curves:
    """Outer contours (anticlockwise on screen) and holes (clockwise) of 8-connected ink.

    The points are ink pixels, in the sequence of Suzuki and Abe (1985).
    """
    ends = 2 * (bitmap.runs_across + bitmap.runs_down)
    points = np.empty((ends, 2), np.int32)  # Every point passes the end of a run.
    bounds = np.empty(bitmap.runs_across + 1, np.int64)
    west_done, east_done = np.zeros((2, *bitmap.bits.shape), np.uint8)
    count = isa.native.trace_contours(
        bitmap.bits, bitmap.frame, bitmap.top, bitmap.left, west_done, east_done, points, bounds
    )
    return Curves(points[: bounds[count]], bounds[: count + 1])


def polygonize(contours: Curves, tolerance: float = 2.0) -> Curves:
    """The vertices of Wall and Danielsson's (1984) polygon for each contour.

    A segment grows while twice the area between it and the contour is at most `tolerance` times
    its length, and while it gets no shorter.
    """
    if not tolerance >= 0:
        raise HwdemogError(f"The polygon tolerance must be 0 or more, not {tolerance}.")
    vertices, bounds = np.empty_like(contours.points), np.zeros_like(contours.bounds)
    isa.native.polygonize(contours.points, contours.bounds, tolerance, vertices, bounds)
    return Curves(vertices[: bounds[-1]], bounds)


def leg_counts(curves: Curves, table: IntArray, *, length: int, legs: int) -> IntArray:
    """Joint counts of the kinds of `legs` successive legs, starting from every point.

    A leg joins a point to the one `length` further round; shorter curves are left out. `table`
    gives the kind of each (row, column) step, or -1 to leave it out. It is a square with step
    (0, 0) in the middle, and its rim serves for longer steps. The result has one axis for each leg.
    """
    if table.ndim != 2 or table.shape[0] != table.shape[1] or len(table) % 2 == 0:
        raise HwdemogError("The table of legs must be a square with a middle.")
    bins = int(table.max()) + 2
    if length < 1 or legs < 1 or table.min() < -1 or bins > 32_000 or bins**legs >= 2**31:
        raise HwdemogError("Legs need a length and number from 1, and not too many kinds from -1.")
    kinds = np.asarray(table, np.int16).ravel()
    lines = np.empty((2, len(curves.points) + legs * length), np.int32)
    counts = np.zeros((bins,) * legs, np.int64)
    reach = len(table) // 2
    isa.native.leg_counts(
        curves.points, curves.bounds, length, legs, kinds, reach, bins, lines, counts.reshape(-1)
    )
    return counts[(slice(1, None),) * legs]
