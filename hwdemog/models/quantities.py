"""An examiner's measurements of pages, and their range among a model's training writers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hwdemog import defaults
from hwdemog.data import Sample
from hwdemog.errors import HwdemogError
from hwdemog.extraction import Item, Options, Recipe, measure_pages
from hwdemog.learning.sampling import representative_pages
from hwdemog.plugins import registry
from hwdemog.plugins.plugin import Plugin
from hwdemog.plugins.quantity import Quantity

_MOST_PAGES = 100  # Five lie beyond each end of a range. More would be a long wait.
_LEAST_PAGES = 10  # With fewer, the ends of a range would be single writers' own values.
_QUANTILES = (0.05, 0.5, 0.95)


class Range(NamedTuple):
    """Nine training pages in ten lie from `low` to `high`."""

    low: float
    median: float
    high: float


def quantities() -> Mapping[str, Quantity]:
    """The title, unit and meaning of each measurement."""
    return _feature().quantities


def measure_quantities(
    items: Sequence[Item], preparation: Plugin, options: Options
) -> list[dict[str, float]]:
    """For each page, the quantities that it has something to show for."""
    recipe = Recipe(preparation, [_feature()], signatures=False)
    found: list[dict[str, float]] = [{} for _ in items]
    try:
        measurements = measure_pages(items, recipe, options)
    except HwdemogError:  # A preparation need not say where the ink lies, and sizes need that.
        return found
    described = quantities()
    for row in measurements.readable:
        values = zip(measurements.blocks, measurements.values[row].tolist(), strict=True)
        found[row] = {name: value for name, value in values if value != described[name].missing}
    return found


def training_ranges(
    samples: Sequence[Sample], preparation: Plugin, options: Options
) -> dict[str, Range]:
    sources = [sample.source for sample in representative_pages(samples, _MOST_PAGES)]
    pages = measure_quantities(sources, preparation, options)
    ranges = {}
    for name in quantities():
        values = [page[name] for page in pages if name in page]
        if len(values) >= _LEAST_PAGES:
            ranges[name] = Range(*np.quantile(values, _QUANTILES).tolist())
    return ranges


def _feature() -> Plugin:
    return registry.resolve("feature", defaults.MEASUREMENTS)
