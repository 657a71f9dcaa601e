"""Whether a page is enough like the training pages for a model to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.data import assign_folds
from hwdemog.extraction import Facts
from hwdemog.models.scorer import Examples
from hwdemog.models.steps import Affine, ElementWise, Step

_ROOT = ElementWise("sqrt")
_MOST_PAGES = 1500  # Enough for these statistics.
_MOST_STYLES = 20
_LEVELS = np.array([0, 0.5, 0.75, 0.9, 0.95, 0.99])


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Summary statistics of the training pages; nothing of any one page.

    Writers differ widely, but mostly in a few ways, such as slant and roundness. Another script,
    print or a photograph is no farther from the mean, but differs in other ways.
    """

    scaling: Affine  # Centres the features' square roots, and gives every block the same spread.
    styles: FloatArray  # The leading principal directions.
    strangeness: FloatArray  # Quantiles of held-out pages' distance from the space of those.
    pages: int
    least_outline: float
    texture_range: FloatArray  # The lowest and the highest stroke width and ink share.
    turned: Affine | None = None  # From scaled features; above 0 for a page the wrong way round.

    @property
    def steps(self) -> list[Step]:
        return [_ROOT, self.scaling]

    def objection(self, values: FloatArray, facts: Facts) -> str | None:
        """Why the model should not answer for this page, if it should not."""
        low, high = self.texture_range
        if facts.outline < self.least_outline:
            share = facts.outline / self.least_outline
            return f"Too little writing: {int(100 * share)}% of the least that this model needs."
        if (facts.texture < low).any() or (facts.texture > high).any():
            return "Unlike the training pages: its marks differ in thickness or density."
        if self._distance(values) > (1.15 + 5 / self.pages) * self.strangeness[-2]:
            return (
                "Unlike the training pages: it may be another script, print, or have other marks "
                "on it. `hwdemog inspect` shows what was measured."
            )
        if self.turned and self.turned(self.scaling(_ROOT(values))).max() > 0:
            return "The writing looks upside-down, or mirrored as on the back of a sheet."
        return None

    def peers(self, values: FloatArray) -> float:
        """About how many training pages were at least as unusual as this one."""
        return self.pages * float(np.interp(self._distance(values), self.strangeness, 1 - _LEVELS))

    def _distance(self, values: FloatArray) -> float:
        return float(_unexplained(self.scaling(_ROOT(values)), self.styles))


def summarize(pages: Examples, facts: Sequence[Facts], columns: Mapping[str, slice]) -> Familiarity:
    every = 1 + len(facts) // _MOST_PAGES
    roots = _ROOT(pages.values[::every].astype(np.float64))
    variances, scale = roots.var(axis=0), np.zeros(roots.shape[1])
    for block in columns.values():
        if np.ptp(roots[:, block], axis=0).any():
            scale[block] = (variances[block].sum() * len(columns)) ** -0.5
    scaling = Affine(scale, -roots.mean(axis=0) * scale)
    scaled, samples = scaling(roots), pages.samples[::every]

    # Far fewer directions than writers, so that no writer's own can be among them.
    count = min(_MOST_STYLES, len({sample.unit for sample in samples}) // 8, len(scale) // 8)

    def styles(rows: FloatArray) -> FloatArray:
        return np.linalg.svd(rows, full_matrices=False)[2][:count].astype(np.float32)

    half = assign_folds(samples, [1, 1], seed=0) == 0
    held_out = [_unexplained(scaled[side], styles(scaled[~side])) for side in (half, ~half)]
    textures = np.quantile([each.texture for each in facts], [0.01, 0.99], axis=0)
    return Familiarity(
        scaling,
        styles(scaled),
        strangeness=np.quantile(np.concatenate(held_out), _LEVELS),
        pages=len(facts),
        least_outline=float(np.quantile([each.outline for each in facts], 0.05)) / 3,
        texture_range=textures * [[1 / 2], [2]],
    )


def _unexplained(scaled: FloatArray, styles: FloatArray) -> FloatArray:
    return np.linalg.norm(scaled - scaled @ styles.T @ styles, axis=-1)
