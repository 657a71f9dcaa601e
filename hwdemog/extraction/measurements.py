"""What has been measured on a batch of pages."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError, PageError, some
from hwdemog.extraction.facts import Facts
from hwdemog.extraction.local import DescriptorStore
from hwdemog.plugins.plugin import Plugin


class Block(NamedTuple):
    """One named array of a feature."""

    feature: Plugin
    name: str
    width: int
    local: bool  # Whether it holds any number of rows of that width, and not one.


class ViewRow(NamedTuple):
    view: str  # The plugin's name, with any parameters.
    row: int


@dataclass(frozen=True)
class Measurements:
    """Row i belongs to page i, and the views follow. A page that failed has a row of NaN."""

    names: Sequence[str]  # Of the pages.
    layout: Sequence[Block]
    values: FloatArray  # The blocks that are not local, side by side.
    stores: Sequence[DescriptorStore]  # One for each local block.
    facts: Mapping[int, Facts]
    digests: Mapping[int, str]  # Of each page's file.
    views: Mapping[int, Sequence[ViewRow]]  # By the row of their page.
    failures: Mapping[int, PageError]
    notes: Sequence[str] = ()

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each page's row, by its name."""
        return {name: row for row, name in enumerate(self.names)}

    @property
    def readable(self) -> list[int]:
        """The rows of the pages that did not fail."""
        return list(self.digests)

    @property
    def blocks(self) -> dict[str, slice]:
        """The columns of `values` that each block takes."""
        slices = {}
        start = 0
        for title, block in self._titled(local=False):
            slices[title] = slice(start, start + block.width)
            start += block.width
        return slices

    @property
    def local(self) -> dict[str, DescriptorStore]:
        titles = [title for title, _ in self._titled(local=True)]
        return dict(zip(titles, self.stores, strict=True))

    def amounts(self, rows: Sequence[int]) -> FloatArray:
        """How much writing each row shows."""
        return np.array([self.facts[row].outline for row in rows], float)

    def lone_store(self) -> DescriptorStore:
        if len(self.layout) > 1:
            raise HwdemogError("A local feature has many rows for each page. Extract it alone.")
        return self.stores[0]

    def descriptors(self) -> list[FloatArray]:
        """Of a lone local feature, for each page. One that failed has a row of NaN."""
        store = self.lone_store()
        return [
            np.full((1, store.width), np.nan) if row in self.failures else store.read(row)
            for row in range(len(self.names))
        ]

    def column_names(self, *, local: bool = False) -> list[str]:
        return [f"{title}[{i}]" for title, block in self._titled(local) for i in range(block.width)]

    def only(self, features: Sequence[Plugin]) -> Measurements:
        """The same pages with some of the features, in this order."""
        chosen = [
            block
            for feature in features
            for block in self.layout
            if block.feature.full_spec == feature.full_spec
        ]
        if chosen == list(self.layout):
            return self
        plain = [block for block in self.layout if not block.local]
        local = [block for block in self.layout if block.local]
        slices = list(self.blocks.values())
        columns = [
            self.values[:, slices[plain.index(block)]] for block in chosen if not block.local
        ]
        stores = [self.stores[local.index(block)] for block in chosen if block.local]
        values = np.hstack([self.values[:, :0], *columns])
        return replace(self, layout=chosen, values=values, stores=stores)

    def skipped(self) -> list[dict[str, str]]:
        return [{"path": self.names[row], "reason": str(why)} for row, why in self.failures.items()]

    def failures_error(self) -> PageError:
        reasons = (f"{each['path']} ({each['reason'].rstrip('.')})" for each in self.skipped())
        count = f"{len(self.failures)} of {len(self.names)}"
        return PageError(f"{count} pages cannot be used: {some(reasons)}.")

    def _titled(self, local: bool) -> Iterator[tuple[str, Block]]:
        """The local blocks or the others, each under a title that no other has."""
        uses = Counter(block.name for block in self.layout)
        for block in self.layout:
            if block.local != local:
                continue
            if block.name == block.feature.name:
                yield block.feature.spec, block
            elif uses[block.name] > 1:
                yield f"{block.feature.spec}.{block.name}", block
            else:
                yield block.name, block
