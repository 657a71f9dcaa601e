"""Ways round what Python and the C library do slowly."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")

_LARGEST_REUSED_BLOCK = 32_000_000  # Bytes.


def reuse_large_blocks() -> None:
    """Once glibc has freed a large block, it reuses image buffers and does not map each afresh."""
    np.empty(_LARGEST_REUSED_BLOCK, np.uint8)


class lazy_property(Generic[T]):
    """`functools.cached_property`, without the lock that Python 3.11 shares among all instances.

    Under that lock, one thread's page would wait for another's.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = self._compute(instance)
        vars(instance)[self._compute.__name__] = value
        return value
