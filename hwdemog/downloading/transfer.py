"""One file from a server, checked against its checksum."""

import logging
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

lazy import pooch
lazy import requests

from hwdemog.downloading.progress import byte_progress
from hwdemog.errors import HwdemogError
from hwdemog.files import PathArg

_CHUNK = 2**16  # Bytes. pooch's default of 1,024 would spend the time in Python.


class _Keeping(NamedTuple):
    folder: Path
    progress: bool


_keeping: ContextVar[_Keeping | None] = ContextVar("keeping", default=None)


@contextmanager
def keeping_downloads(folder: Path, progress: bool) -> Iterator[None]:
    """Have `download_file` leave what it gets in this folder, and look there first."""
    token = _keeping.set(_Keeping(folder, progress))
    try:
        yield
    finally:
        _keeping.reset(token)


def download_file(url: str, checksum: str, path: PathArg) -> None:
    """Download a file for a ``download`` plugin, with progress, and check it.

    Under ``hwdemog fetch``, a file that arrived whole on an earlier try is not downloaded again.

    Parameters
    ----------
    url : str
        An HTTP or HTTPS address.
    checksum : str
        Such as ``"sha256:9f86..."`` or ``"md5:1b8f..."``.
    path : path
        Where the file belongs. In place of a ``.zip``, its contents go into that folder.

    Examples
    --------
    >>> def letters(folder):
    ...     address = "https://example.org/letters.zip"
    ...     hwdemog.download_file(address, "md5:" + 32 * "0", folder / "letters.zip")
    """
    path = Path(path)
    with TemporaryDirectory() as scratch:
        keeping = _keeping.get() or _Keeping(Path(scratch), progress=False)
        arrived = _retrieve(url, checksum, path.name, keeping)
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(arrived) as archive:
                archive.extractall(path.parent)
        else:
            shutil.copyfile(arrived, path)


def _retrieve(url: str, checksum: str, name: str, keeping: _Keeping) -> str:
    pooch.get_logger().setLevel(logging.WARNING)  # It would name the hidden folder at every file.
    again = "Run the command again: files that have arrived are kept."
    with byte_progress(name, shown=keeping.progress) as bar:
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=_CHUNK)
        try:
            return pooch.retrieve(url, checksum, name, keeping.folder, downloader=downloader)
        except requests.HTTPError as error:
            assert error.response is not None
            problem = f"the server answered {error.response.status_code} {error.response.reason}."
        except requests.exceptions.ChunkedEncodingError:
            problem = f"the download was cut off. {again}"
        except requests.ConnectionError, requests.Timeout:
            problem = f"the connection failed. {again}"
        except requests.RequestException as error:
            problem = str(error)
        except ValueError:
            problem = f"what came does not have the checksum {checksum}, and was deleted. {again}"
    raise HwdemogError(f"Cannot get {name} from {url}: {problem}")
