"""Measure many pages. Every command comes through here."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from os import PathLike

import numpy as np
from numpy.typing import DTypeLike

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError, PageError
from hwdemog.extraction.cache import through_cache
from hwdemog.extraction.facts import Facts
from hwdemog.extraction.local import DescriptorStore
from hwdemog.extraction.measurements import Block, Measurements, ViewRow
from hwdemog.extraction.memory import reuse_large_blocks
from hwdemog.extraction.options import Options
from hwdemog.extraction.parallel import in_order
from hwdemog.extraction.reading import Item, Look, Reading, Recipe
from hwdemog.extraction.workers import backend
from hwdemog.files import PathArg
from hwdemog.images import Source, find_pages
from hwdemog.plugins.registry import PluginArg, PluginsArg, resolve, resolve_all

PagesArg = PathArg | Item | Iterable[PathArg | Item]


def gather_pages(pages: PagesArg) -> list[Item]:
    """Each `Page` as it is, and every page of each file or folder."""
    several = isinstance(pages, Iterable) and not isinstance(pages, str)
    items: list[Item] = []
    for each in pages if several else [pages]:  # type: ignore[union-attr]
        if isinstance(each, Item):
            items.append(each)
        elif isinstance(each, str | PathLike):
            items += find_pages([each])
        else:
            raise HwdemogError(
                f"Expected a path, or a Page from read_page, not {type(each).__name__}."
            )
    if not items:
        raise HwdemogError("No pages were given.")
    return items


def names_of(items: Sequence[Item]) -> list[str]:
    return [
        item.name if isinstance(item, Source) else f"page {number}"
        for number, item in enumerate(items, 1)
    ]


def measure_pages(
    items: Sequence[Item],
    recipe: Recipe,
    options: Options,
    *,
    names: Sequence[str] | None = None,
    viewed: Collection[int] | None = None,
    dtype: DTypeLike = np.float64,
) -> Measurements:
    """Measure every page. One that cannot be used is recorded, and never stops the others.

    `viewed` are the numbers of the pages that get the recipe's views: by default, all.
    """
    reuse_large_blocks()
    without_views = replace(recipe, views=())
    collector = _Collector(names or names_of(items), recipe, dtype)
    with (
        backend(options, recipe) as (read, threads),
        through_cache(read, recipe, options.cache) as read_or_recall,
    ):

        def attempt(row: int) -> Reading | PageError:
            wanted = recipe if viewed is None or row in viewed else without_views
            try:
                return read_or_recall(items[row], wanted)
            except PageError as error:
                return type(error)(str(error))  # Its traceback would keep the page in memory.
            except MemoryError:
                return PageError("There is not enough memory to measure it.")

        results = in_order(attempt, range(len(items)), threads, options.bar("Measuring pages"))
        for row, result in enumerate(results):
            collector.add(row, result)
    return collector.finish()


def measure_features(
    pages: PagesArg, features: PluginsArg, prepare: PluginArg, options: Options
) -> Measurements:
    """As a user names them. It is an error if no page at all can be used."""
    recipe = Recipe(resolve("preparation", prepare), resolve_all("feature", features))
    if not recipe.features:
        raise HwdemogError("Name at least one feature.")
    measurements = measure_pages(gather_pages(pages), recipe, options)
    if not measurements.readable:
        raise measurements.failures_error()
    return measurements


class _Collector:
    """Lays readings out as they arrive, so that they need not all be kept."""

    def __init__(self, names: Sequence[str], recipe: Recipe, dtype: DTypeLike) -> None:
        self.names = names
        self.recipe = recipe
        self.layout: list[Block] = []
        self.values: FloatArray = np.empty((len(names), 0), dtype)
        self.view_values: list[FloatArray] = []
        self.stores: list[DescriptorStore] = []
        self.facts: dict[int, Facts] = {}
        self.digests: dict[int, str] = {}
        self.views: dict[int, list[ViewRow]] = defaultdict(list)
        self.failures: dict[int, PageError] = {}

    def add(self, row: int, reading: Reading | PageError) -> None:
        if isinstance(reading, PageError):
            self.failures[row] = reading
            return
        if not self.digests:
            self._start(reading.page)
        self.digests[row] = reading.digest
        self.values[row] = self._place(row, reading.page, self.names[row])
        for view, looks in zip(self.recipe.views, reading.views, strict=False):
            for look in looks:
                view_row = len(self.names) + len(self.view_values)
                self.view_values.append(self._place(view_row, look, f"a view of {self.names[row]}"))
                self.views[row].append(ViewRow(view.spec, view_row))

    def finish(self) -> Measurements:
        self.values[list(self.failures)] = np.nan
        values = np.vstack([self.values, *self.view_values]) if self.view_values else self.values
        return Measurements(
            self.names,
            self.layout,
            values,
            self.stores,
            self.facts,
            self.digests,
            dict(self.views),
            self.failures,
        )

    def _start(self, first: Look) -> None:
        self.layout = self._layout_of(first)
        width = sum(block.width for block in self.layout if not block.local)
        self.values = np.empty((len(self.names), width), self.values.dtype)
        self.stores = [DescriptorStore(block.width) for block in self.layout if block.local]

    def _place(self, row: int, look: Look, name: str) -> FloatArray:
        """Keep a look's facts and local descriptors, and give its row of values."""
        self._check_layout(look, name)
        self.facts[row] = look.facts
        arrays = [array for blocks in look.features for array in blocks.values()]
        local = [array for array in arrays if array.ndim == 2]
        for store, descriptors in zip(self.stores, local, strict=True):
            store.add(row, descriptors)
        plain = [array for array in arrays if array.ndim == 1]
        return np.concatenate([[], *plain], dtype=self.values.dtype)

    def _layout_of(self, look: Look) -> list[Block]:
        return [
            Block(feature, name, array.shape[-1], array.ndim == 2)
            for feature, blocks in zip(self.recipe.features, look.features, strict=True)
            for name, array in blocks.items()
        ]

    def _check_layout(self, look: Look, name: str) -> None:
        layout = self._layout_of(look)
        if layout == self.layout:
            return
        pairs = zip(layout, self.layout, strict=False)
        odd = next((now for now, before in pairs if now != before), layout[-1])
        raise HwdemogError(
            f"The feature {odd.feature.name} must have one length, but has another "
            f"on {name} than on {self.names[min(self.digests)]}."
        )
