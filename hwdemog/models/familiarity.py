"""Whether a page is enough like the training pages for a model to answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.extraction import Facts
from hwdemog.models.steps import Affine, ElementWise, apply_steps

_ROOT = ElementWise("sqrt")


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Summary statistics of the training pages; nothing of any one page."""

    centre: FloatArray  # Of the features' square roots.
    scale: FloatArray  # Gives every block the same spread.
    farthest: float
    least_outline: float
    texture_range: FloatArray  # The lowest and the highest stroke width and ink share.

    def objection(self, values: FloatArray, facts: Facts) -> str | None:
        """Why the model should not answer for this page, if it should not."""
        low, high = self.texture_range
        if facts.outline < self.least_outline:
            share = facts.outline / self.least_outline
            return f"Too little writing: {int(100 * share)}% of the least that this model needs."
        if (facts.texture < low).any() or (facts.texture > high).any():
            return "Unlike the training pages: its marks differ in thickness or density."
        if _distances(values[None], self.centre, self.scale)[0] > self.farthest:
            return "Unlike the training pages: its shapes are far from any that the model saw."
        return None


def summarize(
    values: FloatArray, facts: Sequence[Facts], columns: Mapping[str, slice]
) -> Familiarity:
    roots = apply_steps([_ROOT], values[:: 1 + len(values) // 5000])
    centre, variances = roots.mean(axis=0), roots.var(axis=0)
    scale = np.zeros_like(centre)
    for block in columns.values():
        if spread := variances[block].sum():
            scale[block] = (spread * len(columns)) ** -0.5
    textures = np.quantile([each.texture for each in facts], [0.01, 0.99], axis=0)
    return Familiarity(
        centre,
        scale,
        farthest=1.5 * float(np.quantile(_distances(values, centre, scale), 0.99)),
        least_outline=float(np.quantile([each.outline for each in facts], 0.05)) / 3,
        texture_range=textures * [[1 / 2], [2]],
    )


def _distances(values: FloatArray, centre: FloatArray, scale: FloatArray) -> FloatArray:
    offsets = apply_steps([_ROOT, Affine(scale, -centre * scale)], values, np.float32)
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
