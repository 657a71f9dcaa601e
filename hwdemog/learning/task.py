"""What a classifier is fitted on, and what it may know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import FloatArray, IntArray
from hwdemog.data import Sample
from hwdemog.learning.folds import Folds, inner_folds

_PART = 0.5  # Of a page's writing. A broad pen can hide a third of the outline.


@dataclass(frozen=True)
class Task:
    """What a classifier plugin is told. Its estimator's `fit` then gets the training rows.

    Attributes
    ----------
    seed : int
    folds : list of (int array, int array)
        Inner folds of the training rows, ready for ``cv=``. No writer is on two sides.
    columns : dict of str to slice
        The columns of each block of features.
    validation : (array, array) or None
        The values and targets of the protocol's validation set.
    numeric : bool
        Whether the targets are numbers to regress on. Otherwise they are classes 0, 1, ...
    groups : int array
        Each row's writer, or group of writers.
    pages : int array
        For each row, the row of the page that it shows. Views follow the pages.
    views : str array
        For each row, the view plugin that made it, or ``""`` for a page itself.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifierCV
    >>> def tuned_ridge(task):
    ...     "A ridge classifier, tuned on held-out writers."
    ...     return RidgeClassifierCV(cv=task.folds, class_weight="balanced")
    >>> hwdemog.testing.check_classifier(tuned_ridge)
    """

    seed: int
    folds: Folds
    columns: Mapping[str, slice]
    validation: tuple[FloatArray, NDArray[Any]] | None = None
    numeric: bool = False
    groups: IntArray | None = None
    pages: IntArray | None = None
    views: NDArray[np.str_] | None = None


class Examples(NamedTuple):
    """Labelled rows: first one for each page, and then the pages' views."""

    samples: Sequence[Sample]  # Of the pages.
    values: FloatArray
    viewed: Sequence[int] = ()  # For each view, the row of its page.
    views: Sequence[str] = ()  # And its plugin.
    amounts: FloatArray | None = None  # Of writing, for every row.

    @property
    def pages(self) -> IntArray:
        """For every row, the row of the page that it shows."""
        return np.array([*range(len(self.samples)), *self.viewed], int)

    @property
    def parts(self) -> IntArray:
        """The rows of the views that show only a part of their page."""
        if self.amounts is None:
            return np.empty(0, int)
        return np.flatnonzero(self.amounts < _PART * self.amounts[self.pages])

    def targets(self, classes: Sequence[str]) -> NDArray[Any]:
        """For every row, the number of its class; or its value, where there are no classes."""
        if classes:
            own = np.array([classes.index(str(sample.label)) for sample in self.samples])
        else:
            own = np.array([sample.value for sample in self.samples], float)
        return own[self.pages]

    def subset(self, rows: IntArray) -> Examples:
        """These rows, in rising order. They must hold the page of each view among them."""
        count = len(self.samples)
        pages = rows[rows < count]
        views = rows[rows >= count] - count
        return Examples(
            [self.samples[page] for page in pages],
            self.values[rows],
            np.searchsorted(pages, [self.viewed[view] for view in views]).tolist(),
            [self.views[view] for view in views],
        )


def make_task(
    train: Examples,
    validation: Examples | None,
    classes: Sequence[str],
    columns: Mapping[str, slice],
    seed: int,
) -> Task:
    pages = train.pages
    folds: Folds = [
        (np.flatnonzero(np.isin(pages, inner)), np.flatnonzero(np.isin(pages, held_out)))
        for inner, held_out in inner_folds(train.samples, seed)
    ]
    _, groups = np.unique([sample.unit for sample in train.samples], return_inverse=True)
    return Task(
        seed,
        folds,
        columns,
        validation=(validation.values, validation.targets(classes)) if validation else None,
        numeric=not classes,
        groups=groups[pages],
        pages=pages,
        views=np.array([""] * len(train.samples) + list(train.views)),
    )
