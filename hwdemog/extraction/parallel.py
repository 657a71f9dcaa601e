"""Run jobs on threads, with a progress bar."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress

# Results are taken this many a thread at a time, which takes the GIL from the workers less often.
_BUNCH = 8


def in_order[T, R](
    job: Callable[[T], R], items: Sequence[T], threads: int, progress: str | None = None
) -> Iterator[R]:
    """`map(job, items)`. Only a few results wait at any time, so memory stays flat."""
    with _bar(progress, len(items)) as advance:
        if threads > 1 and len(items) > 1:
            yield from _on_threads(job, items, threads, advance)
            return
        for item in items:
            yield job(item)
            advance()


def _on_threads[T, R](
    job: Callable[[T], R], items: Sequence[T], threads: int, advance: Callable[[], None]
) -> Iterator[R]:
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[R]] = deque()
    bunch = _BUNCH * threads
    interrupted = False
    try:
        for item in items:
            waiting.append(pool.submit(job, item))
            waiting[-1].add_done_callback(lambda _: advance())
            if len(waiting) > 2 * bunch:
                waiting[bunch].exception()  # Sleeps until that one is done.
                while len(waiting) > bunch:
                    yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except KeyboardInterrupt:
        interrupted = True
        raise
    finally:
        pool.shutdown(wait=not interrupted, cancel_futures=True)


@contextmanager
def _bar(description: str | None, total: int) -> Iterator[Callable[[], None]]:
    if not description or total < 2:
        yield lambda: None
        return
    console = Console(stderr=True)
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    with bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)
