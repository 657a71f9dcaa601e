"""What the early layers of a pretrained network make of the writing."""

from typing import Any

import numpy as np

from hwdemog import Page, cites, kernels
from hwdemog.arrays import Blocks, BoolArray, FloatArray
from hwdemog_plugins.features.shrinking import ink_shares
from hwdemog_plugins.features.weights import DEFAULT_MODEL, load_resnet, sha256_of

_SHRINK = 2
_CELLS = (4, 8)  # The side, in pixels of the network's input, of a place in each stage.


@cites("he2015", "wightman2021")
def network(
    page: Page, *, model: str = DEFAULT_MODEL, folder: str | None = None, sha256: str | None = None
) -> Blocks:
    """Covariances at the ink of two stages of a pretrained ResNet-18 (10,336 values).

    The weights are those of `model` on the Hugging Face hub, or else those in `folder`. `sha256` is
    the start of their hash, which is filled in if it is not given.
    """
    resnet = load_resnet(model, folder, sha256 or sha256_of(model, folder))
    ink = np.rint(255 * ink_shares(page, _SHRINK)) / 255  # In 8 bits, like a photograph.
    stages = zip(resnet.activations(ink), _CELLS, strict=True)
    return {
        f"stage_{number}": _root_of_covariance(activations[_inked(ink, cell)])
        for number, (activations, cell) in enumerate(stages, start=1)
    }


def _pin(model: str, folder: str | None, sha256: str | None) -> dict[str, Any]:
    return {"sha256": sha256 or sha256_of(model, folder)}


network.pin = _pin  # type: ignore[attr-defined]


def _inked(ink: FloatArray, cell: int) -> BoolArray:
    """Which squares of `cell` pixels hold any ink."""
    _, highs = kernels.pool_extremes((ink > 0).view(np.uint8), cell)
    return highs > 0


def _root_of_covariance(samples: FloatArray) -> FloatArray:
    """The upper triangle of its matrix square root, which evens out strong and weak directions."""
    count = max(len(samples), 1)
    centred = samples - samples.sum(axis=0, dtype=np.float64) / count
    variances, directions = np.linalg.eigh(centred.T @ centred / count)
    root = directions * np.sqrt(variances.clip(min=0)) @ directions.T
    return root[np.triu_indices(len(root))]
