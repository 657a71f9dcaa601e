"""A fitted classifier as plain arrays: a short list of steps from features to scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hwdemog.arrays import FloatArray

_FUNCTIONS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "sqrt": lambda x: np.copysign(np.sqrt(np.abs(x)), x),
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
    "cos": np.cos,
}


@dataclass(frozen=True, eq=False)
class ElementWise:
    """One function of every value. The square root keeps its sign."""

    function: Literal["sqrt", "sigmoid", "cos"]

    def __call__(self, x: FloatArray) -> FloatArray:
        return _FUNCTIONS[self.function](x)


@dataclass(frozen=True, eq=False)
class Affine:
    """`x @ weights + bias`, or `x * weights + bias` for 1-D weights."""

    weights: FloatArray
    bias: FloatArray

    def __call__(self, x: FloatArray) -> FloatArray:
        return (x * self.weights if self.weights.ndim == 1 else x @ self.weights) + self.bias


@dataclass(frozen=True, eq=False)
class Kernel:
    """Similarity to each of `vectors`: exp(-gamma |x - v|²), or (gamma x·v + 1) ** degree."""

    vectors: FloatArray
    gamma: float
    degree: int | None = None

    def __call__(self, x: FloatArray) -> FloatArray:
        products = x @ self.vectors.T
        if self.degree:
            return (self.gamma * products + 1) ** self.degree
        lengths = np.einsum("ij,ij->i", self.vectors, self.vectors)
        return np.exp(-self.gamma * ((x**2).sum(axis=1)[:, None] + lengths - 2 * products).clip(0))


Step = ElementWise | Affine | Kernel


def apply_steps(
    steps: Sequence[Step], values: FloatArray, dtype: type[np.floating] = np.float64
) -> FloatArray:
    """Run the rows through the steps, a few hundred at a time to keep memory flat."""
    result = None
    for start in range(0, max(len(values), 1), 512):
        rows: FloatArray = values[start : start + 512].astype(np.float64)
        for step in steps:
            rows = step(rows)
        if result is None:
            result = np.empty((len(values), *rows.shape[1:]), dtype)
        result[start : start + 512] = rows
    assert result is not None
    return result
