"""The kernels that follow rules and compare letters, with bounds checks on."""

from itertools import combinations

import numpy as np
import pytest
from drawn import masks
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage

from hwdemog import kernels
from hwdemog.kernels import letters, lines

pytestmark = pytest.mark.usefixtures("both_builds")


def line_along(rows, height=120):
    """Two pixels thick, with soft edges."""
    apart = np.abs(np.arange(height)[:, None] - rows)
    return (200 * (1.5 - apart).clip(0, 1)).astype(np.uint8)


def test_a_bent_line_is_followed_under_strokes_and_over_gaps():
    columns = np.arange(900)
    rows = 40 + 0.03 * columns + 2e-5 * columns**2
    image = line_along(rows)
    image[20:110, 300:330] = 255
    image[:, 600:612] = 0
    (line,) = lines.find_lines(image, 20, 150, lambda line: True)
    assert (line.first, line.length) == (0, 900)
    np.testing.assert_allclose(line.centres, rows, atol=0.5)
    assert not line.widths[300:330].any()


def test_dots_are_followed_to_the_first_long_gap():
    image = line_along(np.full(600, 50.0)) * (np.arange(600) % 20 < 4)
    image[:, 310:500] = 0
    line = lines.follow_line(image, 50, 101, 20, longest_gap=100)
    assert (line.first, line.length) == (0, 304)


def test_mending_keeps_a_stroke_and_nothing_else_of_the_rule():
    stroke = np.zeros((40, 60), np.uint8)
    stroke[:, 28:33] = 180
    printed = np.zeros_like(stroke)
    lines.add_line(printed, 0, np.full(60, 20.0), np.full(60, 200.0), np.ones(11))
    image = np.maximum(stroke, printed)
    lines.mend(image, printed > 0, 20)
    np.testing.assert_array_equal(image > 90, stroke > 90)


def test_boxes_chain_along_a_line_and_not_across_a_gap_or_to_the_next_line():
    boxes = np.array([(0, 0, 10, 8), (30, 0, 40, 8), (2, 12, 11, 20), (1, 60, 11, 68)])
    first, below, second, far = letters.chain_boxes(boxes, 1.3)
    assert first == second
    assert len({first, below, far}) == 3


def test_aligned_pairs_match_a_plain_count():
    rng = np.random.default_rng(0)
    points = np.column_stack([rng.uniform(0, 9, 20), 10.0 * np.arange(20)])
    one = np.ones(1)
    counts, pairs = letters.aligned_pairs(points, np.zeros(20, int), one, 95 * one, 0.1, 21)
    steps = np.array([b - a for a, b in combinations(points, 2) if b[1] - a[1] <= 95])
    misses = np.abs(steps[:, :1] - steps[:, 1:] * np.linspace(-0.1, 0.1, 21))
    assert pairs == [len(steps)]
    np.testing.assert_array_equal(counts[0], (misses <= 1).sum(axis=0))


def test_a_patch_holds_all_the_ink_of_its_own_runs_and_no_other():
    image = np.zeros((40, 40), np.uint8)
    image[10:14, 15:22] = 100
    image[17:19, 15:22] = 250
    runs = kernels.find_runs(kernels.pack(image))
    labels = kernels.connect_runs(runs).labels
    centre = np.array([(12.3, 18.6)])
    (patch,) = letters.patches(image, runs, labels, labels[:1], centre, np.array([3]), 8)
    assert patch.sum() == pytest.approx(4 * 7 * 100)
    middle = 3 * (np.array(ndimage.center_of_mass(patch)) - 3.5) + centre[0]
    assert middle == pytest.approx((11.5, 18), abs=1e-4)


@given(masks(), st.sampled_from([-1, 1]))
def test_tips_are_the_runs_that_touch_nothing_in_the_next_row(ink, step):
    image = ink * np.uint8(200)
    runs = kernels.find_runs(kernels.pack(image))
    found, points = letters.find_tips(image, runs, kernels.run_peaks(image, runs), 50, step)
    padded = np.pad(ink, 1)
    free = [not padded[row + 1 + step, start : stop + 2].any() for row, start, stop in runs]
    np.testing.assert_array_equal(found, np.flatnonzero(free))
    np.testing.assert_allclose(points[:, 0], runs[found, 0] + 0.75 * step)


@given(masks())
def test_tones_match_scipys_measures_of_each_mark(ink):
    runs = kernels.find_runs(kernels.pack(ink))
    row_tones = np.random.default_rng(0).integers(1, 256, (len(ink), 1), np.uint8)
    image = ink * row_tones
    tones = kernels.measure_tones(runs, kernels.connect_runs(runs), kernels.run_peaks(image, runs))
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    for mark in range(min(count, 5)):
        own = image * (labels == mark + 1)
        assert (tones.darkest[mark], tones.mass[mark]) == (own.max(), own.sum())
        assert (tones.row[mark], tones.column[mark]) == pytest.approx(ndimage.center_of_mass(own))


@given(masks(), st.integers(2, 50))
def test_points_along_runs_are_evenly_spread_ink_pixels(ink, count):
    assume(ink.any())
    pixels = np.argwhere(ink)
    ranks = (np.arange(count) * ((len(pixels) - 1) / (count - 1))).astype(int)
    points = kernels.points_along(kernels.find_runs(kernels.pack(ink)), count)
    np.testing.assert_array_equal(points, pixels[ranks])


@given(st.integers(1, 5), st.integers(0, 40))
def test_band_contrast_is_the_energy_of_a_step_filter(band, spare):
    profiles = np.random.default_rng(spare).integers(0, 3000, (3, 2 * band + spare))
    step = np.repeat([1, -1], band)
    expected = [(np.convolve(profile, step, "valid") ** 2).sum() for profile in profiles]
    np.testing.assert_array_equal(kernels.band_contrast(profiles, band), expected)


@given(masks())
def test_no_image_takes_a_kernel_out_of_bounds(ink):
    image = ink * np.random.default_rng(0).integers(100, 256, ink.shape, np.uint8)
    for view in (image, image.T):
        for line in lines.find_lines(view, 20, 4, lambda line: True)[:3]:
            lines.add_line(view.copy(), line.first, line.centres, line.peaks, np.ones(17))
        lines.follow_line(view, 0, view.shape[1] - 1, 20, 50)
    runs = kernels.find_runs(kernels.pack(image))
    corners = np.array([(0, 0), image.shape, (-50, -50)])
    if ink.any():
        labels = np.zeros(len(runs), np.int32)
        letters.patches(image, runs, labels, np.zeros(3, int), corners, np.array([2.5, 1, 7]), 10)
    lines.mend(image, np.roll(ink, 1), 20)
