"""The baseline descriptors against peers and known shapes."""

from itertools import chain
from pathlib import Path

import cv2
import numpy as np
import pytest
import pywt
import references
from drawn import masks, writing
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import multiblock_lbp

import hwdemog
from hwdemog import HwdemogError, Page, kernels
from hwdemog.plugins import registry
from hwdemog.studies import read_study

INK = writing(blocks=1) < 140
FIXTURES = Path(__file__).parent / "fixtures"
STORED = dict(np.load(FIXTURES / "baselines/descriptors.npz"))


def measure(ink, feature):
    return registry.resolve("feature", feature)(Page.from_ink(ink))


def cropped(ink):
    return ink[ndimage.find_objects(ink.astype(int))[0]]


def pywavelets_levels(ink, levels):
    """In whole numbers."""
    image = ink.astype(float)
    for _ in range(levels):
        approximation, details = pywt.dwt2(image, "haar", mode="zero")
        bands = np.rint(2 * np.array([approximation, *details])).astype(int)
        image = bands[0]
        yield bands


def arc_bins(neighbours):
    """8 (width - 1) + the first neighbour; 56 for none, 57 for several arcs and -1 for all."""
    width = neighbours.sum(axis=-1)
    begins = neighbours & ~np.roll(neighbours, 1, axis=-1)
    cases = [width == 8, width == 0, begins.sum(axis=-1) > 1]
    return np.select(cases, [-1, 56, 57], 8 * (width - 1) + begins.argmax(axis=-1))


def disc(radius):
    return np.hypot(*np.mgrid[-radius - 5 : radius + 6, -radius - 5 : radius + 6]) <= radius


@pytest.mark.usefixtures("both_builds")
class TestKernels:
    @given(masks(), st.integers(1, 7))
    def test_haar_levels_equal_pywavelets(self, ink, levels):
        both = zip(kernels.haar_levels(ink, levels), pywavelets_levels(ink, levels), strict=True)
        for ours, theirs in both:
            np.testing.assert_array_equal(ours, theirs)

    def test_seven_levels_of_solid_ink_do_not_overflow(self):
        assert kernels.haar_levels(np.ones((128, 128), bool), 7)[-1][0, 0, 0] == 128 * 128

    @given(masks())
    def test_ring_counts_equal_a_plain_count(self, ink):
        band = ink * np.random.default_rng(0).integers(-3, 4, ink.shape, np.int16)
        counts = np.zeros(256, int)
        if min(band.shape) > 2:
            np.add.at(counts, references.lbp_of_eight(band) @ (1 << np.arange(8)), 1)
        assert kernels.ring_counts(band).tolist() == [*counts[:255], 0]

    @given(masks(), st.integers(1, 4))
    def test_transition_counts_equal_a_plain_count(self, ink, strong):
        band = ink * np.random.default_rng(0).integers(-4, 5, ink.shape, np.int16)
        symbols = 2 + np.sign(band) * np.where(abs(band) >= strong, 2, 1)
        counts = np.zeros((5, 5), int)
        np.add.at(counts, (symbols[:, :-1], symbols[:, 1:]), 1)
        counts[2, 2] = 0
        np.testing.assert_array_equal(kernels.transition_counts(band, strong), counts)


def test_wavelet_lbp_equals_pywavelets_with_scikit_image():
    ink = cropped(INK[40:110, 40:150])
    histograms = []
    for band in chain.from_iterable(pywavelets_levels(ink, 2)):
        sums = band.cumsum(axis=0).cumsum(axis=1)
        corners = np.ndindex(band.shape[0] - 2, band.shape[1] - 2)
        codes = np.array([multiblock_lbp(sums, y, x, 1, 1) for y, x in corners])
        # scikit-image's bits run anticlockwise from the west.
        bins = arc_bins(np.roll(codes[:, None] >> np.arange(8) & 1, 4, axis=1) == 1)
        histograms.append(np.bincount(bins[bins >= 0], minlength=58) / (bins >= 0).sum())
    np.testing.assert_allclose(measure(ink, "wavelet_lbp:levels=2"), np.ravel(histograms))


def test_upright_stripes_make_an_automaton_that_goes_round_three_states():
    # In pairs of columns: ink and paper, paper and ink, paper and paper.
    ink = np.tile([1, 0, 0, 1, 0, 0], (20, 10))
    horizontal, vertical, diagonal = measure(ink, "wavelet_automata:levels=1").reshape(3, 5, 5)
    assert np.argwhere(vertical).tolist() == [[0, 2], [2, 4], [4, 0]]
    assert vertical.sum() == 3
    assert not horizontal.any()
    assert not diagonal.any()


def test_wavelet_automata_quantise_the_orthonormal_coefficients_at_one():
    _, details, *_ = pywt.wavedec2(cropped(INK).astype(float), "haar", mode="zero", level=3)
    automata = measure(INK, "wavelet_automata").reshape(4, 3, 5, 5)
    for band, automaton in zip(np.round(details, 9), automata[2], strict=True):
        symbols = (2 + np.sign(band) * np.where(abs(band) >= 1, 2, 1)).astype(int)
        counts = np.bincount((5 * symbols[:, :-1] + symbols[:, 1:]).ravel()).reshape(5, 5)
        counts[2, 2] = 0
        np.testing.assert_allclose(automaton, counts / counts.sum(axis=1, keepdims=True))


@given(masks(60))
def test_glbp_equals_arcs_weighted_by_opencvs_sobel_gradient(ink):
    image = np.pad(ink, 2).astype(float)
    gradient = np.hypot(cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1))[1:-1, 1:-1]
    bins = arc_bins(references.lbp_of_eight(image))
    votes = np.bincount(bins.ravel() + 1, gradient.ravel(), minlength=59)[1:57]
    np.testing.assert_allclose(measure(ink, "glbp"), votes / (votes.sum() or 1), atol=1e-12)


def test_a_rectangles_sides_are_arcs_of_five_and_its_corners_arcs_of_three():
    widths = measure(np.ones((30, 50)), "glbp").reshape(7, 8).sum(axis=1)
    sides = 4 * 2 * (28 + 48)
    corners = 4 * np.hypot(3, 3)
    np.testing.assert_allclose(widths * (sides + corners), [0, 0, corners, 0, sides, 0, 0])


def test_gabor_fourier_is_opencvs_transform_of_the_gabor_statistics():
    spectrum = cv2.dft(measure(INK, "gabor").reshape(6, 4), flags=cv2.DFT_COMPLEX_OUTPUT)
    magnitudes = np.linalg.norm(spectrum, axis=-1).ravel()
    np.testing.assert_allclose(measure(INK, "gabor_fourier"), magnitudes, atol=1e-12)


def test_a_quarter_turn_changes_gabor_but_not_its_fourier_magnitudes():
    ink = cropped(INK)[:48, :320].copy()
    ink[0, 0] = ink[-1, -1] = True  # With whole cells in the bounding box, the grid turns with it.
    turned = np.rot90(ink)
    assert not np.allclose(measure(ink, "gabor"), measure(turned, "gabor"), rtol=0.05)
    upright = measure(ink, "gabor_fourier")
    np.testing.assert_allclose(measure(turned, "gabor_fourier"), upright, atol=1e-5)


@given(masks(60), st.integers(2, 5), st.integers(1, 4), st.integers(1, 9))
def test_fragments_are_pieces_of_opencvs_contours(ink, points, step, every):
    curves, _ = cv2.findContours(np.uint8(ink), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    length = (points - 1) * step
    pieces = [
        np.roll(curve[:, 0, ::-1], -start, axis=0)[: length + 1 : step]
        for curve in curves
        if len(curve) > length
        for start in range(0, len(curve), every)
    ]
    theirs = [(points * piece - piece.sum(axis=0)).ravel().tolist() for piece in pieces]
    ours = measure(ink, f"fragments:points={points},step={step},every={every}")
    assert ours.shape == (len(theirs), 2 * points)
    assert sorted(np.rint(ours * points * length).tolist()) == sorted(theirs)


def test_sift_describes_a_turned_page_alike_and_another_page_otherwise():
    def median_distance(first, second):
        return np.median(np.linalg.norm(first[:, None] - second, axis=-1).min(axis=1))

    ink = INK[:, :600]
    other = writing(seed=1, blocks=1)[:, :600] < 140
    own, turned, others = (measure(each, "sift:shrink=2") for each in (ink, np.rot90(ink), other))
    assert len(own) > 30
    assert median_distance(own, turned) < median_distance(own, others) / 2


def test_sift_finds_a_disc_and_describes_it_alike_at_twice_the_size():
    small, large = (measure(np.pad(disc(radius), 40), "sift") for radius in (14, 28))
    assert (small @ large.T).max() > 0.95


def test_a_page_with_no_keypoints_has_no_sift_descriptors():
    assert measure([[1]], "sift:shrink=1").shape == (0, 128)


@pytest.mark.parametrize("feature", ["wavelet_lbp", "wavelet_automata", "glbp", "fragments"])
@given(ink=masks(40), top=st.integers(0, 9), left=st.integers(0, 9))
def test_margins_change_nothing(feature, ink, top, left):
    assume(ink.any())
    moved = np.pad(ink, [(top, 3), (left, 70)])
    np.testing.assert_allclose(measure(moved, feature), measure(ink, feature), atol=1e-6)


@pytest.mark.parametrize(
    ("feature", "message"),
    [
        ("wavelet_lbp:levels=0", "1 to 7 levels"),
        ("wavelet_automata:levels=8", "1 to 7 levels"),
        ("gabor_fourier:wavelengths=7", "must be even"),
        ("fragments:points=1", "2-100 points"),
        ("fragments:every=0", "every of 1-1000"),
        ("sift:shrink=0", "from 1 to 15"),
    ],
)
def test_a_bad_parameter_gets_a_message(feature, message):
    with pytest.raises(HwdemogError, match=message):
        measure(INK, feature)


@pytest.mark.parametrize("feature", STORED)
def test_a_baseline_keeps_its_values(feature):
    if feature == "network":
        pytest.importorskip("torch")
    page = hwdemog.read_page(FIXTURES / "release_0_1/pages/1.png", "paper")
    now = measure(page.ink, feature)
    if feature == "network":
        now = np.concatenate(list(now.values()))
    if now.ndim == 2:
        now = np.abs(now).mean(axis=0)
    assert np.linalg.norm(now - STORED[feature]) <= 1e-4 * np.linalg.norm(STORED[feature])


def test_the_study_has_every_baseline_and_the_anchors():
    descriptors, classifiers = read_study("baselines").grids
    anchors = {"obif_columns", "multiscale", "multiscale_fast"}
    assert set(descriptors.features) == {*STORED, "measurements", *anchors}
    ensembles = {"random_forest", "bagging", "boosting", "stacking"}
    assert ensembles <= {each.name for each in classifiers.classifiers}
