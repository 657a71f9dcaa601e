"""An image, and the part of it that counts as the page."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray


class Region(NamedTuple):
    """A box, in pixels from the top left of the image as a viewer shows it."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        """The first column past the box."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row past the box."""
        return self.y + self.height

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and the columns."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    def overlaps(self, other: Region) -> bool:
        """Whether the boxes share a pixel."""
        share_columns = self.x < other.right and other.x < self.right
        share_rows = self.y < other.bottom and other.y < self.bottom
        return share_columns and share_rows


@dataclass(frozen=True, eq=False)
class Scan:
    """The `whole` image as a viewer shows it, and how to cut and turn it."""

    whole: ByteArray
    region: Region | None = None  # Lies within the image.
    turn: int = 0  # Degrees clockwise, after cutting: 0, 90, 180 or 270.

    @property
    def box(self) -> Region:
        height, width = self.whole.shape
        return self.region or Region(0, 0, width, height)

    @cached_property
    def grey(self) -> ByteArray:
        """What a preparation is given."""
        return np.ascontiguousarray(np.rot90(self.whole[self.box.window], -self.turn // 90))

    @property
    def transform(self) -> FloatArray:
        """The matrix that takes (row, column, 1) in `grey` to the same in `whole`."""
        left, top, width, height = self.box
        bottom = top + height - 1
        right = left + width - 1
        rows_and_columns = {
            0: [[1, 0, top], [0, 1, left]],
            90: [[0, -1, bottom], [1, 0, left]],
            180: [[-1, 0, bottom], [0, -1, right]],
            270: [[0, 1, top], [-1, 0, right]],
        }
        return np.array([*rows_and_columns[self.turn], [0, 0, 1]], float)

    def turned(self, degrees: int) -> Scan:
        """The same, turned further clockwise."""
        return replace(self, turn=(self.turn + degrees) % 360)

    def put_back(self, mask: BoolArray) -> BoolArray:
        """A mask over `grey`, as a mask over `whole`."""
        placed = np.zeros(self.whole.shape, bool)
        placed[self.box.window] = np.rot90(mask, self.turn // 90)
        return placed
