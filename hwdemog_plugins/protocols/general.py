"""Protocols for any data set."""

from collections.abc import Iterator, Sequence
from itertools import compress

from hwdemog import HwdemogError, Sample, Split
from hwdemog.data import assign_folds, class_counts
from hwdemog_plugins.protocols.writers import from_column

_GROUP_HINT = (
    " Pages with one value in the column group stay together. If it is a label, rename it."
)


def cv(
    samples: Sequence[Sample], *, folds: int = 5, repeats: int = 3, seed: int = 0
) -> Iterator[Split]:
    """Repeated, stratified cross-validation by writer or group."""
    if folds < 2 or repeats < 1:
        raise HwdemogError("cv needs 2 or more folds, and 1 or more repeats.")
    if (units := len({sample.unit for sample in samples})) < folds:
        raise HwdemogError(
            f"{folds} folds need {folds} writers or groups, and there are {units}: "
            f"{class_counts(samples)}.{_GROUP_HINT * bool(samples[0].group)}"
        )
    note = f"{folds}-fold cross-validation by writer or group, {repeats}x, with seed {seed}."
    for repeat in range(repeats):
        fold_of = assign_folds(samples, [1] * folds, seed * 1000 + repeat)
        for fold in sorted(set(fold_of)):
            train, test = (list(compress(samples, (fold_of == fold) == side)) for side in (0, 1))
            yield Split("all", train, test, note=note)


def given(samples: Sequence[Sample], unlabelled: Sequence[Sample] = ()) -> Iterator[Split]:
    """The data's own split column: train, validation and test."""
    split = from_column([*samples, *unlabelled])
    if not split or not split.train or not split.test:
        raise HwdemogError("The protocol given needs a column split that says train and test.")
    yield split
