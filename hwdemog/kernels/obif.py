"""Oriented Basic Image Features (Griffin et al. 2009), as used by Gattal et al. (2018)."""

from functools import lru_cache
from math import ceil, log2
from typing import Literal, NamedTuple, TypedDict, get_args

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.errors import HwdemogError, unknown
from hwdemog.kernels import isa
from hwdemog.kernels.grey import Cover
from hwdemog.kernels.layout import LANES, aligned_buffer, as_bytes, as_image

Orientation = Literal["griffin", "matlab"]
OBIF_LABELS = 23

_BLOCK = 32  # These two as in obif.pxi.
_PAIRS = 4
_BAND = 32  # Kept rows. They are smoothed together, and then labelled block by block.
_NO_ROWS_BETWEEN = np.empty((0, 3, 2 * _PAIRS))
_LARGEST_SUM = 65_000  # It fits in 16 bits, with room for rounding.
_LONG_AGO = -(2**40)
_RADIUS = 5  # Sigmas. At 4 the truncated kernel no longer labels blank paper as flat.
_SMOOTHING_RADIUS = 4.5  # Sigmas. What this leaves out is under 1e-5.
_FAINT = 0.03  # A response. Errors in fainter ones all count alike.
_LEFT_TO_DO = 0.88  # The sigma of a split filter's second part, in steps. It errs least near here.


class _Units(TypedDict):
    """What 1 stands for in whole-numbered taps. The far ones are faint, and need a finer unit."""

    near_taps: int
    near: float
    far: float


class _Filters(NamedTuple):
    """Taps run from the centre outward. Each weighs two pixels, so a central one is halved."""

    down: IntArray  # (taps,), which smooth. In 16 bits they are twice as fast.
    units: _Units
    across: FloatArray  # (taps,), which smooth
    taps: FloatArray  # (taps, order), which differentiate. They lie one step apart.
    between: FloatArray  # (half a step, order, 2 * _PAIRS), for the rows between two kept rows.
    blank: FloatArray  # (1, 3 * _BLOCK): a block of blank paper, differentiated across.


def obif_labels(
    ink: BoolArray | Cover, sigma: float, epsilon: float, orientation: Orientation = "griffin"
) -> ByteArray:
    """Label each pixel by its local symmetry at scale `sigma`.

    0 is flat, 1-8 slope, 9 dark blob, 10 light blob, 11-14 dark line, 15-18 light line and
    19-22 saddle. The result has the shape of `ink`, and `sigma` is in its pixels.
    """
    # Below these bounds blank paper is not flat.
    if not 1 <= sigma <= 128:
        raise HwdemogError(f"oBIF scales must be from 1 to 128, not sigma={sigma:g}.")
    if not epsilon >= 3e-5:
        raise HwdemogError(f"oBIF epsilon must be at least 3e-5, not {epsilon:g}.")
    if orientation not in get_args(Orientation):
        raise unknown("orientation", orientation, get_args(Orientation))
    cover = ink if isinstance(ink, Cover) else Cover(as_bytes(ink), solid=1)
    if cover.solid not in (1, 4):
        raise HwdemogError("oBIF labels need ink at its full size or at half of it.")
    pixels = as_image(cover.pixels)
    width = pixels.shape[1]
    if width < LANES:
        pixels = np.pad(pixels, ((0, 0), (0, LANES - width)), mode="edge")

    def label(rows: ByteArray, split: bool) -> tuple[ByteArray, ByteArray]:
        return _label(Cover(rows, cover.solid), sigma, split, epsilon, orientation)

    # Split filters are true to about 2e-5. That is not enough where the far tails decide: under a
    # small epsilon, or deep inside a solid area such as a scanner's bed.
    split = sigma >= 2 and epsilon >= 1e-3
    labels, deep = label(pixels, split)
    reach = ceil(_RADIUS * sigma)
    for start, stop in _bands(np.flatnonzero(deep), 2 * reach) if split else []:
        top = max(start - reach, 0)
        exact, _ = label(pixels[top : stop + reach], split=False)
        labels[start:stop] = exact[start - top : stop - top]
    return labels[:, :width]


def obif_pair_counts(first: ByteArray, second: ByteArray) -> IntArray:
    """How often each pair of labels shares a pixel of two oBIF maps: (23, 23)."""
    if first.shape != second.shape:
        raise HwdemogError(f"The maps differ in shape: {first.shape} and {second.shape}.")
    counts = np.zeros((32 * 32, 4), np.int64)
    isa.native.pair_counts(as_image(first).reshape(1, -1), as_image(second).reshape(1, -1), counts)
    return counts.sum(axis=1).reshape(32, 32)[:OBIF_LABELS, :OBIF_LABELS]


def _bands(rows: IntArray, widest_gap: int) -> list[tuple[int, int]]:
    """The (start, stop) of each group of rows that lie close together."""
    if not len(rows):
        return []
    groups = np.split(rows, np.flatnonzero(np.diff(rows) > widest_gap) + 1)
    return [(group[0], group[-1] + 1) for group in groups]


def _label(
    cover: Cover, sigma: float, split: bool, epsilon: float, orientation: Orientation
) -> tuple[ByteArray, ByteArray]:
    """The labels, and for each row whether it reaches deep inside solid ink."""
    filters = (_split_filters if split else _whole_filters)(sigma, cover.solid)
    ink = cover.pixels if cover.solid == 1 else (cover.pixels > 0).view(np.uint8)
    height, width = ink.shape
    reach = ceil(_RADIUS * sigma)
    step = max(2 * len(filters.between), 1)
    blocks = ceil(width / _BLOCK)
    slots = 2 * _PAIRS if step > 1 else 2 * len(filters.taps) - 1

    margin = LANES * ceil((reach + 1) / LANES)
    lines = aligned_buffer(_BAND + 1, LANES * ceil(width / LANES + 1) + 4 * margin)
    inked = np.empty((_BAND, blocks), np.uint8)
    rings = aligned_buffer(blocks, 2 * slots * 3 * _BLOCK)
    rings.reshape(-1, 3 * _BLOCK)[:] = filters.blank
    work = aligned_buffer(1, (12 + 6 * _PAIRS) * _BLOCK)
    last_ink, last_filled = np.full((2, blocks), _LONG_AGO, np.int64)

    labels = np.zeros((step * ceil(height / step), width), np.uint8)
    deep = np.zeros(len(labels), np.uint8)
    matlab = orientation == "matlab"
    isa.native.obif_labels(
        ink, cover.pixels, *filters, reach, epsilon, matlab,
        lines, inked, rings, work, last_ink, last_filled, labels, deep,
    )  # fmt: skip
    return labels[:height], deep[:height]


def _derivatives(t: FloatArray | IntArray, sigma: float, radius: float) -> FloatArray:
    """The scale-normalised Gaussian derivatives of order 0, 1 and 2, along the last axis of `t`."""
    u = t / sigma
    gaussian = np.exp(-0.5 * u**2) * (np.abs(t) <= radius)
    gaussian /= gaussian.sum(axis=-1, keepdims=True)
    return np.stack([gaussian, -u * gaussian, (u**2 - 1) * gaussian])


@lru_cache(maxsize=64)
def _whole_filters(sigma: float, solid: int) -> _Filters:
    radius = ceil(_RADIUS * sigma)
    kernels = _derivatives(np.arange(-radius, radius + 1), sigma, radius)
    unsmoothed = _outward(np.ones(1))
    return _filters(solid, unsmoothed, unsmoothed, _outward(kernels.T), _NO_ROWS_BETWEEN)


@lru_cache(maxsize=64)
def _split_filters(sigma: float, solid: int) -> _Filters:
    """A page smoothed by most of sigma is so smooth that pixels half a sigma apart describe it.

    Least squares finds the few weights on those pixels that come closest to each true filter.
    """
    step = max(2 * int(sigma / 4), 1)
    inner = np.sqrt(sigma**2 - (_LEFT_TO_DO * step) ** 2)
    inner_radius = _SMOOTHING_RADIUS * inner
    radius = ceil(_RADIUS * sigma)
    t = np.arange(-2 * radius, 2 * radius + 1)

    def smoothing(offsets: FloatArray | IntArray) -> FloatArray:
        return _derivatives(offsets, inner, inner_radius)[0]

    def weights(places: FloatArray | IntArray, target: int) -> FloatArray:
        """(places, order). They are fitted to edges, which is all that a page is made of."""
        basis = smoothing(places[:, None] - t).cumsum(axis=1)
        wanted = _derivatives(target - t, sigma, radius).cumsum(axis=1)
        # A label depends on ratios, so an error counts for more where the responses are faint.
        care = 1 / (np.abs(wanted[1:]).sum(axis=0) + _FAINT)
        care[-1] *= 1000  # Blank paper must come out exactly.
        return np.linalg.lstsq((care * basis).T, (care * wanted).T)[0]

    across = _outward(smoothing(t[np.abs(t) <= inner_radius]))
    taps = _outward(weights(-step * np.arange(1 - _PAIRS, _PAIRS), 0))
    if step == 1:
        return _filters(solid, across, across, taps, _NO_ROWS_BETWEEN)

    # A kept row lies on the border of two pixels, so that the rows between mirror each other.
    halves = t + 0.5
    down = _outward(smoothing(halves[np.abs(halves) <= inner_radius]))
    kept_rows = step * np.arange(1 - _PAIRS, _PAIRS + 1) - 0.5
    by_row = np.array([weights(kept_rows, row).T for row in range(step // 2)])
    above = by_row[..., _PAIRS - 1 :: -1]
    below = by_row[..., _PAIRS:]
    return _filters(solid, down, across, taps, np.dstack([above + below, above - below]) / 2)


def _outward(taps: FloatArray) -> FloatArray:
    half = taps[len(taps) // 2 :].copy()
    if len(taps) % 2:
        half[0] /= 2
    return half


def _filters(
    solid: int, down: FloatArray, across: FloatArray, taps: FloatArray, between: FloatArray
) -> _Filters:
    near, far = np.array_split(down / solid, 2)
    near_taps, near_unit = _whole_numbers(near, solid)
    far_taps, far_unit = _whole_numbers(far, solid)
    on_paper = 2 * taps.sum(axis=0) * (1, 0, 1)
    parts = across, taps, between, on_paper.repeat(_BLOCK)[None]
    return _Filters(
        np.concatenate([near_taps, far_taps]),
        _Units(near_taps=len(near), near=near_unit, far=far_unit),
        # Rounding hides the last digits, in which linear algebra libraries differ.
        *(np.ascontiguousarray(part.round(9), np.float32) for part in parts),
    )


def _whole_numbers(taps: FloatArray, solid: int) -> tuple[IntArray, float]:
    """Taps, and their unit. Their running sum is rounded, since that is what an edge gets."""
    largest = 2 * solid * taps.sum() or 1
    unit = 2.0 ** ceil(log2(largest / _LARGEST_SUM))
    beyond = np.rint(taps[::-1].cumsum() / unit)
    return np.diff(beyond, prepend=0)[::-1].astype(np.uint16), unit
