"""The step that an iterative regression repeats."""

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.kernels import isa
from hwdemog.kernels.layout import aligned_buffer, aligned_zeros

_STRETCH = 32  # These three as in regression.pxi.
_ROWS_AT_ONCE = 16
_VECTORS_AT_ONCE = 3


def design_matrix(rows: int, least_columns: int) -> FloatArray:
    """In the layout that `scatter_times` takes. So many columns are unset, and the rest are 0."""
    design = aligned_buffer(rows, least_columns + -least_columns % _STRETCH)
    design[:, least_columns:] = 0
    return design


def scatter_times(design: FloatArray, weights: FloatArray, vectors: FloatArray) -> FloatArray:
    """`(weights * (vectors @ design.T)) @ design`, in one pass over the design."""
    rows, width = design.shape
    count = len(vectors)
    if not width or width % _STRETCH or design.dtype != np.float32:
        raise HwdemogError("The design must come from design_matrix.")
    if vectors.shape != (count, width) or weights.shape != (count, rows):
        raise HwdemogError("Each vector needs a value for each column and a weight for each row.")
    padded_count = count + -count % _VECTORS_AT_ONCE
    padded_weights = np.zeros((padded_count, rows), np.float32)
    padded_weights[:count] = weights
    padded_vectors = aligned_zeros(padded_count, width)
    padded_vectors[:count] = vectors
    out = aligned_zeros(padded_count, width)
    sums = aligned_zeros(_ROWS_AT_ONCE, padded_count * _STRETCH)
    scores = aligned_zeros(padded_count, _ROWS_AT_ONCE)
    isa.native.scatter_times(design, padded_weights, padded_vectors, sums, scores, out)
    return out[:count]
