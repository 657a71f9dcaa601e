"""Put signatures in an order of their own, so that a search cannot depend on the files' order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import IntArray


def distinct_rows[Integer: np.integer[Any]](
    table: NDArray[Integer],
) -> tuple[NDArray[Integer], IntArray]:
    """The different rows, sorted by their bytes, and which of them each row of the table is."""
    whole_rows = np.ascontiguousarray(table).view(f"V{table[0].nbytes}").ravel()
    _, firsts, kinds = np.unique(whole_rows, return_index=True, return_inverse=True)
    return table[firsts], kinds
