"""Local descriptors of many pages, which would not fit in memory together."""

import tempfile
import threading
import weakref
from collections.abc import Sequence
from typing import overload

import numpy as np

from hwdemog.arrays import FloatArray

_KEPT_IN_MEMORY = 64 * 2**20  # Bytes. The rest goes to a file that has no name.


class DescriptorStore:
    """One block's (n, width) array for each row of the measurements."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._places: dict[int, tuple[int, int]] = {}  # The offset and the number of descriptors.
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, row: int, descriptors: FloatArray) -> None:
        with self._lock:
            self._places[row] = self._file.seek(0, 2), len(descriptors)
            self._file.write(descriptors.astype(np.float32, copy=False).tobytes())

    def count(self, row: int) -> int:
        return self._places[row][1]

    def read(self, row: int) -> FloatArray:
        offset, count = self._places[row]
        descriptors = np.empty(count * self.width, np.float32)
        with self._lock:
            self._file.seek(offset)
            self._file.readinto(descriptors.data)
        return descriptors.reshape(count, self.width)


class Descriptors(Sequence[FloatArray]):
    """Some pages' descriptors, each read only when it is asked for."""

    def __init__(self, store: DescriptorStore, rows: Sequence[int]) -> None:
        self._store = store
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> FloatArray: ...
    @overload
    def __getitem__(self, index: slice) -> Descriptors: ...
    def __getitem__(self, index: int | slice) -> FloatArray | Descriptors:
        if isinstance(index, slice):
            return Descriptors(self._store, self._rows[index])
        return self._store.read(self._rows[index])
