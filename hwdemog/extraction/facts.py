"""What the framework itself needs to know about a page."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwdemog import imaging, kernels
from hwdemog.arrays import IntArray
from hwdemog.extraction.copies import copy_signature
from hwdemog.extraction.orientation import orientation_signature
from hwdemog.pages import Page

_CELL = 8  # Pixels: wider than a stroke, and narrower than the gap between lines.
_PLAINLY = 4  # Times. Notes that lie on their side stay under this, and paragraphs pass it.


class Facts(NamedTuple):
    outline: float  # The number of runs of ink, across and down. It grows with the pen's path.
    stroke_width: float
    ink_share: float  # Of the ink's bounding box.
    turned: int  # Degrees clockwise, by the preparation.
    lines_run_across: bool  # Plainly, so that the page cannot lie on its side.
    # For finding copies and turned pages in a data set. Empty where they were not asked for.
    copy_signature: NDArray[Any]
    orientation_signature: NDArray[Any]


def facts_of(page: Page, with_signatures: bool) -> Facts:
    ink = imaging.bitmap(page)
    outline = ink.runs_across + ink.runs_down
    box_area = ink.frame["height"] * ink.frame["width"]
    return Facts(
        outline=outline,
        stroke_width=2 * ink.ink_pixels / max(outline, 1),
        ink_share=ink.ink_pixels / max(box_area, 1),
        turned=page.turned,
        lines_run_across=_lines_run_across(page),
        copy_signature=copy_signature(page) if with_signatures else np.empty(0),
        orientation_signature=orientation_signature(page) if with_signatures else np.empty(0),
    )


def _lines_run_across(page: Page) -> bool:
    """Whether rows differ far more in their ink than columns do, as between lines and gaps."""
    _, inked = kernels.pool_extremes(page.ink.view(np.uint8), _CELL)
    by_row = inked.sum(axis=1, dtype=np.int32)
    by_column = inked.sum(axis=0, dtype=np.int32)
    return _variation(by_row) > _PLAINLY * _variation(by_column)


def _variation(profile: IntArray) -> float:
    """The squared coefficient of variation, between its first and its last ink."""
    places = profile.nonzero()[0]
    if not len(places):
        return 0.0
    amounts = profile[places].astype(float)
    length = places[-1] - places[0] + 1
    return float(length * (amounts @ amounts) / amounts.sum() ** 2 - 1)
