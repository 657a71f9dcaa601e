"""Whether a page is enough like the training pages for a model to answer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
lazy from sklearn.utils.extmath import randomized_svd

from hwdemog.arrays import FloatArray
from hwdemog.data import assign_folds
from hwdemog.extraction import Facts
from hwdemog.learning import Affine, ElementWise, Examples, balance_blocks, scale_rows

MOST_PAGES = 1500  # Enough for these statistics.
QUANTILES = np.array([0, 0.5, 0.75, 0.9, 0.95, 0.99])

HOW_TO_SEE = "`hwdemog inspect` shows what was measured."
UNLIKE = (
    f"Unlike the training pages: it may be another script, or have other marks on it. {HOW_TO_SEE}"
)
UPSIDE_DOWN = "The writing looks upside-down."
MIRRORED = "The writing looks mirrored, as on the back of a sheet, or is in another script."
_OTHER_TEXTURE = "Unlike the training pages: its marks differ in thickness or density."

_ROOT = ElementWise("sqrt")
_MOST_DIRECTIONS = 20
_WRITERS_A_DIRECTION = 8  # With far fewer directions than writers, no writer's own is among them.
_USUAL = 0.95  # The quantile of novelty from which the limit is set.
_NOVELTY_MARGIN = 1.25  # Hands from another country lie a fifth farther out.
_MARGIN_FOR_FEW = 5  # Over the number of pages: few give a rough quantile.
_FAMILIAR = 0.8  # Of the usual novelty: three training pages in four are as familiar.
_DOUBT_WEIGHT = 2  # So at the novelty limit, a page must be as upright as most training pages.
_TEXTURE_MARGIN = 2  # Times, either way.
_TEXTURE_ENDS = (0.01, 0.99)  # Quantiles, so that one odd page does not set the range.
_SHORT_PAGE = 0.05  # A quantile of the amount of writing.
_LEAST_SHARE = 1 / 3  # Of a short training page, or of a typical part. Of a line, three words.
_MOST_NOISY_OUTLINE = 10  # Median outlines. Where no floor shows, all is put down to chance.
_TINY = 1e-12  # Keeps from dividing by zero.


@dataclass(frozen=True, eq=False)
class Familiarity:
    """Summary statistics of the training pages; nothing of any one page.

    Writers differ widely, but mostly in a few ways, such as slant and roundness. Another script or
    a photograph is no farther from the mean, but differs in other ways. That is its novelty: its
    distance from the space of the principal directions, allowing for how little writing it has.
    """

    scaling: Affine  # Centres the features' square roots, and gives every block the same spread.
    principal_directions: FloatArray
    noisy_outline: float  # The amount of writing at which chance doubles that squared distance.
    novelty_quantiles: FloatArray  # Of held-out pages.
    novelty_limit: float
    pages: int
    least_outline: float
    texture_range: FloatArray  # The lowest and the highest stroke width and ink share.
    # From scaled features to a score for upside-down, and then one for each kind of mirror image.
    wrong_ways: Affine | None = None

    @property
    def knows_which_way_up(self) -> bool:
        return self.wrong_ways is not None and bool(self.wrong_ways.weights[:, 0].any())

    def shortage(self, outline: float) -> str | None:
        if outline >= self.least_outline:
            return None
        percent = int(100 * outline / self.least_outline)
        return f"Too little writing: {percent}% of the least that this model needs."

    def objection(self, vector: FloatArray, facts: Facts) -> str | None:
        """Why the model should not answer for such writing, however much there is of it."""
        lowest, highest = self.texture_range
        if (texture(facts) < lowest).any() or (texture(facts) > highest).any():
            return _OTHER_TEXTURE
        if self.novelty(vector, facts.outline) > self.novelty_limit:
            return UNLIKE
        return self.wrong_way(vector)

    def is_plainly_upright(self, vector: FloatArray, outline: float) -> bool:
        """Some turn of another script passes by chance, so a turned page must do more than pass."""
        assert self.wrong_ways is not None
        usual = np.interp(_USUAL, QUANTILES, self.novelty_quantiles)
        wrongness = self.wrong_ways(self.scaled(vector)).max()
        doubt = max(self.novelty(vector, outline) / usual - _FAMILIAR, 0)
        return bool(wrongness + _DOUBT_WEIGHT * doubt < 0)

    def wrong_way(self, vector: FloatArray) -> str | None:
        if self.wrong_ways is None:
            return None
        scores = self.wrong_ways(self.scaled(vector))
        if scores.max() <= 0:
            return None
        return UPSIDE_DOWN if scores.argmax() == 0 else MIRRORED

    def peers(self, vector: FloatArray, outline: float) -> float:
        """About how many training pages were at least as unusual as this one."""
        share = np.interp(self.novelty(vector, outline), self.novelty_quantiles, 1 - QUANTILES)
        return self.pages * float(share)

    def novelty(self, vector: FloatArray, outline: float) -> float:
        distance = _unexplained(self.scaled(vector), self.principal_directions)
        return float(distance / _chance_factor(self.noisy_outline, outline))

    def scaled(self, vectors: FloatArray) -> FloatArray:
        return self.scaling(_ROOT(vectors.astype(np.float64)))


def summarize(
    examples: Examples, textures: FloatArray, columns: Mapping[str, slice], pages: int
) -> Familiarity:
    """From some of the training pages and their views, which stand for so many `pages`."""
    assert examples.amounts is not None
    own = slice(len(examples.samples))
    parts = examples.parts
    _, scaling = balance_blocks(examples.values[own], columns, even_out=False)
    assert isinstance(scaling, Affine)
    scaled = scale_rows([_ROOT, scaling], examples.values)

    writers = len({sample.unit for sample in examples.samples})
    count = min(_MOST_DIRECTIONS, min(writers, scaled.shape[1]) // _WRITERS_A_DIRECTION)
    whole = ~np.isin(np.arange(len(scaled)), parts)
    half = (assign_folds(examples.samples, [1, 1], seed=0) == 0)[examples.pages]
    distances = np.empty(len(scaled))
    for side in (half, ~half):
        directions = _principal_directions(scaled[whole & ~side], count)
        distances[side] = _unexplained(scaled[side], directions)

    noisy_outline = _noisy_outline(distances, examples.amounts) if len(parts) else 0.0
    novelties = (distances / _chance_factor(noisy_outline, examples.amounts))[own]
    (thinnest, _), highest = np.quantile(textures, _TEXTURE_ENDS, axis=0)
    lowest = np.array([thinnest, 0])  # Words may lie any distance apart, as on a form.
    if len(parts):
        short = np.median(examples.amounts[parts])
    else:
        short = np.quantile(examples.amounts, _SHORT_PAGE)
    return Familiarity(
        scaling,
        _principal_directions(scaled[whole], count),
        noisy_outline,
        novelty_quantiles=np.quantile(novelties, QUANTILES),
        novelty_limit=np.quantile(novelties, _USUAL) * (_NOVELTY_MARGIN + _MARGIN_FOR_FEW / pages),
        pages=pages,
        least_outline=_LEAST_SHARE * float(short),
        texture_range=np.array([lowest / _TEXTURE_MARGIN, highest * _TEXTURE_MARGIN]),
    )


def texture(facts: Facts) -> FloatArray:
    return np.array([facts.stroke_width, facts.ink_share])


def _noisy_outline(distances: FloatArray, outlines: FloatArray) -> float:
    """Fit distance² = floor + noise / outline, with the least relative error."""
    terms = np.column_stack([np.ones_like(outlines), 1 / outlines])
    relative = terms / np.maximum(distances[:, None] ** 2, _TINY)
    floor, noise = np.linalg.lstsq(relative, np.ones(len(relative)))[0]
    most = _MOST_NOISY_OUTLINE * np.median(outlines)
    return float(np.clip(noise / max(floor, _TINY), 0, most))


def _chance_factor(noisy_outline: float, outlines: ArrayLike) -> FloatArray:
    return np.sqrt(1 + noisy_outline / np.maximum(outlines, 1))


def _principal_directions(rows: FloatArray, count: int) -> FloatArray:
    if not count:
        return np.empty((0, rows.shape[1]), np.float32)
    _, _, directions = randomized_svd(rows, count, random_state=0)
    return directions.astype(np.float32)


def _unexplained(scaled: FloatArray, directions: FloatArray) -> FloatArray:
    explained = scaled @ directions.T @ directions
    return np.linalg.norm(scaled - explained, axis=-1)
