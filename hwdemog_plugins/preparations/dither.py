"""Read the scattered dots of a black-and-white scan as grey."""

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, IntArray
from hwdemog.errors import NoWritingError
from hwdemog_plugins.preparations.cells import grow
from hwdemog_plugins.preparations.quantiles import weighted_quantile

_BLUR = 1.1  # Pixels. Enough to merge the dots, and no more than scaling would add anyway.
_SAMPLED_ROWS = 64
_TONE = 48  # Grey levels. Black and white spread this far in a JPEG.
# The mean run of ink, in pixels.
_DOTS = 1.5
_THIN_STROKES = 4
_DENSE = 0.08  # Runs per pixel: more than any writing has.
_LONGEST_SCRAP = 12  # Pixels.


def undither(grey: ByteArray) -> tuple[ByteArray, float]:
    """The image in grey, and the blur that this took. Most images come back as they are.

    It catches error diffusion and halftone screens, and spares a thresholded scan, whose strokes
    are solid. Where the threshold has left only scraps of them, the page is refused.
    """
    rows = grey[:: len(grey) // _SAMPLED_ROWS | 1]  # An odd step sees all rows of a screen.
    if not _has_two_tones(rows):
        return grey, 0.0
    ink = kernels.pack(_rarer_tone(rows))
    mean_run = ink.ink_pixels / ink.runs_across
    is_screened = mean_run < _THIN_STROKES and ink.runs_across > _DENSE * rows.size
    if mean_run < _DOTS or is_screened:
        blur = max(_BLUR, 0.8 * mean_run)
        return ~kernels.resample(~grey, (0, 0, grey.shape[0], grey.shape[1]), 1, blur), blur
    if mean_run < _THIN_STROKES and _is_broken(_rarer_tone(grey)):
        raise NoWritingError(
            "Its strokes are broken into scraps, as when pale ink is scanned in black and white. "
            "Scan it in grey."
        )
    return grey, 0.0


def _has_two_tones(grey: ByteArray) -> bool:
    counts = kernels.histogram(grey)
    rarer = min(counts[:_TONE].sum(), counts[-_TONE:].sum())
    return bool(counts[_TONE:-_TONE].sum() < 0.1 * rarer)


def _rarer_tone(grey: ByteArray) -> BoolArray:
    dark = grey < 128
    return dark if 2 * np.count_nonzero(dark) < dark.size else ~dark


def _is_broken(ink: BoolArray) -> bool:
    """Whether most ink lies in scraps that nearly touch, and that make taller marks if they do.

    It spares small letters and dotted rules, which join up only sideways.
    """
    reach = 2
    scraps = _marks(ink)
    length = _median(np.maximum(scraps.height, scraps.width), scraps)
    if length > _LONGEST_SCRAP:
        return False
    joined = _marks(grow(ink, reach))
    return _median(joined.height, joined) - 2 * reach > 1.6 * length


def _marks(ink: BoolArray) -> kernels.Components:
    return kernels.connect_runs(kernels.find_runs(kernels.pack(ink)))


def _median(sizes: IntArray, marks: kernels.Components) -> float:
    return weighted_quantile(sizes, marks.area, 0.5)
