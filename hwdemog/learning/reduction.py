"""Leave the classifier fewer columns. A reducer may look at labels, so each fold fits its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hwdemog.learning.task import Examples, make_task
from hwdemog.plugins.plugin import Plugin
lazy from hwdemog.learning.estimators import fit_estimator


def fit_reducer(
    reducer: Plugin,
    classes: Sequence[str],
    train: Examples,
    columns: Mapping[str, slice],
    seed: int,
) -> Any:
    """Its transformer, fitted on the pages and not on their views."""
    pages = train.subset(np.arange(len(train.samples)))
    task = make_task(pages, None, classes, columns, seed)
    transformer = reducer(task)
    fit_estimator(transformer, pages.values, pages.targets(classes), task)
    return transformer


def reduced(transformer: Any, examples: Examples) -> Examples:
    values = np.asarray(transformer.transform(examples.values), np.float32)
    is_table = values.ndim == 2 and len(values) == len(examples.values) and values.size
    if not is_table or not np.isfinite(values).all():
        raise ValueError("a reducer must give one row of finite values for each row")
    return examples._replace(values=values)
