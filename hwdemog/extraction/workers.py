"""Where pages are read: on this thread, in other processes, or on a dask cluster.

Threads always drive the batch and keep the cache. A backend only carries one page's job away.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hwdemog import defaults
from hwdemog.errors import HwdemogError
from hwdemog.extraction.cluster import cluster
from hwdemog.extraction.digests import code_digest
from hwdemog.extraction.options import Options
from hwdemog.extraction.processes import process_pool
from hwdemog.extraction.reading import Item, Reading, Recipe, read
from hwdemog.images import Source
from hwdemog.plugins import inputs, registry
from hwdemog.plugins.plugin import Plugin

Reader = Callable[[Item, Recipe], Reading]

_LONG_BATCH = 0.4  # Seconds: about what processes take to start.


class _Order(NamedTuple):
    """A plugin as another process is told of it."""

    kind: str
    spec: str
    package: str
    digest: str | None
    is_file: bool


@contextmanager
def backend(options: Options, recipe: Recipe) -> Iterator[tuple[Reader, int]]:
    """A function that reads a page, and how many threads should call it."""
    must_move = options.scheduler or options.processes
    may_move = options.processes is None and options.threads > 1 and _is_built_in(recipe)
    if not (must_move or may_move):
        yield read, options.threads
        return
    orders = {(plugin.kind, plugin.full_spec): _order(plugin) for plugin in recipe.plugins}
    processes = options.threads if must_move else options.threads - 1  # This one takes a share.
    elsewhere = cluster(options.scheduler) if options.scheduler else process_pool(processes)
    with elsewhere as (call, threads):

        def read_elsewhere(item: Item, wanted: Recipe) -> Reading:
            if options.scheduler and isinstance(item, Source) and not item.draw:
                item = replace(item, content=Path(item.path).read_bytes())
            needed = [orders[plugin.kind, plugin.full_spec] for plugin in wanted.plugins]
            result = call(partial(_work, item, needed, wanted.signatures))
            if isinstance(result, HwdemogError):
                raise result
            _check_neighbours(result)
            return result

        if must_move:
            yield read_elsewhere, threads
        else:
            yield _here_and_elsewhere(read_elsewhere, options.threads), threads + 1


def _here_and_elsewhere(read_elsewhere: Reader, threads: int) -> Reader:
    """Read on threads, until the batch has proved long enough to repay other processes.

    Small pages are mostly Python's work, so their threads wait for the GIL. From then on, only one
    page at a time is read here.
    """
    cores = threading.Semaphore(threads)
    reading_here: set[int] = set()
    seconds_left = _LONG_BATCH * threads

    def read_somewhere(item: Item, wanted: Recipe) -> Reading:
        nonlocal seconds_left
        if seconds_left < 0 and reading_here and _can_travel(item, wanted):
            return read_elsewhere(item, wanted)
        with cores:
            start = time.perf_counter()
            reading_here.add(threading.get_ident())
            try:
                return read(item, wanted)
            finally:
                reading_here.remove(threading.get_ident())
                spent = time.perf_counter() - start
                seconds_left -= spent

    return read_somewhere


def _is_built_in(recipe: Recipe) -> bool:
    """Other plugins may count on sharing one process, so they move only when the user says so."""
    return all(plugin.package == defaults.PACKAGE for plugin in recipe.plugins)


def _can_travel(item: Item, recipe: Recipe) -> bool:
    """A file can, and so can a synthetic page whose drawing comes with the preparation."""
    if not isinstance(item, Source):
        return False
    draw = getattr(item.draw, "func", item.draw)
    return not draw or _top_package(draw) == _top_package(recipe.preparation.function)


def _top_package(function: object) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _order(plugin: Plugin) -> _Order:
    if not plugin.package:
        raise HwdemogError(f"Other processes cannot see {plugin.name}. Put it in a plugin file.")
    is_file = plugin.package in registry.registry().files
    digest = code_digest(plugin, portable=True)
    return _Order(plugin.kind, plugin.spec, plugin.package, digest, is_file)


def _work(item: Item, orders: list[_Order], signatures: bool) -> Reading | HwdemogError:
    try:
        preparation, *plugins = (_find(o) if o.is_file else _find_installed(o) for o in orders)
        features = [plugin for plugin in plugins if plugin.kind == "feature"]
        views = [plugin for plugin in plugins if plugin.kind == "view"]
        return read(item, Recipe(preparation, features, views, signatures))
    except HwdemogError as error:
        return error  # Raised again at home. Raising it here would fill the worker's log.


def _find(order: _Order) -> Plugin:
    try:
        if order.is_file:
            registry.load_plugin(order.package)
        plugin = registry.resolve(order.kind, order.spec)
    except HwdemogError as error:
        raise HwdemogError(
            f"A worker lacks the {order.kind} {order.spec}: put {order.package} on every worker. "
            f"{error}"
        ) from None
    if code_digest(plugin, portable=True) != order.digest:
        raise HwdemogError(f"A worker has another version of hwdemog or of {order.package}.")
    return plugin


_find_installed = cache(_find)  # Unlike a plugin file, these stay as they were imported.


def _check_neighbours(reading: Reading) -> None:
    """The modules that a plugin file imports must be the same there as here."""
    for package, files in reading.inputs.items():
        if package in registry.registry().files:
            for path in inputs.changed(files):
                if path.endswith(".py"):
                    raise HwdemogError(f"A worker has another version of {path}.")
