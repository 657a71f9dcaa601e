"""Gather items under their keys."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable


def grouped[T, K: Hashable](items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items under each key, with the keys in order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
