"""The files that a plugin reads, so that nothing is taken from the cache once one has changed.

Python reports each file that it opens to an audit hook. Those that are opened while a plugin is
loading or running are that plugin's inputs, whether they hold data or code.
"""

import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from hwdemog import defaults

Inputs = Mapping[str, str]  # Each path as the plugin gave it, and its digest at the time.

_LISTINGS = ("os.listdir", "os.scandir")
_NOT_FILES = ("/proc/", "/sys/", "/dev/")
_CLOCK_TICK = 2.0  # Seconds. On some disks, two writes this close get one time stamp.

_running: ContextVar[str | None] = ContextVar("running", default=None)
_inputs: dict[str, dict[str, str]] = defaultdict(dict)
_lock = threading.Lock()


@contextmanager
def watching(package: str | None) -> Iterator[None]:
    """Count what this thread reads as the package's inputs."""
    # The built-ins' files are hashed with their code or pinned, so watching would only cost time.
    watched = package if package and package != defaults.PACKAGE else None
    if watched:
        _add_hook()
    token = _running.set(watched)
    try:
        yield
    finally:
        _running.reset(token)


def note(package: str, path: str) -> None:
    """Count this file as an input, as it is now."""
    with watching(None):
        digest = digest_now(path)
    with _lock:
        _inputs[package][path] = digest


def inputs_of(package: str) -> Inputs:
    """All that the package has read in this process. It may have kept any of it in memory."""
    with _lock:
        return dict(_inputs.get(package, {}))


def forget(package: str) -> None:
    with _lock:
        _inputs.pop(package, None)


def changed(inputs: Inputs) -> list[str]:
    return [path for path, digest in inputs.items() if digest_now(path) != digest]


def digest_now(path: str) -> str:
    """The SHA-256 of a file, or of a folder's list of names. Empty if it cannot be read."""
    try:
        if Path(path).is_dir():
            names = sorted(child.name for child in Path(path).iterdir())
            return sha256(os.fsencode("/".join(names))).hexdigest()
        return content_digest(path) if Path(path).is_file() else ""
    except OSError, ValueError:
        return ""


def content_digest(path: str) -> str:
    """The SHA-256 of a file, which is read again only if it has been written to."""
    status = Path(path).stat()
    stamp = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    changes = status.st_ctime, status.st_mtime  # On Windows, the first is when the file was made.
    if any(0 <= time.time() - moment < _CLOCK_TICK for moment in changes):
        return _content_digest.__wrapped__(path, stamp)
    return _content_digest(path, stamp)


@lru_cache(maxsize=1024)
def _content_digest(path: str, stamp: tuple[int, ...]) -> str:
    with Path(path).open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


@cache
def _add_hook() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" and event not in _LISTINGS:
        return
    package = _running.get()
    if package is None or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_CREAT):
        return
    by_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
    path = os.fsdecode(arguments[0])
    if not by_import and not path.startswith(_NOT_FILES):
        note(package, path)
