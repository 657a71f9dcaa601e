"""Choose some pages to stand for many."""

from collections.abc import Iterable
from itertools import zip_longest

import numpy as np

from hwdemog.data import Sample, grouped


def representative_pages(samples: Iterable[Sample], most: int) -> list[Sample]:
    """Up to `most` pages, by as many writers as can be, whatever order the pages come in.

    Every nth page would not do: with four pages a writer, it can miss a whole script.
    """
    rng = np.random.default_rng(0)
    ordered = sorted(samples, key=lambda sample: sample.name)
    shuffled = [ordered[i] for i in rng.permutation(len(ordered))]
    turns = zip_longest(*grouped(shuffled, lambda sample: sample.unit).values())
    chosen = [sample for turn in turns for sample in turn if sample][:most]
    return sorted(chosen, key=lambda sample: sample.name)
