"""Solve many ridge systems for little more than the price of one, by Lanczos's method."""

from collections.abc import Callable, Sequence

import numpy as np

from hwdemog.arrays import FloatArray

# Of the residual, against the right-hand side. Log odds then lie within about 0.005 of the exact.
_TOLERANCE = 0.003
_MOST_STEPS = 300
_TINY = 1e-30


def solve_shifted(
    multiply: Callable[[FloatArray], FloatArray],
    right: FloatArray,
    shifts: Sequence[float],
    tolerance: float = _TOLERANCE,
) -> FloatArray:
    """Solve (A + shift I) x = b, for each row b of `right` and each shift.

    Every row has a positive semi-definite A of its own, and `multiply` applies them all at once.
    The basis that the method builds does not depend on the shift, so one serves for all.
    The result has the shape (systems, shifts, unknowns).
    """
    systems, unknowns = right.shape
    lengths = np.linalg.norm(right, axis=1)
    basis = np.empty((systems, _MOST_STEPS + 1, unknowns), right.dtype)
    basis[:, 0] = right / lengths.clip(_TINY)[:, None]
    reduced = np.zeros((systems, _MOST_STEPS + 1, _MOST_STEPS + 1))  # Each A, in its basis.
    residuals = np.ones(systems)
    pivots = np.ones(systems)
    couplings = np.zeros(systems)
    for step in range(_MOST_STEPS):
        product = multiply(basis[:, step])
        diagonal = np.vecdot(product, basis[:, step])
        # In theory only the last two matter. Rounding would bring back the rest, and slow it down.
        for _ in range(2):
            product -= _within(basis[:, : step + 1], product)

        pivots = diagonal + min(shifts) - couplings**2 / pivots  # As in Gaussian elimination.
        couplings = np.linalg.norm(product, axis=1)
        residuals *= couplings / pivots
        reduced[:, step, step] = diagonal
        reduced[:, step, step + 1] = couplings
        reduced[:, step + 1, step] = couplings
        if (np.abs(residuals) < tolerance).all():
            break
        basis[:, step + 1] = product / couplings.clip(_TINY)[:, None]

    size = step + 1
    shifted = reduced[:, None, :size, :size] + np.multiply.outer(shifts, np.eye(size))
    coordinates = np.linalg.solve(shifted, np.eye(size)[0]) * lengths[:, None, None]
    return coordinates @ basis[:, :size]


def _within(basis: FloatArray, vectors: FloatArray) -> FloatArray:
    """The part of each vector that its own orthonormal basis spans."""
    coordinates = basis @ vectors[:, :, None]
    return (coordinates.mT @ basis)[:, 0]
