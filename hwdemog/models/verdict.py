"""From a calibrated score to an answer that says how sure it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.errors import HwdemogError

CAUTION = (
    "Weak statistical evidence for research: it identifies no one, and is not validated for "
    "casework or for decisions about a person."
)
_STRENGTHS = ((100, "Moderately strong"), (10, "Moderate"), (2, "Weak"), (0, "Next to no"))


@dataclass(frozen=True)
class Verdict:
    """One model's answer for a page. Where it abstains, `reason` says why."""

    path: str
    target: str
    label: str | None = None
    probabilities: dict[str, float] | None = None
    likelihood_ratio: float | None = None  # For `label`, against the other classes.
    reason: str | None = None
    strength: str | None = None
    prior: dict[str, float] | None = None
    synthetic: bool = False  # Whether the model was trained on synthetic pages.
    unreadable: bool = False


def full_prior(classes: Sequence[str], stated: Mapping[str, float]) -> FloatArray:
    """The stated shares, with what is left divided equally among the other classes."""
    shares = np.array([stated.get(label, np.nan) for label in classes], float)
    unstated = np.array([label not in stated for label in classes])
    shares[unstated] = (1 - shares[~unstated].sum()) / max(unstated.sum(), 1)
    if not (shares > 0).all() or abs(shares.sum() - 1) > 0.015:
        raise HwdemogError(f"The priors of {', '.join(classes)} must be above 0 and add up to 1.")
    return shares / shares.sum()


def weigh(
    classes: Sequence[str], scores: FloatArray, prior: FloatArray, cap: float
) -> tuple[str, dict[str, float], float, str]:
    """The label, probabilities, likelihood ratio and a sentence, all from one capped score."""
    likelihoods = np.exp(scores - scores.max()).clip(1 / cap)
    posterior = likelihoods * prior / (likelihoods @ prior)

    def ratio(i: int) -> float:
        others = np.arange(len(classes)) != i
        return float(likelihoods[i] / np.average(likelihoods[others], weights=prior[others]))

    best, favoured = int(posterior.argmax()), int(likelihoods.argmax())
    times = ratio(favoured)
    word = next(word for least, word in _STRENGTHS if times >= least)
    other = classes[1 - favoured] if len(classes) == 2 else "the rest"
    sentence = (
        f"{word} evidence: such writing is {times:.1f} times as likely "
        f"for {classes[favoured]} as for {other}"
    )
    if math.isclose(times, cap):
        sentence += ", the most that the validation data can support"
    if best != favoured:
        sentence += ", but the prior outweighs it"
    probabilities = dict(zip(classes, posterior.tolist(), strict=True))
    return classes[best], probabilities, ratio(best), f"{sentence}."
