"""Names for the kinds of array that pass between the parts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
ByteArray = NDArray[np.uint8]
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]
Blocks = dict[str, FloatArray]  # The named parts of a feature.
Json = dict[str, Any]
