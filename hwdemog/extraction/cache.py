"""Features on disk. An entry is written once, by atomic rename; a damaged one is a miss."""

import json
import os
import zlib
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numpy as np

from hwdemog.extraction.measure import Blocks
from hwdemog.files import replacing


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("HWDEMOG_CACHE") or user_cache_path("hwdemog")).expanduser()


def entry(folder: Path, *key: str) -> Path:
    name = sha256("\0".join(key).encode()).hexdigest()[:40]
    return folder.joinpath(name[:2], name[2:])


def load(path: Path) -> Blocks | None:
    """The stored blocks. They are empty for a page with no writing."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    if stored[:4] != _checksum(path, stored[4:]):
        return None
    header, _, body = stored[4:].partition(b"\n")
    values, blocks, start = np.frombuffer(body, "<f8"), {}, 0
    for name, size in json.loads(header).items():
        blocks[name], start = values[start : start + size], start + size
    return blocks


def store(path: Path, blocks: Blocks) -> None:
    header = json.dumps({name: len(block) for name, block in blocks.items()}).encode()
    content = header + b"\n" + b"".join(block.astype("<f8").tobytes() for block in blocks.values())
    # A full or read-only disk costs time on the next run, and nothing else.
    with suppress(OSError), replacing(path) as file:
        file.write(_checksum(path, content) + content)


def _checksum(path: Path, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(path.name.encode())).to_bytes(4)
