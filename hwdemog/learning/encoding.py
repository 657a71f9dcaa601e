"""Turn each page's local descriptors into one vector."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hwdemog.arrays import FloatArray
from hwdemog.extraction import Measurements
from hwdemog.extraction.local import Descriptors
from hwdemog.learning.steps import Step, encode_page
from hwdemog.plugins.plugin import Plugin
lazy from hwdemog.learning.estimators import seed_estimator

_PAGES_AT_ONCE = 32  # For a plugin's transformer, which may hold all that it is given.


class Encoding(NamedTuple):
    """A fitted encoder: portable steps, or else the plugin's own transformer."""

    block: int  # Among the local blocks.
    name: str
    width: int
    steps: list[Step]
    transformer: Any = None

    def encode(self, pages: Sequence[FloatArray]) -> FloatArray:
        vectors = np.empty((len(pages), self.width), np.float32)
        for start in range(0, len(pages), _PAGES_AT_ONCE):
            some = slice(start, start + _PAGES_AT_ONCE)
            vectors[some] = _encode(self.steps, self.transformer, pages[some])
        return vectors


def fit_encodings(
    encoders: Sequence[Plugin], measurements: Measurements, rows: Sequence[int], seed: int
) -> list[Encoding]:
    """Each encoder, fitted on each local block of these pages. It is never shown their labels."""
    encodings = []
    for block, (title, store) in enumerate(measurements.local.items()):
        for encoder in encoders:
            with encoder.blamed():
                steps, transformer, width = fit_encoder(encoder, Descriptors(store, rows), seed)
            encodings.append(Encoding(block, f"{title}.{encoder.spec}", width, steps, transformer))
    return encodings


def fit_encoder(
    encoder: Plugin, pages: Sequence[FloatArray], seed: int
) -> tuple[list[Step], Any, int]:
    """Its steps if it exports any, or else its transformer; and the length of its vectors."""
    transformer = encoder()
    seed_estimator(transformer, seed)
    transformer.fit(pages)
    steps = list(transformer.export()) if hasattr(transformer, "export") else []
    (first,) = _encode(steps, transformer, pages[:1])
    return steps, None if steps else transformer, len(first)


def vectors_of(
    encodings: Sequence[Encoding], measurements: Measurements, rows: Sequence[int]
) -> FloatArray:
    """What a classifier sees of these rows: the plain blocks, and then the encoded ones."""
    plain = measurements.values[list(rows)]
    if not encodings:
        return plain
    encoded = (
        each.encode(Descriptors(measurements.stores[each.block], rows)) for each in encodings
    )
    return np.hstack([plain, *encoded])


def columns_of(encodings: Sequence[Encoding], measurements: Measurements) -> Mapping[str, slice]:
    """Each block's columns in `vectors_of`."""
    columns = measurements.blocks
    start = measurements.values.shape[1]
    for encoding in encodings:
        columns[encoding.name] = slice(start, start + encoding.width)
        start += encoding.width
    return columns


def _encode(steps: list[Step], transformer: Any, pages: Sequence[FloatArray]) -> FloatArray:
    if steps:
        vectors = np.array([encode_page(steps, page) for page in pages])
    else:
        vectors = np.asarray(transformer.transform(list(pages)))
    if vectors.ndim != 2 or len(vectors) != len(pages) or not np.isfinite(vectors).all():
        raise ValueError("an encoder must give one row of finite values for each page")
    return vectors
