"""From a grey image to ink: the `robust` and `paper` preparations."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray
from hwdemog.errors import HwdemogError, NoWritingError, PageError, unknown
from hwdemog.files import PathArg
from hwdemog.pages.decode import to_grey
from hwdemog.pages.illumination import flatten, ink_threshold
from hwdemog.pages.limits import MAX_PIXELS
from hwdemog.pages.marks import keep_writing, remove_surroundings
from hwdemog.pages.page import Page
from hwdemog.pages.rules import remove_rules
from hwdemog.pages.source import Source, pages_of

WRITING_SIZE = 48.0  # Everyday writing at 300 dpi.
MARGIN = 80  # Five sigmas of the coarsest oBIF filter in the 2018 paper.
_BLUR = 1.1  # Pixels. Fine scans are softened to what a coarse one can show.


class Prepared(NamedTuple):
    """The ink, and where it lay in the image: `ink[y, x]` shows `origin + (y, x) / scale`."""

    ink: BoolArray
    origin: tuple[float, float] = (0, 0)
    scale: float = 1


def paper(grey: ByteArray) -> Prepared:
    """One global threshold (Otsu 1979) at the file's own resolution, as in both papers."""
    counts = kernels.histogram(grey).astype(float)
    below, total = counts.cumsum(), (counts * np.arange(256)).cumsum()
    pairs = below * (below[-1] - below)
    gaps = (total[-1] * below - total * below[-1]) / pairs.clip(1)  # Between the two sides' means.
    level = int(np.argmax(pairs * gaps**2))
    # Otsu's method splits even plain noise, into halves with next to no gap in the middle.
    squares = counts @ np.arange(256) ** 2 / below[-1] - (total[-1] / below[-1]) ** 2
    explained = pairs[level] * gaps[level] ** 2 / below[-1] ** 2
    if not pairs[level] or (gaps[level] < 20 and explained < 0.8 * squares):
        raise NoWritingError
    return Prepared(grey <= level)


def robust(grey: ByteArray) -> Prepared:
    """The writing alone, at one size, with a fixed margin."""
    darkness = flatten(grey)
    remove_rules(darkness)
    remove_surroundings(darkness.image, darkness.floor)
    (top, left, bottom, right), size = keep_writing(darkness.image, ink_threshold(darkness))
    scale = WRITING_SIZE / size
    if (bottom - top) * (right - left) * scale**2 > MAX_PIXELS:
        raise PageError(f"Its marks are only {size:.0f} px high, and too many to be one page.")
    box = (top - 1, left - 1, bottom + 1, right + 1)
    scaled = kernels.resample(darkness.image, box, scale, _BLUR)
    threshold = ink_threshold(darkness._replace(image=scaled))

    rows, columns = (np.flatnonzero(scaled.max(axis=axis) > threshold) for axis in (1, 0))
    scaled = scaled[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    ink = np.zeros(np.add(scaled.shape, 2 * MARGIN), bool)
    np.greater(scaled, threshold, out=ink[MARGIN:-MARGIN, MARGIN:-MARGIN])
    origin = (box[0] + (rows[0] - MARGIN) / scale, box[1] + (columns[0] - MARGIN) / scale)
    return Prepared(ink, origin, scale)


PREPARATIONS = {"robust": robust, "paper": paper}


def check_preparation(name: str) -> None:
    if name not in PREPARATIONS:
        raise unknown("preparation", name, PREPARATIONS)


def one_page(path: PathArg) -> Source:
    source, *more = pages_of(path)
    if more:
        raise HwdemogError(f"{path} has {1 + len(more)} pages. Name one, as in {more[0].name}.")
    return source


def read_page(page: PathArg | Image.Image | ByteArray, prepare: str = "robust") -> Page:
    """Read and prepare a file, one page of a file (`scans.pdf#2`), or an image in memory."""
    check_preparation(prepare)
    if isinstance(page, Image.Image | np.ndarray):
        image = page if isinstance(page, Image.Image) else Image.fromarray(page)
        return Page(PREPARATIONS[prepare](to_grey(image)).ink)
    source = one_page(page)
    try:
        return Page(PREPARATIONS[prepare](source.grey()).ink)
    except PageError as error:
        raise type(error)(f"{source.name}: {error}") from error.__cause__
