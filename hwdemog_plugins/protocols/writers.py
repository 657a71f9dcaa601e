"""Decide which writers train, validate and test."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hwdemog import HwdemogError, Sample, Split
from hwdemog.data import ROLES, assign_folds, grouped

Pick = Callable[[Sequence[Sample]], Sequence[Sample]]


def from_column(samples: Sequence[Sample]) -> Split | None:
    """The split in the data's own `split` column, if that is filled in."""
    for sample in samples:
        if sample.split not in (*ROLES, ""):
            raise HwdemogError(
                f"{sample.row or sample.name}: the split {sample.split!r} is not "
                "train, validation or test."
            )
    train, validation, test = ([s for s in samples if s.split == role] for role in ROLES)
    note = "The split is the data's own split column."
    if blank := sum(not sample.split for sample in samples):
        note += f" It is blank for {blank} pages, which are left out."
    return Split("all", train, test, validation, note) if blank < len(samples) else None


def draw(samples: Sequence[Sample], counts: tuple[int, int, int], seed: int) -> Split:
    """Draw these numbers of writers, or these proportions of all if there are too few.

    Each role gets the same mix of classes: an even one, where there are writers to spare.
    """
    pages = grouped(samples, lambda sample: sample.unit)
    firsts = [pages[unit][0] for unit in sorted(pages)]
    firsts = [firsts[i] for i in np.random.default_rng(seed).permutation(len(firsts))]
    used = [role for role, count in enumerate(counts) if count]

    if len(firsts) >= sum(counts) and all(
        len({s.label for s in own}) == 1 for own in pages.values()
    ):
        by_class = grouped(firsts, lambda sample: sample.label or "")
        turns = sorted((i, label) for label, own in by_class.items() for i in range(len(own)))
        chosen = sorted(turns[: sum(counts)], key=lambda turn: turn[::-1])
        # Dealing each role evenly along the list, which is sorted by class, stratifies it.
        deal = sorted(
            ((i + 0.5) / counts[role], role) for role in used for i in range(counts[role])
        )
        roles = {
            by_class[label][i].unit: role
            for (i, label), (_, role) in zip(chosen, deal, strict=True)
        }
        how = "in the stated numbers"
    else:
        folds = assign_folds(samples, [counts[role] for role in used], seed)
        roles = {sample.unit: used[fold] for sample, fold in zip(samples, folds, strict=True)}
        how = f"in the stated proportions, for want of {sum(counts)} known writers"

    train, validation, test = ([s for s in samples if roles.get(s.unit) == r] for r in range(3))
    drawn = " / ".join(str(list(roles.values()).count(role)) for role in range(3))
    note = (
        f"Not the official split: writers were drawn with seed {seed}, {how} "
        f"({drawn} train / validation / test)."
    )
    return Split("all", train, test, validation, note)


def task(name: str, writers: Split, train: Pick, test: Pick | None = None) -> Split:
    """Some of the writers' pages. Validation pages are like the training pages."""
    pages = train(writers.train), (test or train)(writers.test), train(writers.validation)
    if not pages[0] or not pages[1]:
        side = "test" if pages[0] else "training"
        return Split(name, (), (), note=f"the data has no {side} pages in its script or text")
    return replace(writers, name=name, train=pages[0], test=pages[1], validation=pages[2])


def having(**fields: str) -> Pick:
    """Picks the pages with these values."""
    return lambda samples: [s for s in samples if fields.items() <= s.fields.items()]
