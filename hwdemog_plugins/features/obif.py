"""The descriptors of Gattal, Djeddi, Siddiqi and Chibani (2018)."""

import numpy as np

from hwdemog import HwdemogError, Page, cites, kernels, per_page
from hwdemog.arrays import ByteArray, FloatArray
from hwdemog.imaging import normalized, obif_map
from hwdemog.kernels import OBIF_LABELS, Orientation

_EPSILON = 0.001  # The paper's best.


@cites("gattal2018", "newell2011")
def obif_histogram(
    page: Page,
    *,
    sigma: tuple[float, ...] = (4.0,),
    epsilon: float = _EPSILON,
    orientation: Orientation = "griffin",
) -> FloatArray:
    """How often each oBIF label occurs (23 bins a scale)."""
    maps = (obif_map(page, scale, epsilon, orientation) for scale in np.atleast_1d(sigma))
    return np.concatenate([normalized(kernels.histogram(labels)[:OBIF_LABELS]) for labels in maps])


@cites("gattal2018", "newell2011")
def obif_columns(
    page: Page,
    *,
    sigma: float = 4.0,
    coarse: float | None = None,
    epsilon: float = _EPSILON,
    orientation: Orientation = "griffin",
) -> FloatArray:
    """How often each pair of non-flat oBIF labels meets at a fine and a coarse scale (484 bins).

    The coarse scale is twice `sigma` unless it is given.
    """
    if coarse == sigma:
        raise HwdemogError("obif_columns needs two different scales.")
    scales = sigma, 2 * sigma if coarse is None else coarse
    fine_map, coarse_map = (obif_map(page, scale, epsilon, orientation) for scale in scales)
    return _columns(fine_map, coarse_map)


def columns_on_half_grid(page: Page, sigma: float, coarse: float) -> FloatArray:
    """`obif_columns` from a quarter of the pixels, which at these scales say nearly as much."""
    return _columns(_half_map(page, sigma), _half_map(page, coarse))


def _columns(fine_map: ByteArray, coarse_map: ByteArray) -> FloatArray:
    return normalized(kernels.obif_pair_counts(fine_map, coarse_map)[1:, 1:])


@per_page
def _half_map(page: Page, sigma: float) -> ByteArray:
    return kernels.obif_labels(_halved(page), sigma / 2, _EPSILON)


@per_page
def _halved(page: Page) -> kernels.Cover:
    return kernels.pool_ink(page.ink, 2)
