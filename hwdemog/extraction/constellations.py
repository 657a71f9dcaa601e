"""A page as a constellation: the place, size and shape of its largest components.

It is an int16 array with a row for each component, largest first, and rows of zeros to fill it.
"""

from cmath import phase

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.kernels import Bitmap
from hwdemog.kernels.signature import SHAPE_MOMENTS, component_moments, nearest_neighbours

ComplexArray = NDArray[np.complex128]  # Places, as column + i row.

COMPONENTS = 64  # Most of a paragraph's words. A poor copy still keeps two in three of them intact.
COLUMNS = 4 + SHAPE_MOMENTS
_PLACE, _RADIUS, _SHAPE, _NEIGHBOUR = slice(0, 2), 2, slice(3, -1), -1

_SIDE = 30_000  # The ink's longer side, in the unit of places and radii. It fits in 16 bits.
_SPREAD = 64  # The standard deviation of each shape moment, once it has been scaled.
# The same before scaling, as measured on English and Hebrew pages.
_USUAL_SPREADS = np.array([0.5, 0.35, 0.35, 0.35, 0.9, 0.9, 0.55, 0.55, 1.6, 1.6, 0.8], np.float32)
_SHAPE_SCALES = _SPREAD / _USUAL_SPREADS
_HARMONICS = np.array([2, 1, 3, 2, 4])  # How fast each pair of moments turns as the page does.

# A key's cells are about ten times what a rescan moves its values by, so most keys survive one.
_OWN_MOMENTS = range(8)  # The last three add little, or change most when the page is turned.
_NEIGHBOUR_MOMENTS = (0, 2, 4)
_DISTANCE_CELL = 0.15  # In natural logarithms, as is the next.
_SIZE_CELL = 0.2
_DIRECTION_CELL = 0.6  # Radians.
_MIXER = 1_000_003  # A prime that folds the cells into one number.

_FEWEST_MATCHES = 6  # Twice the three that an affine map can always be fitted to.
_FEWEST_BENT_MATCHES = 12  # The same for a bent map, for a page that was unwarped in one copy only.
_BENDING_ROUNDS = 3  # Each brings in matches from farther out.
_TRUST_IN_BENT = 0.75  # Such a map fits by chance more easily.
_ANCHORS = 16  # The likeliest matches, from which the first map is estimated.
_ROUGH_FIT = 0.5  # In radii. It allows for a sheet feeder that stretches the page.
_CLOSE_FIT = 0.08  # In radii. A rescan moves a centroid by about 0.01.
_LIKE_SHAPE = 0.2 * _SPREAD  # The root mean square difference between the moments.
_HEAVIEST = 4  # No component outweighs the one of this rank: there may be a border on each side.
_DOUBT = 8  # Unmatched components added to each page, since a few words can agree by chance.


def constellation(bitmap: Bitmap) -> IntArray:
    """The constellation of a page's ink, of shape (COMPONENTS, COLUMNS)."""
    moments = component_moments(bitmap, COMPONENTS)
    side = max(bitmap.frame["height"], bitmap.frame["width"], 1)
    scales = np.empty(COLUMNS - 1, np.float32)
    scales[: _SHAPE.start] = _SIDE / side
    scales[_SHAPE.start :] = _SHAPE_SCALES

    components = np.zeros((COMPONENTS, COLUMNS), np.int16)
    components[: len(moments), :_NEIGHBOUR] = np.minimum(moments * scales, _SIDE)
    components[: len(moments), _NEIGHBOUR] = nearest_neighbours(moments[:, _PLACE])
    return components


def is_present(components: IntArray) -> BoolArray:
    """Which rows hold a component."""
    return components[..., _RADIUS] > 0


def neighbour_keys(constellations: IntArray) -> IntArray:
    """For each component of each page, a 32-bit hash of it, its neighbour and how they lie.

    A key is the same at any scale and after a half turn, and mostly after a turn of a few degrees.
    """
    own = constellations.reshape(-1, COLUMNS)
    first_rows = COMPONENTS * np.arange(len(constellations))[:, None]
    neighbour = own.take(np.ravel(first_rows + constellations[..., _NEIGHBOUR]), axis=0)
    own, neighbour = own.T, neighbour.T

    down, across = np.subtract(neighbour[_PLACE], own[_PLACE], dtype=np.float32, order="C")
    facing = np.where(across < 0, np.float32(-1), np.float32(1))
    own_radius = own[_RADIUS] + np.float32(1)
    neighbour_radius = neighbour[_RADIUS] + np.float32(1)
    distance = np.sqrt(down * down + across * across) + 1

    def moment(component: IntArray, number: int) -> FloatArray:
        value = component[_SHAPE][number] / np.float32(_SPREAD)
        is_odd = _HARMONICS[number // 2] % 2
        return value * facing if is_odd else value

    values = [
        np.log(distance / (own_radius + neighbour_radius)) / _DISTANCE_CELL,
        np.log(own_radius / neighbour_radius) / _SIZE_CELL,
        np.arctan2(down * facing, across * facing) / _DIRECTION_CELL,
        *(moment(own, number) for number in _OWN_MOMENTS),
        *(moment(neighbour, number) for number in _NEIGHBOUR_MOMENTS),
    ]
    keys = np.zeros(len(facing), np.int32)
    for value in values:
        keys = keys * _MIXER + np.rint(value).astype(np.int32)
    return keys.reshape(-1, COMPONENTS)


def agreement(first: IntArray, second: IntArray) -> float:
    """From 0 to 1, how much of two constellations one smooth map lays on each other.

    The second may be turned by a few degrees, or be upside-down.
    """
    first = first[is_present(first)]
    second = second[is_present(second)]
    if min(len(first), len(second)) < _FEWEST_MATCHES:
        return 0.0
    return max(_agreement_near(angle, first, second) for angle in (0, np.pi))


def _agreement_near(angle: float, first: IntArray, second: IntArray) -> float:
    """The agreement, if the second is the first turned by about this angle."""
    sources = _places(first)
    targets = _places(second)
    differences = _shape_differences(_turned_shapes(first, angle), second[:, _SHAPE])
    likest = differences.argmin(axis=1)
    anchors = differences.min(axis=1).argsort(kind="stable")[:_ANCHORS]

    turn, shift = _similarity(sources[anchors], targets[likest[anchors]])

    def near(moved: ComplexArray) -> BoolArray:
        return np.abs(moved - targets[likest]) < _ROUGH_FIT * second[likest, _RADIUS]

    def share_matched(moved: ComplexArray) -> float:
        is_close = np.abs(moved[:, None] - targets) < _CLOSE_FIT * second[:, _RADIUS]
        ours, theirs = np.nonzero(is_close & (differences < _LIKE_SHAPE))
        return min(_share(first, ours), _share(second, theirs))

    is_near = near(turn * sources + shift)
    if is_near.sum() < _FEWEST_MATCHES:
        return 0.0
    differences = _shape_differences(_turned_shapes(first, phase(turn)), second[:, _SHAPE])
    moved = _fitted(sources, is_near, targets[likest], bent=False)
    flat = share_matched(moved)
    if near(moved).sum() < _FEWEST_BENT_MATCHES:
        return flat
    for _ in range(_BENDING_ROUNDS):
        moved = _fitted(sources, near(moved), targets[likest], bent=True)
    return max(flat, _TRUST_IN_BENT * share_matched(moved))


def _turned_shapes(components: IntArray, angle: float) -> FloatArray:
    """The shape moments that the components would have if turned clockwise, in radians."""
    moments = np.divide(components[:, _SHAPE], _SHAPE_SCALES, dtype=float)
    pairs = moments[:, :-1].view(complex)
    pairs *= np.exp(1j * angle * _HARMONICS)
    return moments * _SHAPE_SCALES


def _places(components: IntArray) -> ComplexArray:
    rows, columns = components[:, _PLACE].T
    return columns + 1j * rows


def _shape_differences(first: FloatArray, second: IntArray) -> FloatArray:
    """The root mean square difference in the moments, for each pair of shapes."""
    other = second.astype(float)
    squares = (first**2).sum(axis=1)[:, None] + (other**2).sum(axis=1) - 2 * first @ other.T
    return np.sqrt(np.abs(squares) / SHAPE_MOMENTS)


def _similarity(sources: ComplexArray, targets: ComplexArray) -> tuple[complex, complex]:
    """The factor and the shift that put most sources on their targets, after Theil and Sen."""
    source_steps = sources[:, None] - sources
    target_steps = targets[:, None] - targets
    is_step = source_steps != 0
    if not is_step.any():
        return 1, 0
    turn = _median(target_steps[is_step] / source_steps[is_step])
    return turn, _median(targets - turn * sources)


def _fitted(
    points: ComplexArray, anchors: BoolArray, targets: ComplexArray, bent: bool
) -> ComplexArray:
    """Map the points to put the anchors on their targets, by least squares.

    The map is affine. If `bent`, it has the squares too, which is close to a perspective.
    """
    x, y = points.real / _SIDE, points.imag / _SIDE
    squares = [x * x, x * y, y * y] if bent else []
    terms = np.column_stack([x, y, np.ones(len(points)), *squares])
    return terms @ np.linalg.lstsq(terms[anchors], targets[anchors])[0]


def _median(values: ComplexArray) -> complex:
    middle = len(values) // 2
    return complex(np.sort(values.real)[middle], np.sort(values.imag)[middle])


def _share(components: IntArray, matched: IntArray) -> float:
    """By radius, so that specks and small print count for little."""
    radii = components[:, _RADIUS]
    weights = np.minimum(radii, np.sort(radii)[-1 - _HEAVIEST])
    doubt = _DOUBT * weights.mean()
    return float(weights[np.unique(matched)].sum() / (weights.sum() + doubt))
