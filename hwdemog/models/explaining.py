"""How far each word moves a model's score.

Erasing each word in turn would take a pass over the whole page for every word. But most
descriptors are histograms, so a page's is close to the mean of its words' own, weighted by their
outlines. Each word is therefore measured alone, once, and is then left out of that mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import ByteArray, FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.extraction import Measurements, Options, measure_pages
from hwdemog.models.judging import recipe_for
from hwdemog.models.odds import ratios_by_class
from hwdemog.models.trained import Trained
from hwdemog.models.words import Word, find_words
from hwdemog.pages import Page

_MARGIN = 24  # Pixels of paper round a word. More costs time, and is no truer to erasing it.
_SOFT_EDGE = 2  # Pixels beyond the ink in which a stroke's grey fades out.
_PAPER = 255


class Explanation(NamedTuple):
    """What a model responded to on a page.

    Attributes
    ----------
    page : Page
    words : list of Word
        Each has its `box` in ``page.ink``, and its `ink` over that box.
    effects : array of shape (words, classes)
        About how much each word adds to the log odds for each class: what they would lose if it
        were erased. For a numeric target there is one column, in the target's unit.
    """

    page: Page
    words: list[Word]
    effects: FloatArray


def explain(page: Page, models: Sequence[Trained]) -> list[Explanation]:
    """Estimate how far each word of a page moves each model's score.

    Parameters
    ----------
    page : Page
        The right way up, and from the models' own preparation.
    models : list of Model

    Returns
    -------
    list of Explanation
        One for each model. A word that cannot be measured alone has no effect, and nor has the
        only word of a page.

    Examples
    --------
    >>> model = hwdemog.train("hog", data="my_data", classifier="ridge")
    >>> (found,) = hwdemog.models.explain(hwdemog.read_page("scan.png"), [model])
    >>> found.effects.shape == (len(found.words), 2)
    True
    """
    for model in models:
        if page.preparation not in (None, model.preparation.full_spec):
            raise HwdemogError(f"Read the page with prepare={model.preparation.full_spec!r}.")
    if not models:
        return []
    words = find_words(page)
    alone = [_alone(word, page) for word in words]
    measurements = measure_pages(alone, recipe_for(models), Options(cache=False))
    return [Explanation(page, words, _effects(model, measurements)) for model in models]


def _alone(word: Word, page: Page) -> Page:
    def grey() -> ByteArray:
        near = kernels.dilate(word.ink.view(np.uint8), _SOFT_EDGE)
        own = np.where(near, page.grey[word.box.window], _PAPER)
        return np.pad(own, _MARGIN, constant_values=_PAPER)

    return Page(np.pad(word.ink, _MARGIN), grey=grey)


def _effects(model: Trained, words: Measurements) -> FloatArray:
    effects = np.zeros((len(words.names), len(model.classes) or 1))
    rows = words.readable
    if len(rows) < 2:
        return effects
    vectors = model.predictor.vectors(words.only(model.features), rows)
    outlines = words.amounts(rows)[:, None]
    outline = float(outlines.sum())
    weighted = outlines * vectors
    total = weighted.sum(axis=0, keepdims=True)
    with_all = total / outline
    without_each = (total - weighted) / (outline - outlines)
    score = _scores(model, with_all, outline)
    effects[rows] = np.subtract(score, _scores(model, without_each, outline))
    return effects


def _scores(model: Trained, vectors: FloatArray, outline: float) -> FloatArray:
    """The log odds for each class as they are stated, but with no cap; or the predicted number."""
    if not model.classes:
        return model.predictor.scores(vectors)
    logs = model.predictor.log_probabilities(vectors, outline)
    return np.log(ratios_by_class(model.discount * logs))
