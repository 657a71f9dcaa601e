"""Run jobs on threads, with a progress bar."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_order(
    job: Callable[[T], R], items: Sequence[T], threads: int, progress: str | None = None
) -> Iterator[R]:
    """`map(job, items)`. Only a few results wait at any time, so memory stays flat."""
    with _bar(progress, len(items)) as advance:
        if threads == 1 or len(items) < 2:
            for item in items:
                yield job(item)
                advance()
            return
        pool, waiting = ThreadPoolExecutor(threads), deque[Future[R]]()
        try:
            for item in items:
                waiting.append(pool.submit(job, item))
                waiting[-1].add_done_callback(lambda _: advance())
                if len(waiting) > 16 * threads:
                    # Waking for several results at once takes the GIL from the workers less often.
                    waiting[8 * threads].exception()
                    while len(waiting) > 8 * threads:
                        yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _bar(description: str | None, total: int) -> Iterator[Callable[[], None]]:
    if not description or total < 2:
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    quiet = not console.is_terminal
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=quiet
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)
