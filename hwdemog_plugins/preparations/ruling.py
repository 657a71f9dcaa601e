"""What a printed line is, solid or dotted, and how it is erased from under the writing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.kernels.lines import PROFILE_STEPS, add_line, mend
from hwdemog_plugins.preparations.marks import Marks

_CORNER = 3  # Pixels, by which two lines may seem to miss each other where they meet.
_SMOOTHING = 61  # Bare columns, over which a rule's course and darkness are averaged.
_PROFILE_COLUMNS = 200  # Enough to learn how a rule fades to each side.
_NEAR_WRITING = 0.15  # Of the pixels beside a bare rule, this darkest share may be writing.
_TOLERANCE = 15  # Of 255. Ink on a rule shows only if it is darker by this much.
_ROOM = 10  # Pixels.
_SCRAP = 0.9  # A mark with this share of its runs on a rule is part of the rule.


class Rule(NamedTuple):
    """A line as it was printed. The arrays have an entry for each column from `first` on."""

    first: int
    centres: FloatArray
    peaks: FloatArray  # 0 between dots.
    width: float
    profile: FloatArray  # Its darkness from above to below, as shares of the peak.

    def meets(self, row: float, column: float) -> bool:
        place = round(column) - self.first
        nearest = min(max(place, 0), len(self.centres) - 1)
        reach = self.width + _CORNER
        return bool(abs(place - nearest) <= reach and abs(self.centres[nearest] - row) <= reach)


def measured(
    image: ByteArray,
    first: int,
    centres: FloatArray,
    peaks: FloatArray,
    width: float,
    bare: IntArray,
) -> Rule:
    """A rule, with the most that it darkens each distance from its centre where it is `bare`."""
    places = bare[peaks[bare] > 0]
    if not len(places):
        return Rule(first, centres, peaks, width, np.zeros(1))
    places = places[:: 1 + len(places) // _PROFILE_COLUMNS]
    reach = int(width) + 2
    rows = np.rint(centres[places]) + np.arange(-reach, reach + 1)[:, None]
    shares = (darkness_at(image, rows, first + places) / peaks[places]).ravel()
    last = 2 * reach * PROFILE_STEPS
    steps = np.rint(PROFILE_STEPS * (rows - centres[places] + reach)).astype(int)
    steps = steps.clip(0, last).ravel()

    ranked = shares[np.lexsort((shares, steps))]
    counts = np.bincount(steps)
    seen = np.flatnonzero(counts)
    ranks = counts.cumsum() - 1 - (_NEAR_WRITING * counts).astype(int)
    profile = np.pad(np.interp(np.arange(last + 1), seen, ranked[ranks[seen]]), 1)
    # The centre is known only so well, so the rule may lie a step to either side.
    profile = np.maximum.reduce([profile[:-2], profile[1:-1], profile[2:]])
    return Rule(first, centres, peaks, width, profile)


def erase_rules(marks: Marks, across: Sequence[Rule], down: Sequence[Rule] = ()) -> None:
    """Erase what these rules account for, and mend the strokes that went under them."""
    if not across and not down:
        return
    image = marks.image
    printed = np.zeros(image.shape, np.uint8)  # The paper, as it was before anyone wrote on it.
    for rules, drawn in ((across, printed), (down, printed.T)):
        for rule in rules:
            add_line(drawn, rule.first, rule.centres, rule.peaks, rule.profile)
    for band in _bands(printed):
        ruled = printed[band] > _TOLERANCE
        unexplained = np.maximum(image[band], printed[band]) - printed[band] > _TOLERANCE
        mend(image[band], ruled & ~unexplained, marks.darkness.floor)
    marks.forget()

    parts = marks.parts
    middles = (marks.runs[:, 1] + marks.runs[:, 2]) // 2
    on_a_rule = np.bincount(parts.labels, printed[marks.runs[:, 0], middles] > _TOLERANCE)
    marks.erase_with_fringe(on_a_rule > _SCRAP * parts.runs, 1)


def _bands(printed: ByteArray) -> list[slice]:
    """The stretches of rows that hold rules, with room to see the strokes that cross them."""
    ruled_rows = printed.max(axis=1) > _TOLERANCE
    near = np.convolve(ruled_rows, np.ones(2 * _ROOM + 1))[_ROOM:-_ROOM] > 0
    return [slice(start, stop) for start, stop in stretches(near)]


def stretches(flags: BoolArray) -> IntArray:
    """The (start, stop) of each run of True."""
    padded = np.concatenate([[False], flags, [False]])
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def darkness_at(image: ByteArray, rows: FloatArray | IntArray, columns: IntArray) -> ByteArray:
    """Of the nearest pixels. Beyond the image it is 0."""
    nearest = np.rint(rows).astype(int)
    height, width = image.shape
    inside = (nearest >= 0) & (nearest < height) & (columns >= 0) & (columns < width)
    return image[nearest.clip(0, height - 1), columns.clip(0, width - 1)] * inside


def smoothed(values: FloatArray, known: IntArray) -> FloatArray:
    """A curve through running means of the known values, carried straight on at both ends."""
    window = min(_SMOOTHING, (len(known) + 1) // 2)
    weights = np.full(window, 1 / window)
    mean_places = np.convolve(known, weights, mode="valid")
    means = np.convolve(values[known], weights, mode="valid")
    places = np.arange(len(values))
    curve = np.interp(places, mean_places, means)
    base = min(window, len(means) - 1)
    if base:
        first_slope = (means[base] - means[0]) / (mean_places[base] - mean_places[0])
        last_slope = (means[-1] - means[-1 - base]) / (mean_places[-1] - mean_places[-1 - base])
        curve += first_slope * np.minimum(places - mean_places[0], 0)
        curve += last_slope * np.maximum(places - mean_places[-1], 0)
    return curve
