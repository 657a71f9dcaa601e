"""Finding files, and what differs between file systems."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from hwdemog.errors import HwdemogError
from hwdemog.files import PathArg
from hwdemog.images.formats import SUFFIXES, is_image

Stamp = tuple[int, int, int, int]

_LITTER_PREFIXES = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "@eaDir")
# Backups, unfinished downloads and cameras' side files hold a page that is also beside them.
_COPY_SUFFIXES = (
    *("~", ".bak", ".orig", ".tmp", ".part", ".partial", ".crdownload"),
    *(".thm", ".dng", ".arw", ".cr2", ".nef"),
)
# Windows: no such drive, drive not ready, no such server, no such share, not a valid name.
_WINDOWS_MISSING = (15, 21, 53, 67, 123)


def find_files(folder: PathArg, suffixes: Iterable[str] = SUFFIXES) -> list[Path]:
    """List the files in a folder, at any depth, without hidden files and system litter.

    Parameters
    ----------
    folder : path
    suffixes : iterable of str, optional
        The endings to keep, in lower case. By default, images and PDFs are kept, whether it is
        their suffix or their content that says so.

    Returns
    -------
    list of Path
        In natural order: ``page2.png`` comes before ``page10.png``.

    Examples
    --------
    >>> [path.name for path in find_files("my_data", [".csv"])]
    ['manifest.csv']
    """
    endings = tuple(suffixes)
    by_content = endings == SUFFIXES

    def is_wanted(path: Path) -> bool:
        name = path.name.lower()
        if name.endswith(endings):
            return True
        return by_content and not name.endswith(_COPY_SUFFIXES) and is_image(path)

    return sorted(filter(is_wanted, _walk(folder)), key=natural_order)


def natural_order(name: object) -> tuple[list[str | int], str]:
    """A sort key that puts page2 before page10."""
    parts = re.split(r"([0-9]{1,18})", str(name).casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], str(name)


def is_file(path: PathArg) -> bool:
    """As `Path.is_file`, which raises for some paths that cannot be reached."""
    return os.path.isfile(path)  # noqa: PTH113


def is_folder(path: PathArg) -> bool:
    """As `Path.is_dir`, which raises for some paths that cannot be reached."""
    return os.path.isdir(path)  # noqa: PTH112


def is_missing(path: PathArg) -> bool:
    """Whether the file, or the folder or drive that should hold it, is not there."""
    try:
        Path(path).stat()
    except FileNotFoundError, NotADirectoryError:
        return True
    except (OSError, ValueError) as error:
        return getattr(error, "winerror", None) in _WINDOWS_MISSING
    return False


def stamp_of(path: PathArg) -> Stamp:
    """Numbers that change when the file or folder does."""
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def composed(text: str) -> str:
    """One spelling for accents. macOS writes é as e and an accent, and others as one letter."""
    return unicodedata.normalize("NFC", text)


def as_on_disk(path: str) -> str:
    """The path with its accents spelled as the disk spells them."""
    if path.isascii() or not is_missing(path):
        return path
    found = Path()
    for name in Path(path).parts:
        if is_missing(found / name) and is_folder(found):
            name = _names_in(found, stamp_of(found)).get(composed(name), name)
        found /= name
    return path if is_missing(found) else str(found)


@lru_cache(maxsize=64)  # A manifest may ask about one folder 40,000 times.
def _names_in(folder: Path, stamp: Stamp) -> dict[str, str]:
    try:
        return {composed(path.name): path.name for path in folder.iterdir()}
    except OSError:
        return {}


def _walk(folder: PathArg) -> Iterator[Path]:
    """Every file but litter. Links are followed, and each folder is entered once."""
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        real_parent = Path(parent).resolve()
        if real_parent in visited:
            folders.clear()
            continue
        visited.add(real_parent)
        folders[:] = sorted(name for name in folders if not name.startswith(_LITTER_PREFIXES))
        yield from (Path(parent, name) for name in names if not name.startswith(_LITTER_PREFIXES))


def _refuse(error: OSError) -> None:
    raise HwdemogError(f"Cannot list {error.filename}: {error.strerror}.")
