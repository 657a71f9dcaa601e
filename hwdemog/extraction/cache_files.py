"""The cache's folder. An entry that is damaged, half-written or out of date is a miss."""

import json
import math
import os
import re
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from platformdirs import user_cache_path

from hwdemog.errors import HwdemogError
from hwdemog.plugins.inputs import Inputs, changed

_DEFAULT_GIGABYTES = "10"  # The recommended features of 40,000 pages take 1.3.
_SHARDS = 256
_SHARD = re.compile(r"[0-9a-f]{2}")
_ENTRY = re.compile(r"[0-9a-f]{38}")
_CHECKSUM_BYTES = 4


class Entry(NamedTuple):
    arrays: list[dict[str, NDArray[Any]]]  # For the page, or for each of its views.
    inputs: Inputs
    blank: str = ""  # Why the page has no writing, if it has none.


class _File(NamedTuple):
    last_used: float
    size: int
    path: Path


class CacheFolder:
    def __init__(self) -> None:
        folder = os.environ.get("HWDEMOG_CACHE") or user_cache_path("hwdemog")
        self.path = Path(folder).expanduser()
        self.limit = _limit()
        self._written: Path | None = None

    def load(self, key: str) -> Entry | None:
        path = self._place(key)
        try:
            with path.open("rb", buffering=0) as file:
                stored = file.read()
        except OSError:
            return None
        content = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != _checksum(path, content):
            return None
        entry = _unpack(content)
        return None if changed(entry.inputs) else entry

    def store(self, key: str, entry: Entry) -> None:
        """A full or read-only disk costs time on the next run, and nothing else."""
        path = self._place(key)
        content = _pack(entry)
        with suppress(OSError):
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_checksum(path, content) + content)
            self._written = path

    def trim(self) -> None:
        """Delete the entries that were used longest ago, until the rest are within the limit."""
        if self._written is None:
            return
        with suppress(OSError):
            # Keys spread evenly, so one shard shows whether all need to be listed.
            estimate = _SHARDS * sum(file.size for file in _files_in(self._written.parent))
            if estimate < self.limit / 2:
                return
            shards = (shard for shard in self.path.iterdir() if _SHARD.fullmatch(shard.name))
            files = sorted(file for shard in shards for file in _files_in(shard))
            excess = sum(file.size for file in files) - self.limit
            for file in files:
                if excess <= 0:
                    break
                file.path.unlink(missing_ok=True)
                excess -= file.size

    def _place(self, key: str) -> Path:
        name = sha256(key.encode(errors="backslashreplace")).hexdigest()[:40]
        return self.path / f"{name[:2]}/{name[2:]}"


def _limit() -> float:
    text = os.environ.get("HWDEMOG_CACHE_GB") or _DEFAULT_GIGABYTES
    with suppress(ValueError):
        if float(text) >= 0:
            return float(text) * 1e9
    raise HwdemogError(f"HWDEMOG_CACHE_GB must be a number of gigabytes, not {text!r}.")


def _files_in(shard: Path) -> list[_File]:
    files = []
    for path in shard.iterdir():
        if _ENTRY.fullmatch(path.name):
            with suppress(FileNotFoundError):  # Another run may be trimming too.
                status = path.stat()
                files.append(_File(max(status.st_atime, status.st_mtime), status.st_size, path))
    return files


def _pack(entry: Entry) -> bytes:
    """A line of JSON, and then the bytes of each array."""
    layout = [
        {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
        for arrays in entry.arrays
    ]
    header = json.dumps([layout, entry.inputs, entry.blank]).encode()
    body = (array.tobytes() for arrays in entry.arrays for array in arrays.values())
    return b"".join([header, b"\n", *body])


def _unpack(content: bytes) -> Entry:
    header, _, body = content.partition(b"\n")
    layout, inputs, blank = json.loads(header)
    looks = []
    offset = 0
    for described in layout:
        arrays = {}
        for name, (dtype, shape) in described.items():
            arrays[name] = np.frombuffer(body, dtype, math.prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes
        looks.append(arrays)
    return Entry(looks, inputs, blank)


def _checksum(path: Path, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(path.name.encode())).to_bytes(_CHECKSUM_BYTES)
