"""Settings of the whole process that make fits repeatable, and their warnings quiet."""

import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from importlib import import_module
from typing import Any

lazy from sklearn.exceptions import ConvergenceWarning
lazy from threadpoolctl import ThreadpoolController


class _Shared:
    """The first fit to start sets the conditions, and the last to end takes them back."""

    lock = threading.Lock()
    users = 0
    undo = ExitStack()
    caught: list[warnings.WarningMessage] = []  # noqa: RUF012


@contextmanager
def fitting_conditions() -> Iterator[Counter[str]]:
    """Afterwards, the counter says how often each warning was given."""
    with _Shared.lock:
        if not _Shared.users:
            _Shared.caught = _set_conditions(_Shared.undo)
        _Shared.users += 1
        caught = _Shared.caught
        earlier = len(caught)
    counts: Counter[str] = Counter()
    try:
        yield counts
        counts.update(map(_message, caught[earlier:]))
    finally:
        with _Shared.lock:
            _Shared.users -= 1
            if not _Shared.users:
                _Shared.undo.close()


def warning_notes(counts: Counter[str]) -> list[str]:
    return [f"{message} ({times}x, tuning included)." for message, times in sorted(counts.items())]


def one_openmp_thread() -> AbstractContextManager[Any]:
    """Unlike the limit on BLAS, this one holds only for the thread that sets it."""
    return _thread_pools().select(user_api="openmp").limit(limits=1)


def _set_conditions(undo: ExitStack) -> list[warnings.WarningMessage]:
    # A threaded BLAS adds in an order that depends on the number of cores.
    undo.enter_context(_thread_pools().select(user_api="blas").limit(limits=1))
    caught = undo.enter_context(warnings.catch_warnings(record=True))
    warnings.simplefilter("always")
    # scikit-learn's networks swallow Ctrl-C with this warning, and go on half-trained.
    warnings.filterwarnings("error", "Training interrupted by user")
    return caught


@cache
def _thread_pools() -> Any:
    import_module("sklearn")  # Its libraries must be loaded to be found.
    return ThreadpoolController()


def _message(warning: warnings.WarningMessage) -> str:
    if warning.category is ConvergenceWarning:
        return "A solver stopped at its iteration cap"
    return str(warning.message).rstrip(".")
