"""Find the direction of the lines of writing, from projections of the ink.

Seen along its lines, ink falls into bands with gaps between them. Seen any other way, it blurs.
Angles are in degrees, and are positive where a line falls to the right.
"""

from math import cos, radians, sin, sqrt
from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.pages.geometry import move_points
from hwdemog_plugins.preparations.quantiles import quantile

OWN_SLOPE = 4  # 95% of hands slope by less than this on a sheet that lies straight.

_POINTS = 3000  # Of ink. A rough search uses half of them.
_SHORTEST_LINE = 8  # In letters. The shape of a word or two says little about their line.
_SMALLEST_LETTER = 6  # Pixels, as are the next two.
_SPECK = 3
_WORD_AREA = 2000
_PEAK_REACH = 10  # Degrees.
_LIKELY = 1.5  # The contrast along the lines, over that at `_PEAK_REACH` to either side.
_CERTAIN = 3.0
_MOST_TILT = 35  # Of a page that is also on its side.
_ALL_ROUND = np.arange(-45.0, 135.0)
_NEARLY_LEVEL = np.linspace(-2 * OWN_SLOPE, 2 * OWN_SLOPE, 41)
_WIDEST_VIEW = 2.4  # Radii. A fan spreads the near side.
_MOST_BINS = 300  # In a rough search. With finer bins, a peak could fall between two angles.
_TILE = 7  # Letters. Each tile of the page has one vote on whether it is on its side.
_FEWEST_VOTES = 5
_CLEAR_VOTE = 1.7  # The ratio of contrasts at which a tile votes.
_MOST_IN_FAVOUR = 0.5  # Of the ink, as is the next.
_FEW_AGAINST = 0.2
_FULL_TILE = 0.75  # A quantile of the tiles' ink. Beyond it, a tile weighs no more.
_FANS = np.radians(np.arange(-24, 25, 2))  # Between the first line and the last.
_FIRST_FANS = np.radians([-9, 0, 9])  # Enough to dismiss most pages.
_LEAST_FAN = np.radians(7)  # Hands fan their lines out too, but by less.
_FAN_GAIN = 1.25  # In contrast, over parallel lines.


class Ink(NamedTuple):
    """An even sample of the ink."""

    offsets: FloatArray  # (2, points): their rows and their columns, from the centre.
    centre: FloatArray
    radius: float  # How far they reach from it.
    letter: float  # The rough size of a letter, whichever way it is turned.

    @classmethod
    def at(cls, points: FloatArray, letter: float) -> Ink:
        places = np.ascontiguousarray(points.T, np.float32)
        centre = places.sum(axis=1) / len(points)
        offsets = places - centre[:, None]
        squares = offsets * offsets
        return cls(offsets, centre, sqrt((squares[0] + squares[1]).max()), letter)

    def moved(self, transform: FloatArray) -> Ink:
        return Ink.at(move_points(transform, self.offsets.T + self.centre), self.letter)

    def thinned(self) -> Ink:
        return self._replace(offsets=self.offsets[:, ::2].copy())

    def extent(self, angle: float) -> float:
        """Along lines at this angle."""
        rows, columns = self.offsets
        along = sin(radians(angle)) * rows + cos(radians(angle)) * columns
        return float(along.max() - along.min())


def sample_ink(runs: IntArray, marks: kernels.Components) -> Ink:
    """There must be a run."""
    return Ink.at(kernels.points_along(runs, _POINTS), _letter_size(marks))


def rotation(angle: float) -> FloatArray:
    """The transform that makes lines at this angle level."""
    cosine, sine = cos(radians(angle)), sin(radians(angle))
    return np.array([[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]])


def rough_tilt(ink: Ink) -> float:
    """The angle of the lines, to a degree. It is 0 if in doubt, and over 45 only if certain."""
    contrast = _contrast_all_round(ink)

    def prominence(peak: int) -> float:
        """Lines give a narrow peak. The slant of letters, or a paragraph's shape, a wide one."""
        beside = contrast.take([peak - _PEAK_REACH, peak + _PEAK_REACH], mode="wrap")
        return float(contrast[peak] / max(*beside, 1))

    best = int(contrast.argmax())
    angle = float(_ALL_ROUND[best])
    is_certain = abs(angle - 90) <= _MOST_TILT and prominence(best) > _CERTAIN
    if is_certain and _is_long(ink, angle) and _has_lines(ink, angle):
        return angle
    best = int(contrast[_ALL_ROUND < 45].argmax())
    angle = float(_ALL_ROUND[best])
    return angle if angle and prominence(best) > _LIKELY and _is_long(ink, angle) else 0.0


def line_contrast(ink: Ink) -> float:
    """How distinct the lines are, seen along their best direction."""
    return float(_contrast_all_round(ink).max())


def fine_tilt(ink: Ink) -> float:
    """The angle of lines that are nearly level.

    Each line has a slope of its own, so the best angle can jump from one to another. The centre of
    the whole peak stays put.
    """
    if not _is_long(ink, 0):
        return 0.0
    contrast = _contrast(ink, _NEARLY_LEVEL, ink.letter / 4, bins_per_band=4)
    peak = np.maximum(contrast - (contrast.max() + contrast.min()) / 2, 0)
    return float(_NEARLY_LEVEL @ peak / peak.sum()) if peak.any() else 0.0


def parallel_lines(ink: Ink) -> FloatArray | None:
    """The transform that stops level lines from converging, as they do in a photo from one side.

    It leaves the middle of the writing as it is. There is none unless they plainly converge.
    """
    ink = ink.thinned()
    height, width = (ink.offsets.max(axis=1) - ink.offsets.min(axis=1)).tolist()
    if min(height, width) < _SHORTEST_LINE * ink.letter or width > 3 * height:
        return None
    span = max(height, width / 2)
    fans, contrast = _contrast_of_fans(ink, _FIRST_FANS, span)
    if fans[contrast.argmax()] == 0:
        return None
    fans, contrast = _contrast_of_fans(ink, _FANS, span)
    best = contrast.argmax()
    is_plain = contrast[best] > _FAN_GAIN * contrast[np.abs(fans) < _LEAST_FAN / 2].max()
    if abs(fans[best]) < _LEAST_FAN or not is_plain:
        return None
    to_centre = np.eye(3)
    to_centre[:2, 2] = -ink.centre
    return np.array([[1, 0, 0], [0, 1, 0], [0, fans[best] / span, 1]]) @ to_centre


def _letter_size(marks: kernels.Components) -> float:
    """The median of the marks' shorter sides. Specks count for little, and a grid as one word."""
    sides = np.minimum(marks.height, marks.width)
    weights = np.sqrt(np.minimum(marks.area, _WORD_AREA)) * (sides > _SPECK)
    return float(max(quantile(np.bincount(sides, weights), 0.5), _SMALLEST_LETTER))


def _contrast_all_round(ink: Ink) -> FloatArray:
    bin_width = max(ink.letter / 3, 2 * ink.radius / _MOST_BINS)
    return _contrast(ink.thinned(), _ALL_ROUND, bin_width, bins_per_band=2)


def _contrast_of_fans(ink: Ink, fans: FloatArray, span: float) -> tuple[FloatArray, FloatArray]:
    """Each fan at each small tilt, and its contrast. A fan opens over `span` rows."""
    tilts = np.arange(-OWN_SLOPE, OWN_SLOPE + 1.0)
    angles = np.tile(tilts, len(fans))
    tried = fans.repeat(len(tilts))
    return tried, _contrast(ink, angles, ink.letter / 2, bins_per_band=2, recessions=tried / span)


def _contrast(
    ink: Ink,
    angles: FloatArray,
    bin_width: float,
    bins_per_band: int,
    recessions: FloatArray | float = 0.0,
) -> FloatArray:
    """Seen along each angle, how much the ink in a band differs from that in the next."""
    turns = np.radians(angles)
    views = np.empty((len(angles), 3), np.float32)
    views[:, 0] = np.cos(turns) / bin_width
    views[:, 1] = np.sin(turns) / -bin_width
    views[:, 2] = recessions
    bins = int(_WIDEST_VIEW * ink.radius / bin_width) + 4 * bins_per_band
    return kernels.band_contrast(kernels.project(ink.offsets.T, views, bins), bins_per_band)


def _is_long(ink: Ink, angle: float) -> bool:
    return ink.extent(angle) > _SHORTEST_LINE * ink.letter


def _has_lines(ink: Ink, angle: float) -> bool:
    """Whether lines run at this angle all over the page, and not across it.

    A margin, a binding or a column of figures makes one strong band, but wins few tiles. On squared
    paper, no tile can decide.
    """
    # Joined letters pass for larger ones, and would leave too few tiles to vote.
    bin_width = min(ink.letter / 2, ink.radius / (4 * _TILE))
    # Small letters would leave each tile too few points.
    bins = max(2 * _TILE, int(ink.radius / bin_width / 3))
    places = ink.moved(rotation(angle)).offsets.T / bin_width
    places = (places - places.min(axis=0)).astype(int)
    _, tiles = np.unique(places // bins @ (1 << 20, 1), return_inverse=True)
    size = (tiles.max() + 1) * bins

    def contrast(axis: int) -> FloatArray:
        profiles = np.bincount(tiles * bins + places[:, axis] % bins, minlength=size)
        return kernels.band_contrast(
            np.pad(profiles.reshape(-1, bins), ((0, 0), (1, 1)), "edge"), 2
        )

    along, across = contrast(0), contrast(1)
    amounts = np.bincount(tiles)
    weights = np.minimum(amounts, np.quantile(amounts, _FULL_TILE))
    in_favour = along > _CLEAR_VOTE * across
    against = across > along
    return bool(
        np.count_nonzero(in_favour) >= _FEWEST_VOTES
        and np.average(in_favour, weights=weights) > _MOST_IN_FAVOUR
        and np.average(against, weights=weights) < _FEW_AGAINST
    )
