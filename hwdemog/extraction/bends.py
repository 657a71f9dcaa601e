"""How a page's contours bend: joint counts of the directions of three successive legs.

The slant is taken out first, so that a backward slant does not look like a mirror image. Turning
or mirroring the page only reorders the counts, so one pass serves for all eight ways it can lie.
"""

from functools import cache

import numpy as np

from hwdemog import imaging, kernels
from hwdemog.arrays import ByteArray, IntArray
from hwdemog.kernels import Curves
from hwdemog.pages import Page

_DIRECTIONS = 8
_LEGS = 3
BINS = _DIRECTIONS**_LEGS

_LEG_LENGTH = 6  # At half size. Three legs go round much of a small letter at 300 dpi.
_FEWEST_BENDS = 1000  # A few words. With less, the counts tell of the letters and not the script.
_SLANT_STEPS = 20  # To a shear of 1, so that a few tables serve every page.
_STEEPEST = 1.5  # No hand leans further than this shear, of 56 degrees.
_ROOT_SCALE = 600  # Fits a share of 18% in a byte. Only ruled lines fill a bin further.

_DOWN, _ACROSS = np.mgrid[-_LEG_LENGTH : _LEG_LENGTH + 1, -_LEG_LENGTH : _LEG_LENGTH + 1]
_EVERY_STEP = np.arange(_DOWN.size).reshape(_DOWN.shape)
_PRODUCTS = np.reshape([_DOWN * _DOWN, _DOWN * _ACROSS, _ACROSS * _ACROSS], (3, -1))


def bend_shares(page: Page) -> ByteArray:
    """The root of each bin's share: BINS for the page as it lies, and BINS for its transpose.

    All are 0 if the page has too little writing.
    """
    half_size = kernels.pool_ink(page.ink, 2, imaging.bitmap(page).box)
    contours = kernels.trace_contours(kernels.pack(half_size.pixels))
    steps = kernels.leg_counts(contours, _EVERY_STEP, length=_LEG_LENGTH, legs=1)
    total = int(steps.sum())
    down, both, across = (_PRODUCTS @ steps).tolist()
    if total < _FEWEST_BENDS or not down or not across:
        return np.zeros(2 * BINS, np.uint8)

    as_it_lies = _count(contours, _directions(_rounded(both / down)))
    # A mirror image, which a transpose is, has its contours running the other way round.
    transposed = _count(contours, _directions(_rounded(both / across))[::-1, ::-1].T.copy()).T
    roots = np.sqrt(np.concatenate([as_it_lies.ravel(), transposed.ravel()]) / total)
    return np.minimum(_ROOT_SCALE * roots, 255).astype(np.uint8)


def ways_to_lie() -> IntArray:
    """Eight rows of indices into `bend_shares`, each giving those of the page laid another way.

    They are: as it lies, half turned, mirrored, flipped top to bottom, and those of its transpose.
    """
    bins = np.arange(BINS).reshape((_DIRECTIONS,) * _LEGS)
    directions = np.arange(_DIRECTIONS)
    opposite = (directions + _DIRECTIONS // 2) % _DIRECTIONS
    half_turned = bins[np.ix_(*[opposite] * _LEGS)].ravel()
    mirrored = bins[np.ix_(*[-directions] * _LEGS)].T.ravel()
    level = np.array([bins.ravel(), half_turned, mirrored, mirrored[half_turned]])
    level_and_transposed = np.vstack([level, level + BINS])
    transposes = [4, 5, 7, 6, 0, 1, 3, 2]  # To mirror a page is to flip its transpose.
    return np.hstack([level_and_transposed, level_and_transposed[transposes]])


def _rounded(slant: float) -> float:
    return round(min(max(slant, -_STEEPEST), _STEEPEST) * _SLANT_STEPS) / _SLANT_STEPS


@cache
def _directions(slant: float) -> IntArray:
    """The Freeman direction of each step, once this shear is undone; -1 for no step."""
    angles = np.arctan2(-_DOWN, _ACROSS - slant * _DOWN)
    table = np.rint(angles * _DIRECTIONS / (2 * np.pi)).astype(int) % _DIRECTIONS
    table[_LEG_LENGTH, _LEG_LENGTH] = -1
    return table


def _count(contours: Curves, directions: IntArray) -> IntArray:
    return kernels.leg_counts(contours, directions, length=_LEG_LENGTH, legs=_LEGS)
