"""Twelve quantities from one page."""

import numpy as np

from hwdemog import Page
from hwdemog.arrays import Blocks, FloatArray, IntArray
from hwdemog.errors import NoWritingError
from hwdemog.imaging import bitmap, contours
from hwdemog_plugins.measurements import strokes
from hwdemog_plugins.measurements.averages import quantile
from hwdemog_plugins.measurements.baselines import fit_baselines, slope, waver
from hwdemog_plugins.measurements.lines import Lines, find_lines
from hwdemog_plugins.measurements.quantities import QUANTITIES
from hwdemog_plugins.measurements.spacing import measure_spacing
from hwdemog_plugins.measurements.zone import middle_zone


def measurements(page: Page) -> Blocks:
    """What an examiner measures: slant, size, spacing, baseline, roundness and more (12 values).

    Parameters
    ----------
    page : Page

    Returns
    -------
    dict of arrays of shape (1,)
        ``measurements.quantities`` describes each. Pixels are those of the image before it was
        prepared. A quantity is 0 where the page has nothing to show it, as one line has no line
        spacing.

    Examples
    --------
    >>> stems = np.zeros((60, 400), bool)
    >>> stems[20:40] = np.arange(400) % 16 < 3
    >>> found = measurements(Page.from_ink(stems))
    >>> found["writing_height_pixels"].round()
    array([20.])
    """
    ink = bitmap(page)
    if not ink.ink_pixels:
        raise NoWritingError
    lines = find_lines(ink)
    zone = middle_zone(lines)
    bends = strokes.find_bends(contours(page), zone.height)
    slant = strokes.slant(bends)
    spacing = measure_spacing(lines, zone, slant.mode)
    baselines = fit_baselines(lines, zone)

    feet = np.array([len(baseline.misses) for baseline in baselines])
    slope_in_page = _median_slope([baseline.ends for baseline in baselines], feet)
    slope_in_image = _median_slope([page.to_image(baseline.ends) for baseline in baselines], feet)
    pixel = _pixel_size(page, lines)
    as_written = bitmap(Page(page.ink_in_image()))  # A preparation's blur widens fine strokes.
    values = {
        "slant_degrees": slant.mode + slope_in_page,
        "slant_variation_degrees": slant.deviation,
        "writing_height_pixels": zone.height * pixel,
        "letter_width_heights": spacing.letter_width / zone.height,
        "letter_spacing_heights": spacing.letter_gap / zone.height,
        "word_spacing_heights": spacing.word_gap / zone.height,
        "line_spacing_heights": lines.spacing / zone.height,
        "baseline_slope_degrees": slope_in_image,
        "baseline_waver_heights": waver(baselines) / zone.height,
        "roundness_percent": strokes.roundness(bends),
        "joining_percent": spacing.joining,
        "pen_width_pixels": strokes.pen_width(as_written),
    }
    return {name: np.array([value]) for name, value in values.items()}


measurements.quantities = QUANTITIES  # type: ignore[attr-defined]


def _median_slope(baseline_ends: list[FloatArray], feet: IntArray) -> float:
    """The median slope, in which a line counts by its number of letters."""
    return quantile(np.array([slope(ends) for ends in baseline_ends]), 0.5, feet)


def _pixel_size(page: Page, lines: Lines) -> float:
    """How many of the image's pixels go to one of the page's, in the middle of the writing."""
    middle = np.array([lines.row.mean(), lines.centre.mean()])
    here, below, beside = page.to_image(middle + np.array([(0, 0), (1, 0), (0, 1)]))
    area = np.linalg.det([below - here, beside - here])
    return float(np.sqrt(abs(area)))
