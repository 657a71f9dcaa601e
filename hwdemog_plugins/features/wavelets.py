"""Descriptors of the ink's wavelet sub-bands."""

from functools import cache

import numpy as np

from hwdemog import Page, cites, kernels
from hwdemog.arrays import FloatArray, IntArray
from hwdemog.imaging import bitmap, normalized
from hwdemog.kernels.wavelets import Bands
from hwdemog_plugins.features.arcs import ARCS


@cites("youssef2013")
def wavelet_lbp(page: Page, *, levels: int = 3) -> FloatArray:
    """Uniform local binary patterns of each Haar sub-band (232 bins a level)."""
    bands = [band for level in _haar_levels(page, levels) for band in level]
    return np.concatenate([_uniform_patterns(band) for band in bands])


@cites("akbari2017")
def wavelet_automata(page: Page, *, levels: int = 4) -> FloatArray:
    """Each Haar detail band as a probabilistic automaton of five states (75 values a level)."""
    by_band = []
    for level, (_, *details) in enumerate(_haar_levels(page, levels), start=1):
        strong = 2**level  # An orthonormal coefficient of 1.
        by_band += [kernels.transition_counts(band, strong) for band in details]
    transitions = np.array(by_band)
    visits = transitions.sum(axis=2, keepdims=True)
    return np.ravel(transitions / np.maximum(visits, 1))


def _haar_levels(page: Page, levels: int) -> list[Bands]:
    """Of the ink's bounding box, so that margins do not move the grid."""
    return kernels.haar_levels(page.ink[bitmap(page).box], levels)


def _uniform_patterns(band: Bands) -> FloatArray:
    counts = kernels.ring_counts(band)
    return normalized(np.bincount(_uniform_bins(), weights=counts))


@cache
def _uniform_bins() -> IntArray:
    """A bin for each arc, one for no neighbours, and one for all other patterns."""
    bins = np.full(256, len(ARCS) + 1)
    bins[ARCS] = np.arange(len(ARCS))
    bins[0] = len(ARCS)
    return bins
