"""Keep the C library from handing each page's buffers back to the system."""

import numpy as np

_LARGEST_REUSED_BLOCK = 32_000_000  # Bytes.


def reuse_large_blocks() -> None:
    """Once glibc has freed a large block, it reuses image buffers and does not map each afresh."""
    np.empty(_LARGEST_REUSED_BLOCK, np.uint8)
