"""Other processes on this machine. They start when first needed, and never outlive this one."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any
lazy from concurrent.futures.process import ProcessPoolExecutor
lazy from multiprocessing import get_context, parent_process

lazy from threadpoolctl import threadpool_limits

from hwdemog.errors import HwdemogError
from hwdemog.extraction.memory import reuse_large_blocks

_MOST_PROCESSES_ON_WINDOWS = 61


@contextmanager
def process_pool(processes: int) -> Iterator[tuple[Callable[[Callable[[], Any]], Any], int]]:
    """A function that runs a job in one of them, and how many threads should call it."""
    if sys.platform == "win32":
        processes = min(processes, _MOST_PROCESSES_ON_WINDOWS)
    starting = threading.Lock()
    with ExitStack() as stack:

        @cache
        def pool() -> Executor:
            executor = ProcessPoolExecutor(processes, get_context("spawn"), _set_up_worker)
            return stack.enter_context(executor)

        def call(job: Callable[[], Any]) -> Any:
            with starting:
                future = pool().submit(job)
            return future.result()

        try:
            yield call, 2 * processes  # So each process has its next page waiting.
        except BrokenExecutor:
            raise HwdemogError("A worker process died. Finished pages are in the cache.") from None


def _set_up_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer.
    threadpool_limits(1)
    reuse_large_blocks()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
