"""What the framework itself needs to know about a page."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwdemog import imaging, kernels
from hwdemog.extraction.copies import copy_signature
from hwdemog.extraction.orientation import orientation_signature
from hwdemog.pages import Page

_CELL = 8  # Pixels: wider than a stroke, and narrower than the gap between lines.


class Facts(NamedTuple):
    outline: float  # The number of runs of ink, across and down. It grows with the pen's path.
    stroke_width: float
    ink_share: float  # Of the ink's bounding box.
    turned: int  # Degrees clockwise, by the preparation.
    lines_run_across: bool  # Plainly so. One that may lie on its side has False.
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
    """Whether the writing is wider than high, and changes more by row than by column."""
    frame = imaging.bitmap(page).frame
    if frame["width"] <= frame["height"]:
        return False
    _, inked = kernels.pool_extremes(page.ink.view(np.uint8), _CELL)
    by_row = inked.sum(axis=1, dtype=np.int32)
    by_column = inked.sum(axis=0, dtype=np.int32)
    return bool(np.abs(np.diff(by_row)).sum() > np.abs(np.diff(by_column)).sum())
