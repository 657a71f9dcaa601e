"""Splits, and drawing them so that no writer is on two sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hwdemog.arrays import IntArray
from hwdemog.data.sample import Sample
from hwdemog.errors import HwdemogError, some

ROLES = ("train", "validation", "test")


@dataclass(frozen=True)
class Split:
    """One fold of the task `name`. With nothing to train or test on, the task is skipped."""

    name: str
    train: Sequence[Sample]
    test: Sequence[Sample]
    validation: Sequence[Sample] = ()
    note: str = ""  # How it was made, or why it is empty.
    official: bool = False  # Whether these are the very writers of a published protocol.

    def roles(self) -> Iterator[tuple[str, Sample]]:
        for role in ROLES:
            for sample in getattr(self, role):
                yield role, sample


def check_apart(split: Split) -> None:
    """Refuse a split that has a page, writer or group on two sides."""
    sides: dict[tuple[str, str], str] = {}
    shared: dict[str, str] = {}
    for role, sample in split.roles():
        ties = {"page": sample.name, "writer": sample.writer, "group": sample.group}
        for tie, value in ties.items():
            name = f"{tie} {value}"
            if value and (other := sides.setdefault((sample.database, name), role)) != role:
                shared[name] = f"{name} ({other} and {role})"
    if shared:
        raise HwdemogError(
            f"The split {split.name} shares {some(shared.values())}. A model would recognise the "
            "writer instead of the trait. Move all of each one's pages to one side."
        )


def assign_folds(samples: Sequence[Sample], shares: Sequence[float], seed: int) -> IntArray:
    """A fold number for each sample: units stay whole, and each class is divided by `shares`."""
    _, units = np.unique([sample.unit for sample in samples], return_inverse=True)
    _, classes = np.unique([str(sample.label) for sample in samples], return_inverse=True)
    holdings = np.zeros((units.max() + 1, classes.max() + 1))
    np.add.at(holdings, (units, classes), 1)
    holdings /= holdings.sum(axis=0)

    wanted = np.array(shares, float)
    filled = np.zeros((len(shares), holdings.shape[1]))
    folds = np.empty(len(holdings), int)
    for unit in np.random.default_rng(seed).permutation(len(holdings)):
        # The fold with the least of this unit's classes; among equals, the emptiest.
        crowding = ((filled + holdings[unit] / 2) * holdings[unit]).sum(axis=1) / wanted
        folds[unit] = np.lexsort((filled.sum(axis=1) / wanted, crowding.round(15)))[0]
        filled[folds[unit]] += holdings[unit]
    return folds[units]
