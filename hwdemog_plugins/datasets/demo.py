"""A synthetic data set in the shape of QUWI or MSHD."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from hwdemog import HwdemogError, Sample
from hwdemog_plugins.datasets.layouts import QUWI_PAGES
from hwdemog_plugins.datasets.scribble import Hand, draw_page

_MSHD_PAGES = {
    str(page): {"script": "arabic" if page <= 6 else "french", "text": f"text{page}"}
    for page in range(1, 13)
}
_SHAPES = {"quwi": (1000, QUWI_PAGES), "mshd": (84, _MSHD_PAGES)}
_AGES = ("18-24", "25-40", "41-60", "61+")


def demo(
    root: Path | None = None,
    *,
    shape: Literal["quwi", "mshd"] = "quwi",
    writers: int | None = None,
    seed: int = 0,
) -> Iterator[Sample]:
    """Synthetic pages, whose made-up classes differ by a planted, overlapping amount."""
    if root is not None:
        return
    usual, pages = _SHAPES[shape]
    if seed < 0 or not (writers is None or 1 <= writers <= 100_000):
        raise HwdemogError("demo takes 1 to 100000 writers, and a seed of 0 or more.")
    for writer in range(1, (writers or usual) + 1):
        rng = np.random.default_rng([seed, len(pages), writer])
        male, left, band = writer % 2 == 0, rng.random() < 0.2, int(rng.integers(len(_AGES)))
        traits = {
            "gender": "male" if male else "female",
            "handedness": "left" if left else "right",
            "age": _AGES[band],
        }
        slant, width, mess, tilt, joins = rng.normal(size=5).tolist()
        hand = Hand(
            slant=0.1 + 0.14 * (slant + 1.1 * male - 0.55),
            width=float(np.exp(0.1 * (width - 1.0 * male + 0.5))),
            mess=0.05 * float(np.exp(0.25 * (mess + 0.5 * male))),
            tilt=0.08 * (tilt - 1.8 * left),
            joins=float(1 / (1 + np.exp(1.4 - joins - 0.9 * band))),
            habits=int(rng.integers(2**32)),
        )
        for page, about in pages.items():
            fields = {"database": shape, "writer": str(writer), "page": page, **about, **traits}
            own = (seed, len(pages), writer, int(page))
            text = own if about["text"] == "free" else (int(page),)
            draw = partial(draw_page, hand, about["script"] == "arabic", text, own)
            yield Sample(f"synthetic-{shape}-{seed}/{writer:04}_{page}", fields, draw=draw)
