"""Recall what has been measured before, and measure only the rest.

A page has one entry for its facts and one for each feature, and each view plugin has the same.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from hwdemog.errors import NoWritingError
from hwdemog.extraction.cache_files import CacheFolder, Entry
from hwdemog.extraction.digests import code_digest, drawing_digest, source_digest
from hwdemog.extraction.facts import Facts
from hwdemog.extraction.reading import Item, Look, Reading, Recipe
from hwdemog.extraction.workers import Reader
from hwdemog.images import Source
from hwdemog.plugins.inputs import inputs_of
from hwdemog.plugins.plugin import Plugin

_Entries = list[Entry | None]  # Of the facts, and then of each feature.


@contextmanager
def through_cache(read: Reader, recipe: Recipe, enabled: bool) -> Iterator[Reader]:
    """A reader that also gives each file's digest, for this recipe or a part of it."""
    cache = _Cache(read, recipe, CacheFolder()) if enabled else None

    def read_or_recall(item: Item, wanted: Recipe) -> Reading:
        if not isinstance(item, Source):
            return read(item, wanted)
        digest = source_digest(item)
        reading = cache.reading(item, digest, wanted) if cache else read(item, wanted)
        return reading._replace(digest=digest)

    try:
        yield read_or_recall
    finally:
        if cache:
            cache.folder.trim()


class _Cache:
    def __init__(self, read: Reader, recipe: Recipe, folder: CacheFolder) -> None:
        self.read = read
        self.folder = folder
        self.loading = threading.Lock()  # Threads would trade the GIL at every small read.
        self.codes = {(each.kind, each.full_spec): code_digest(each) for each in recipe.plugins}

    def reading(self, source: Source, digest: str, recipe: Recipe) -> Reading:
        page = f"{digest} {drawing_digest(source)} {recipe.signatures}"
        views: list[Plugin | None] = [None, *recipe.views]
        with self.loading:
            found = [self._load(page, recipe, view) for view in views]
        own_facts = found[0][0]
        if own_facts and own_facts.blank:
            raise NoWritingError(own_facts.blank)
        if not all(all(entries) for entries in found):
            self._fill(found, source, digest, page, recipe)
        (own,), *others = (_looks(entries) for entries in found)
        return Reading(own, others, {})

    def _load(self, page: str, recipe: Recipe, view: Plugin | None) -> _Entries:
        features: list[Plugin | None] = [None, *recipe.features]
        keys = (self._key(page, [recipe.preparation, view, feature]) for feature in features)
        return [self.folder.load(key) if key else None for key in keys]

    def _fill(
        self, found: list[_Entries], source: Source, digest: str, page: str, recipe: Recipe
    ) -> None:
        """Measure the features and views that lack an entry, and store them."""
        columns = [i for i in range(1, len(found[0])) if not all(row[i] for row in found)]
        rows = [i for i in range(1, len(found)) if not all(found[i])]
        lacking = replace(
            recipe,
            features=[recipe.features[i - 1] for i in columns],
            views=[recipe.views[i - 1] for i in rows],
        )

        def store(entry: Entry, plugins: Sequence[Plugin | None]) -> None:
            key = self._key(page, plugins)
            if key and source_digest(source) == digest:  # The file may have changed meanwhile.
                self.folder.store(key, entry)

        try:
            fresh = self.read(source, lacking)
        except NoWritingError as error:
            if found[0][0] is None:
                inputs = inputs_of(recipe.preparation.package)
                store(Entry([], inputs, blank=str(error)), [recipe.preparation, None, None])
            raise

        views = zip([0, *rows], [None, *lacking.views], [[fresh.page], *fresh.views], strict=True)
        for row, view, looks in views:
            contents = _arrays(looks, len(columns))
            features = zip([0, *columns], [None, *lacking.features], contents, strict=True)
            for column, feature, arrays in features:
                if found[row][column] is None:
                    plugins = [recipe.preparation, view, feature]
                    packages = [fresh.inputs[plugin.package] for plugin in plugins if plugin]
                    entry = Entry(arrays, {k: v for own in packages for k, v in own.items()})
                    found[row][column] = entry
                    store(entry, plugins)

    def _key(self, page: str, plugins: Sequence[Plugin | None]) -> str | None:
        """None where one of them is a bare function, whose code cannot be identified."""
        parts = [page]
        for plugin in filter(None, plugins):
            code = self.codes[plugin.kind, plugin.full_spec]
            if code is None:
                return None
            parts += [plugin.kind, plugin.full_spec, code]
        return "\0".join(parts)


def _arrays(looks: Sequence[Look], features: int) -> Iterator[list[dict[str, Any]]]:
    """What each entry holds, in the order of `_Entries`."""
    yield [{name: np.asarray(v) for name, v in look.facts._asdict().items()} for look in looks]
    for feature in range(features):
        yield [look.features[feature] for look in looks]


def _looks(entries: _Entries) -> list[Look]:
    by_look = zip(*(entry.arrays for entry in entries if entry), strict=True)
    return [Look(_facts(facts), features) for facts, *features in by_look]


def _facts(arrays: dict[str, Any]) -> Facts:
    plain = {name: array if array.ndim else array.item() for name, array in arrays.items()}
    return Facts(**plain)
