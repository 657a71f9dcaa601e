"""A progress bar in the form that pooch drives."""

from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import DownloadColumn, Progress


class _Bar:
    """pooch sets `total`, reports each chunk, and at the end resets the bar and fills it."""

    def __init__(self, display: Progress, name: str) -> None:
        self.total = 0
        self._display = display
        self._task = display.add_task(name, total=None)

    def update(self, count: int) -> None:
        self._display.update(self._task, total=self.total or None, advance=count)

    def reset(self) -> None:
        self._display.reset(self._task)

    def close(self) -> None:
        self._display.stop()


@contextmanager
def byte_progress(name: str, shown: bool) -> Iterator[_Bar]:
    columns = *Progress.get_default_columns(), DownloadColumn()
    display = Progress(*columns, console=Console(stderr=True), transient=True, disable=not shown)
    with display:
        yield _Bar(display, name)
