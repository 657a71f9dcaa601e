"""A synthetic page that a model carries, to notice when what it relies on has changed.

Descriptors keep their definitions, so on the stored ink they must give what they gave. A
preparation may get better at telling writing from other marks, so the whole chain gets more room.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from hwdemog.arrays import ByteArray, FloatArray
from hwdemog.errors import HwdemogError, PageError
from hwdemog.extraction import Item, Measurements, Options, Recipe, measure_pages
from hwdemog.images import Scan
from hwdemog.learning import Predictor
from hwdemog.pages import Page
from hwdemog.plugins.plugin import Plugin

# How far a block of values may move, as a share of its length.
CLOSE = 3e-3  # A faster kernel may round one oBIF label in a thousand another way.
LOOSE = 0.1

_INK_LEVEL = 128
_SAME_ANSWER = 1e-5
_ADVICE = "Train it again, or install the versions that its card names."

Memo = dict[tuple[object, ...], Measurements]  # Lets several models share one measurement.


@dataclass(frozen=True, eq=False)
class Probe:
    image: ByteArray
    on_ink: FloatArray | None  # The features of the image's ink, with no preparation.
    prepared: FloatArray | None  # Through the whole chain, if the preparation takes such a page.
    tolerance: float  # For `prepared`.
    vector: FloatArray  # Something for the classifier, and what it made of that.
    answer: FloatArray


def make_probe(preparation: Plugin, features: Sequence[Plugin], predictor: Predictor) -> Probe:
    image = draw_loops()
    recipe = Recipe(preparation, features, signatures=False)
    on_ink = _measure(ink_page(image), recipe)
    if on_ink.failures:
        raise PageError(f"A model is checked on a small drawn page. {on_ink.failures[0]}")
    prepared = _measure(Scan(image), recipe)
    (vector,) = predictor.vectors(on_ink, [0])
    return Probe(
        image,
        np.concatenate(_blocks(on_ink)),
        None if prepared.failures else np.concatenate(_blocks(prepared)),
        LOOSE,
        vector,
        _answer(predictor, vector),
    )


def check_probe(
    probe: Probe, preparation: Plugin, features: Sequence[Plugin], predictor: Predictor, memo: Memo
) -> None:
    recipe = Recipe(preparation, features, signatures=False)
    key = probe.image.tobytes(), *(plugin.full_spec for plugin in recipe.plugins)

    def measured(item: Item) -> Measurements:
        if (type(item), *key) not in memo:
            memo[type(item), *key] = _measure(item, recipe)
        return memo[type(item), *key]

    if probe.on_ink is not None:
        feature = _moved(measured(ink_page(probe.image)), probe.on_ink, CLOSE, features)
        if feature:
            raise HwdemogError(f"the feature {feature} has changed since it was trained. {_ADVICE}")
    if probe.prepared is not None:
        feature = _moved(measured(Scan(probe.image)), probe.prepared, probe.tolerance, features)
        if feature:
            suspects = f"the feature {feature} or " if probe.on_ink is None else ""
            raise HwdemogError(
                f"{suspects}the preparation {preparation.name} has changed since it was trained. "
                f"{_ADVICE}"
            )
    answer = _answer(predictor, probe.vector)
    same_shape = answer.shape == probe.answer.shape
    if not same_shape or not np.allclose(answer, probe.answer, atol=_SAME_ANSWER):
        raise HwdemogError("its classifier no longer gives the answer that it stored.")


def draw_loops(seed: int = 0) -> ByteArray:
    """Three lines of looping words on shaded paper."""
    rng = np.random.default_rng(seed)
    image = Image.new("L", (1300, 520), 255)
    angles = np.linspace(0, 10 * np.pi, 200)
    for line, word in np.ndindex(3, 3):
        heights = np.interp(angles, np.linspace(0, angles[-1], 9), rng.uniform(15, 55, 9))
        rise = heights * np.cos(angles)
        swing = rng.uniform(12, 24) * np.sin(angles)
        y = 110 + 150 * line + rise
        x = 60 + 400 * word + 10 * angles + swing - 0.3 * rise
        ImageDraw.Draw(image).line(list(zip(x, y, strict=True)), fill=40, width=7, joint="curve")
    small = np.asarray(image.reduce(2))
    shade = np.linspace(0.8, 1, small.shape[1])
    return (small * shade).astype(np.uint8)


def ink_page(image: ByteArray) -> Page:
    """The dark pixels, with no preparation."""
    return Page(image < _INK_LEVEL, grey=image.copy)


def _measure(item: Item, recipe: Recipe) -> Measurements:
    return measure_pages([item], recipe, Options(cache=False))


def _blocks(measurements: Measurements) -> list[FloatArray]:
    """In the order of the layout. Local descriptors stand as their mean size in each column."""
    plain = (measurements.values[0, columns] for columns in measurements.blocks.values())
    local = (store.read(0) for store in measurements.stores)
    sizes = (np.abs(rows).sum(axis=0, dtype=float) / max(len(rows), 1) for rows in local)
    return [next(sizes if block.local else plain) for block in measurements.layout]


def _moved(
    now: Measurements, then: FloatArray, tolerance: float, features: Sequence[Plugin]
) -> str | None:
    """The name of a feature that no longer gives the stored values."""
    if now.failures:
        return features[0].name
    start = 0
    for block, values in zip(now.layout, _blocks(now), strict=True):
        stored = then[start : start + len(values)]
        start += len(values)
        if len(stored) != len(values):
            return block.feature.name
        if np.linalg.norm(values - stored) > tolerance * np.linalg.norm(stored) + 1e-12:
            return block.feature.name
    return None if start == len(then) else features[-1].name


def _answer(predictor: Predictor, vector: FloatArray) -> FloatArray:
    answer = predictor.log_probabilities if predictor.classes else predictor.numbers
    return answer(vector[None])
