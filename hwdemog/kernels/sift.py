"""The scale-invariant feature transform, with the settings of Lowe (2004)."""

from functools import cache
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import LANES, aligned_buffer, aligned_zeros

_STEPS = 3  # Levels to an octave. Three more are needed to find the extremes in all of them.
_FIRST_SIGMA = 1.6
_SIGMAS = [_FIRST_SIGMA * 2 ** (level / _STEPS) for level in range(_STEPS + 3)]
_PIXEL_BLUR = 0.5  # What an image comes with.
_RADIUS = 3  # Sigmas, of a smoothing filter.
_MARGIN = 10  # Pixels of paper: the widest filter's radius.
_TOP = 2 * _MARGIN  # Above and below, a second margin is only read.
_SPILL = 6  # Pixels of the margin that the next octave keeps.
_LEAST_CONTRAST = 0.04 / _STEPS
_MOST_CURVATURE_RATIO = 10

_SIDE = 16  # These four as in sift.pxi.
_HEADINGS = 36
_CELLS = 4
_BINS = 8
_HEADING_SPACING = 0.5  # Sigmas between gradients, as is the next.
_DESCRIPTOR_SPACING = 0.75
_HEADING_WINDOW = 1.5 / _HEADING_SPACING  # The deviation of its Gaussian, in gradients.
_DESCRIPTOR_WINDOW = _SIDE / 2
_SECOND_PEAK = 0.8  # Of the highest. Such a direction gets a keypoint of its own.
_LARGEST_VALUE = 0.2  # So that one strong edge does not decide.

_LEVEL, _ROW, _COLUMN, _SIGMA, _ANGLE = range(5)  # A keypoint's values, as in sift.pxi.
_PLACES = np.arange(_SIDE, dtype=np.float32) - (_SIDE - 1) / 2  # Of the gradients along a window.
_CORNERS = (np.indices((_SIDE + 1, _SIDE + 1), np.float32) - _SIDE / 2).reshape(2, -1)
_CELL_PLACES = _PLACES.reshape(_CELLS, -1).mean(axis=1, keepdims=True)
_CELL_SHARES = np.maximum(1 - np.abs(_PLACES - _CELL_PLACES) * _CELLS / _SIDE, 0)


class Keypoints(NamedTuple):
    places: FloatArray  # (n, 2): row and column.
    sigmas: FloatArray
    descriptors: FloatArray  # (n, 128), each of length 1.


def sift_keypoints(image: FloatArray, octaves: int) -> Keypoints:
    """The keypoints of an image whose values are from 0 to 1, and 0 beyond its edge.

    The image is not doubled first. A keypoint is placed by a parabola along each axis, and
    described by 16 x 16 gradients.
    """
    if image.ndim != 2 or octaves < 1 or not (0 <= image.min() <= image.max() <= 1):
        raise HwdemogError("SIFT takes a 2-D image of values from 0 to 1, and an octave or more.")
    found = []
    blur = _PIXEL_BLUR
    corner = np.zeros(2, np.float32)  # Where this octave's image begins in the first one.
    for scale in (2**octave for octave in range(octaves)):
        levels = _scale_space(image, blur)
        points = _with_directions(levels, _extremes(levels))
        places = corner + scale * (points[:, _ROW : _COLUMN + 1] - (_TOP, _MARGIN))
        found.append((places, scale * points[:, _SIGMA], _histograms(levels, points)))

        height, width = image.shape
        rows = slice(_TOP - _SPILL, _TOP + height + _SPILL, 2)
        columns = slice(_MARGIN - _SPILL, _MARGIN + width + _SPILL, 2)
        image = levels[_STEPS, rows, columns]
        blur = _FIRST_SIGMA
        corner = corner - scale * _SPILL
    places, sigmas, histograms = map(np.concatenate, zip(*found, strict=True))
    return Keypoints(places, sigmas, _unit(np.minimum(_unit(histograms), _LARGEST_VALUE)))


def _scale_space(image: FloatArray, blur: float) -> FloatArray:
    """The image with its margins, smoothed to each of `_SIGMAS`. It has this blur already."""
    height, width = image.shape
    columns = LANES * ceil((width + 2 * _MARGIN) / LANES)
    levels = aligned_buffer(len(_SIGMAS), (height + 2 * _TOP) * columns)
    levels = levels.reshape(len(_SIGMAS), -1, columns)
    levels[:, :_MARGIN] = 0
    levels[:, -_MARGIN:] = 0
    lines = aligned_zeros(1, columns + 2 * LANES)

    previous = levels[1 if blur < _FIRST_SIGMA else 0]  # Level 1 is free until its turn comes.
    previous.fill(0)
    previous[_TOP : _TOP + height, _MARGIN : _MARGIN + width] = image
    for level, sigma in zip(levels, _SIGMAS, strict=True):
        if sigma > blur:
            isa.native.smooth(previous, _gaussian(sqrt(sigma**2 - blur**2)), _MARGIN, lines, level)
        previous = level
        blur = sigma
    return levels


def _extremes(levels: FloatArray) -> FloatArray:
    """A row for each point where the difference of two levels peaks. It has no angle yet."""
    points = np.empty((levels[0].size, _ANGLE + 1), np.float32)  # No two are neighbours.
    count = isa.native.find_extremes(
        levels, _MARGIN, _LEAST_CONTRAST, _MOST_CURVATURE_RATIO, points
    )
    points = points[:count].copy()
    points[:, _SIGMA] = _FIRST_SIGMA * 2 ** (points[:, _LEVEL] / _STEPS)
    points[:, _ANGLE] = 0
    return points


def _with_directions(levels: FloatArray, points: FloatArray) -> FloatArray:
    """Each point once for each direction in which many of the gradients around it lie."""
    counts = np.zeros((len(points), _HEADINGS), np.float32)
    window = _window(_HEADING_WINDOW)
    isa.native.count_headings(levels, points, _HEADING_SPACING, _CORNERS, window, counts)
    smoothed = counts @ _heading_filters()
    before, here, after = smoothed
    is_peak = here > np.maximum(before, after)
    is_peak &= here >= _SECOND_PEAK * here.max(axis=1, keepdims=True)
    numbers, headings = is_peak.nonzero()
    before, here, after = smoothed[:, numbers, headings]
    vertices = headings + (after - before) / (2 * (2 * here - before - after))
    directed = points.take(numbers, axis=0)
    directed[:, _ANGLE] = 2 * np.pi / _HEADINGS * vertices
    return directed


def _histograms(levels: FloatArray, points: FloatArray) -> FloatArray:
    histograms = np.empty((len(points), _CELLS * _CELLS * _BINS), np.float32)
    window = _window(_DESCRIPTOR_WINDOW)
    isa.native.describe_keypoints(
        levels, points, _DESCRIPTOR_SPACING, _CORNERS, window, _CELL_SHARES, histograms
    )
    return histograms


def _unit(rows: FloatArray) -> FloatArray:
    return rows / np.sqrt(np.vecdot(rows, rows))[:, None]


@cache
def _gaussian(sigma: float) -> FloatArray:
    """From the centre outward. Each tap weighs two pixels, so the central one is halved."""
    taps = np.exp(-0.5 * (np.arange(ceil(_RADIUS * sigma) + 1) / sigma) ** 2)
    taps[0] /= 2
    return (taps / (2 * taps.sum())).astype(np.float32)


@cache
def _window(deviation: float) -> FloatArray:
    bell = np.exp(-0.5 * (_PLACES / deviation) ** 2)
    return np.outer(bell, bell).ravel()


@cache
def _heading_filters() -> FloatArray:
    """Matrices that give a smoothed histogram: one bin before, at, and one bin after each."""
    bins = np.eye(_HEADINGS, dtype=np.float32)
    smoothing = sum(tap * np.roll(bins, i - 2, axis=1) for i, tap in enumerate((1, 4, 6, 4, 1)))
    return np.array([np.roll(smoothing, shift, axis=1) for shift in (1, 0, -1)])
