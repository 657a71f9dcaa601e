"""Put columns on a common scale."""

from collections.abc import Mapping, Sequence

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray
from hwdemog.learning.steps import Affine, ElementWise, Step

_VALUES_AT_ONCE = 65_536  # They stay in the processor's cache from one step to the next.


def scale_rows(scaling: Sequence[Step], values: FloatArray) -> FloatArray:
    """Apply the steps of a scaling to many rows, and keep them in single precision."""
    scaled = np.empty(values.shape, np.float32)
    count = max(_VALUES_AT_ONCE // values.shape[1], 1)
    for start in range(0, len(values), count):
        rows = values[start : start + count]
        for step in scaling:
            rows = step(rows)
        scaled[start : start + count] = rows
    return scaled


def standardize(values: FloatArray) -> list[Step]:
    """Give every column a mean of 0 and, unless it is constant, a variance of 1."""
    mean = values.mean(axis=0, dtype=np.float64)
    deviation = values.std(axis=0, dtype=np.float64)
    scale = np.divide(1, deviation, out=np.zeros_like(mean), where=_varies(values))
    return [Affine(scale, -mean * scale)]


def balance_blocks(
    values: FloatArray, columns: Mapping[str, slice], *, even_out: bool = True
) -> list[Step]:
    """Square roots, centred, with the blocks sharing a total variance of 1 equally.

    `even_out` also standardises the columns within a block, but only in part: in full, the noise
    of the rarest bins would weigh as much as anything.
    """
    root = ElementWise("sqrt")
    mean = np.zeros(values.shape[1])
    scale = np.zeros(values.shape[1])
    for block in columns.values():
        roots = root(values[:, block])
        mean[block] = roots.mean(axis=0, dtype=np.float64)
        if (roots == roots[0]).all():
            continue
        roots -= mean[block].astype(roots.dtype)
        variances = np.square(roots, out=roots).mean(axis=0, dtype=np.float64)
        gains = 1 / (variances + variances.mean()) if even_out else np.ones_like(variances)
        block_variance = gains @ variances
        scale[block] = np.sqrt(gains / (block_variance * len(columns)))
    return [root, Affine(scale, -mean * scale)]


def _varies(values: FloatArray) -> BoolArray:
    """Rounding can leave a constant column with a variance above 0."""
    return values.max(axis=0) > values.min(axis=0)
