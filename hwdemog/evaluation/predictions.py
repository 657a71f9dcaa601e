"""What a run predicts. Every score and report is computed from these rows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hwdemog.data import grouped
from hwdemog.models import log_softmax


class Prediction(NamedTuple):
    task: str
    fold: int
    path: str
    digest: str  # Of the page's file.
    writer: str
    unit: str
    label: str  # Empty if it is not known.
    probabilities: tuple[float, ...]  # Of each class, in alphabetical order, under equal priors.
    fields: Mapping[str, str]


def per_writer(rows: Sequence[Prediction]) -> list[Prediction]:
    """A row for each writer in each fold, with the mean of their pages' scores."""
    writers = grouped(rows, lambda r: (r.task, r.fold, r.fields.get("database"), r.writer, r.label))
    scores = [np.log([row.probabilities for row in own]).mean(axis=0) for own in writers.values()]
    means = np.exp(log_softmax(np.array(scores))).tolist()
    return [
        own[0]._replace(probabilities=tuple(mean))
        for own, mean in zip(writers.values(), means, strict=True)
    ]
