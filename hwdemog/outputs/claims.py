"""Take a place for a result before the work, so that it can be saved and destroys nothing."""

import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from filelock import FileLock, Timeout

from hwdemog.errors import HwdemogError, some
from hwdemog.files import PathArg
from hwdemog.outputs.ownership import RECORD, files_in, is_ours, ours_in, record_files

UNFINISHED = ".hwdemog-unfinished"  # In a results folder: the fits of a study that was stopped.

_LOCK = ".hwdemog-lock"
_NEW = ".hwdemog-new"
_OLD = ".hwdemog-old"


@contextmanager
def claim_file(path: PathArg, overwrite: bool, inputs: Collection[object] = ()) -> Iterator[None]:
    """Hold a file's name for as long as it takes to make and write it."""
    path = Path(path)
    _refuse_inputs(path, inputs)
    if path.is_dir():
        raise HwdemogError(f"{path} is there already, and is a folder.")
    with _locked(path.with_name(f".{path.name[:100]}{_LOCK}"), path):
        if path.exists():
            _require_overwrite(path, overwrite)
            if not path.is_file() or not is_ours(path):
                raise _not_ours([path])
        yield


@contextmanager
def claim_folder(
    path: PathArg, overwrite: bool, names: Collection[str], inputs: Collection[object] = ()
) -> Iterator[Path]:
    """An empty folder to write into. If all goes well, its files replace the earlier results.

    `names` are those that are sure to be written, so that a clash is found before the work.
    """
    folder = Path(path)
    _refuse_inputs(folder, inputs)
    if folder.exists() and not folder.is_dir():
        raise HwdemogError(f"{folder} is there already, and is not a folder.")
    with _locked(folder / _LOCK, folder):
        if {child.name for child in folder.iterdir()} - {_LOCK, _NEW, UNFINISHED}:
            _require_overwrite(folder, overwrite)
        for name in ours_in(folder):
            _refuse_inputs(folder / name, inputs)
        _refuse_clashes(folder, names)

        staging = folder / _NEW
        shutil.rmtree(staging, ignore_errors=True)  # Left by a run that was killed.
        staging.mkdir()
        try:
            yield staging
            _refuse_clashes(folder, files_in(staging))
            record_files(staging)
            _swap(staging, folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _swap(staging: Path, folder: Path) -> None:
    """Move all the old files out, and only then the new ones in. A failure undoes every move."""
    old = folder / _OLD
    leaving = sorted(ours_in(folder), key=_rank, reverse=True)
    arriving = sorted(files_in(staging), key=_rank)
    moves = [(folder / name, old / name) for name in leaving]
    moves += [(staging / name, folder / name) for name in arriving]
    done = []
    try:
        for source, goal in moves:
            goal.parent.mkdir(parents=True, exist_ok=True)
            source.replace(goal)
            done.append((source, goal))
    except BaseException:
        for source, goal in reversed(done):
            goal.replace(source)
        shutil.rmtree(old, ignore_errors=True)
        raise
    shutil.rmtree(old, ignore_errors=True)
    parents = {parent for name in leaving for parent in Path(name).parents[:-1]}
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()  # Only if it is empty now.


def _rank(name: str) -> int:
    """The record is the first file in and the last out. A summary marks a whole folder."""
    if name == RECORD:
        return 0
    return 2 if name.endswith(".json") else 1


@contextmanager
def _locked(lock_file: Path, path: Path) -> Iterator[None]:
    new_folders = [folder for folder in lock_file.parents if not folder.exists()]
    lock = FileLock(lock_file, blocking=False)
    try:
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise HwdemogError(f"Another hwdemog is writing {path}. Choose another name.") from None
    except OSError as error:
        raise HwdemogError(f"Cannot write {path}: {error.strerror or error}.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            lock_file.unlink()
        lock.release()
        for folder in new_folders:
            with suppress(OSError):
                folder.rmdir()  # Only if nothing was saved in it.


def _require_overwrite(path: Path, overwrite: bool) -> None:
    if not overwrite:
        raise HwdemogError(f"{path} is there already. Choose another name, or pass --overwrite.")


def _refuse_inputs(path: Path, inputs: Iterable[object]) -> None:
    paths = (given for given in inputs if isinstance(given, str | os.PathLike))
    if path.exists() and any(Path(given).exists() and path.samefile(given) for given in paths):
        raise HwdemogError(f"--out would replace {path}, which is an input. Choose another name.")


def _refuse_clashes(folder: Path, names: Iterable[str]) -> None:
    ours = set(ours_in(folder))
    clashes = [
        folder / name for name in names if name not in ours and os.path.lexists(folder / name)
    ]
    if clashes:
        raise _not_ours(clashes)


def _not_ours(paths: Iterable[Path]) -> HwdemogError:
    return HwdemogError(
        f"hwdemog replaces only what it wrote, and so not {some(paths)}. "
        "Move that away, or choose another name for --out."
    )
