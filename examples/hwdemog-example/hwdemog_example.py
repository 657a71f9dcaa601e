"""A feature, a classifier, a protocol and a target for hwdemog."""

import random

import numpy as np

import hwdemog


def run_lengths(page: hwdemog.Page, *, longest: int = 32) -> dict[str, np.ndarray]:
    """How long the runs of ink are, across and down the page."""

    def histogram(ink: np.ndarray) -> np.ndarray:
        edges = np.flatnonzero(np.diff(ink, prepend=False, append=False))
        lengths = np.minimum(edges[1::2] - edges[::2], longest)
        return hwdemog.imaging.normalized(np.bincount(lengths - 1, minlength=longest))

    return {"runs_across": histogram(page.ink), "runs_down": histogram(page.ink.T)}


def forest(task: hwdemog.Task, *, trees: int = 50):
    """A class-balanced random forest."""
    from sklearn.ensemble import RandomForestClassifier  # In here, `hwdemog list` stays quick.

    return RandomForestClassifier(trees, class_weight="balanced", random_state=task.seed)


def holdout(samples: list[hwdemog.Sample], *, share: float = 0.3, seed: int = 0):
    """Test on a random share of the writers."""
    units = sorted({sample.unit for sample in samples})
    chosen = set(random.Random(seed).sample(units, round(share * len(units))))
    train = [sample for sample in samples if sample.unit not in chosen]
    test = [sample for sample in samples if sample.unit in chosen]
    yield hwdemog.Split("all", train, test, note=f"{len(chosen)} writers held out at random.")


def generation(fields: dict[str, str]) -> str | None:
    """The youngest age band against the oldest. Everyone else is left out."""
    return {"18-24": "young", "61+": "old"}.get(fields.get("agegroup") or fields.get("age", ""))


@hwdemog.hookimpl
def feature():
    return [run_lengths]


@hwdemog.hookimpl
def classifier():
    return [forest]


@hwdemog.hookimpl
def protocol():
    return [holdout]


@hwdemog.hookimpl
def target():
    return [generation]
