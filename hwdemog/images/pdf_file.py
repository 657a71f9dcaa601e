"""Open a PDF once for all its pages. Parsing it again for each would take quadratic time."""

import atexit
import io
import mmap
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

lazy import pypdfium2

from hwdemog.images.disk import Stamp, stamp_of

_MOST_BYTES_HELD = 64 * 2**20  # PDFium keeps all that it has read until the document is closed.

_lock = threading.Lock()  # PDFium is not thread-safe.
_latest: dict[tuple[str, Stamp], Document] = {}  # Holds one at most.


class _Relay(io.RawIOBase):
    """PDFium's way to a file that is open only while a page is read, and so is never locked."""

    stream: IO[bytes]
    bytes_read = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self.stream.seek(offset, whence)

    def readinto(self, buffer: Any, /) -> int:
        chunk = self.stream.read(len(buffer))
        memoryview(buffer).cast("B")[: len(chunk)] = chunk
        self.bytes_read += len(chunk)
        return len(chunk)


class Document:
    """A PDF, to be used only inside `opened`."""

    def __init__(self, file: str | bytes) -> None:
        self._file = file
        self._relay = _Relay()
        self._parsed: Any = None

    @property
    def page_count(self) -> int:
        return len(self._parsed)

    @cached_property
    def may_have_masks(self) -> bool:
        """PDFium can tell that an image has a mask only by drawing it, which is slow.

        But an image's dictionary is never compressed, so its key for a mask shows in the file.
        """
        if isinstance(self._file, bytes):
            return b"Mask" in self._file
        with mmap.mmap(self._relay.stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return content.find(b"Mask") >= 0

    @contextmanager
    def page(self, frame: int) -> Iterator[Any]:
        page = self._parsed[frame]
        try:
            yield page
        finally:
            page.close()

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Open the file, and parse it unless that is done."""
        file = self._file
        with io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as stream:
            self._relay.stream = stream
            if self._parsed is None:
                self._parsed = pypdfium2.PdfDocument(self._relay)
                atexit.register(self.close)  # Before PDFium itself is shut down.
            yield
        if self._relay.bytes_read > _MOST_BYTES_HELD:
            self.close()

    def close(self) -> None:
        if self._parsed is not None:
            self._parsed.close()
            atexit.unregister(self.close)
        self._parsed = None
        self._relay.bytes_read = 0


@contextmanager
def opened(file: str | bytes) -> Iterator[Document]:
    """The document at this path or with this content. Other threads wait meanwhile."""
    if isinstance(file, bytes):  # An upload is personal data, so it is not kept for the next page.
        with _lock, closing(Document(file)) as document, document.attached():
            yield document
        return

    key = file, stamp_of(file)
    with _lock:
        if key not in _latest:
            _close_latest()
            _latest[key] = Document(file)
        with _latest[key].attached():
            yield _latest[key]


def _close_latest() -> None:
    for document in _latest.values():
        document.close()
    _latest.clear()
