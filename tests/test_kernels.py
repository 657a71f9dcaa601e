"""Each kernel against a peer or a plain reference, on any size, with bounds checks on."""

from contextlib import suppress
from importlib import import_module

import cv2
import numpy as np
import pytest
import references
from drawn import masks, writing
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.feature import local_binary_pattern
from skimage.measure import block_reduce

import hwdemog
from hwdemog import kernels
from hwdemog.kernels import isa

pytestmark = pytest.mark.usefixtures("both_builds")
RULES = st.sampled_from(["griffin", "matlab"])


def greys(ink):
    return ink * np.random.default_rng(0).integers(0, 256, ink.shape, np.uint8)


def test_the_checked_build_catches_a_read_past_the_end():
    ink, checked = (
        kernels.pack(np.ones((4, 4), bool)),
        pytest.importorskip("hwdemog.kernels._checked"),
    )
    with pytest.raises(IndexError):
        checked.overlaps(ink.bits, ink.frame, np.zeros(2, np.int64), np.zeros(1, np.int64))


@given(masks(), st.sampled_from([1, 1.5, 2, 4, 7, 16]), st.sampled_from([0.1, 1e-3, 1e-4]), RULES)
def test_obif_labels_match_float64_at_any_size(ink, sigma, epsilon, rule):
    expected = references.obif_labels(ink, sigma, epsilon, rule)
    wrong = kernels.obif_labels(ink, sigma, epsilon, rule) != expected
    assert wrong.sum() <= 2 + 0.002 * np.count_nonzero(expected)


@pytest.mark.parametrize("epsilon", [0.1, 0.01, 0.001, 3e-5])
@pytest.mark.parametrize("sigma", [1, 2, 3, 4, 8, 16])
def test_obif_labels_match_float64_on_writing(sigma, epsilon):
    ink = writing(blocks=1)[:, :500] < 140
    expected = references.obif_labels(ink, sigma, epsilon)
    assert references.agreement(kernels.obif_labels(ink, sigma, epsilon), expected) >= 0.999


@pytest.mark.parametrize("sigma", [1, 2, 4, 16])
def test_obif_labels_match_float64_inside_a_scanners_black_bed(sigma):
    ink = np.pad(writing(blocks=1)[:, :300] < 140, 120, constant_values=True)
    expected = references.obif_labels(ink, sigma, 0.001)
    assert references.agreement(kernels.obif_labels(ink, sigma, 0.001), expected) >= 0.999


@given(masks(), st.integers(1, 15), st.integers(0, 9), st.integers(0, 9))
def test_pooled_ink_equals_scikit_images_sums(ink, cell, top, left):
    box = np.s_[top : top + len(ink), left:-2]
    filled = np.pad(ink, [(0, -side % cell) for side in ink.shape], mode="edge")
    framed = np.pad(ink, [(top, 1), (left, 2)], constant_values=True)
    cover = kernels.pool_ink(framed, cell, box)
    np.testing.assert_array_equal(cover.pixels, block_reduce(filled, cell))


@pytest.mark.parametrize("sigma", [1, 2, 4, 8])
def test_obif_labels_of_a_halved_page_match_float64(sigma):
    cover = kernels.pool_ink(writing(blocks=1) < 140, 2)
    expected = references.obif_labels(cover.pixels / cover.solid, sigma, 0.001)
    assert references.agreement(kernels.obif_labels(cover, sigma, 0.001), expected) >= 0.999


@given(st.integers(1, 50), st.integers(1, 1100), st.integers(1, 7))
def test_scatter_times_equals_numpys_products(rows, columns, count):
    rng = np.random.default_rng([rows, columns, count])
    design = kernels.design_matrix(rows, columns)
    design[:, :columns] = rng.normal(size=(rows, columns))
    weights = rng.random((count, rows))
    vectors = rng.normal(size=(count, design.shape[1]))
    expected = (weights * (vectors @ design.T)) @ design
    found = kernels.scatter_times(design, weights, vectors)
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_obif_labels_match_the_authors_program(real):
    saved = dict(np.load(real / "reference/obif_matlab.npz"))
    ink = saved.pop("ink")
    for setting, expected in saved.items():
        sigma, epsilon = map(float, setting.removeprefix("sigma").split("_epsilon"))
        labels = kernels.obif_labels(ink, sigma, epsilon, "matlab")
        assert references.agreement(labels, expected) >= 0.999


@pytest.mark.parametrize("build", [build for build in isa.BUILDS if build != "checked"])
def test_every_build_gives_identical_results(build, monkeypatch):
    def everything():
        page = hwdemog.Page(hwdemog.read_page(writing(blocks=1), "robust").ink)
        maps = [
            kernels.obif_labels(page.ink, s, 1e-3, r)
            for s in (1, 2, 16)
            for r in ("griffin", "matlab")
        ]
        return [
            *maps,
            hwdemog.extract(page, ["siddiqi2015", "multiscale_fast", "gabor", "hog", "glcm"]),
        ]

    expected = everything()
    monkeypatch.setattr(isa, "native", import_module(f"hwdemog.kernels._{build}"))
    for ours, theirs in zip(everything(), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs)


@given(masks())
def test_label_pairs_are_counted(ink):
    first, second = greys(ink) % 23, greys(ink[::-1]) % 23
    expected = np.histogram2d(first.ravel(), second.ravel(), [range(24)] * 2)[0]
    np.testing.assert_array_equal(kernels.obif_pair_counts(first, second), expected)


def assert_contours_equal_opencv(ink):
    theirs, _ = cv2.findContours(
        np.pad(ink, 1).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE
    )
    ours = kernels.trace_contours(kernels.pack(ink))
    assert sorted(c.tolist() for c in ours) == sorted((c[:, 0, ::-1] - 1).tolist() for c in theirs)


def assert_lbp_equals_scikit_image(ink):
    codes = np.full(ink.shape, kernels.LBP_PAPER)
    codes[ink] = kernels.lbp_codes(kernels.pack(ink))
    np.testing.assert_array_equal(
        codes, local_binary_pattern(ink.view(np.uint8), 16, 2, "nri_uniform")
    )


@given(masks())
def test_contours_equal_opencv(ink):
    assert_contours_equal_opencv(ink)


@given(masks())
def test_lbp_equals_scikit_image(ink):
    assert_lbp_equals_scikit_image(ink)


@pytest.mark.parametrize("name", ["hhd/pages/0013.jpg", "csafe/pages/w0009_s01_pLND_r01.png"])
def test_contours_and_lbp_equal_their_peers_on_real_pages(real, name):
    ink = hwdemog.read_page(real / "data" / name, "paper").ink
    assert_contours_equal_opencv(ink)
    assert_lbp_equals_scikit_image(ink)


@given(masks(60), st.sampled_from([0, 1, 2, 5]))
def test_each_polygon_side_passes_the_area_test_and_could_go_no_further(ink, tolerance):
    contours = kernels.trace_contours(kernels.pack(ink))
    for contour, polygon in zip(contours, kernels.polygonize(contours, tolerance), strict=True):
        closed, corners, start = np.vstack([contour, contour[:1]]), [], 0
        while start < len(contour):
            corners.append(closed[start].tolist())
            y, x = (closed[start:] - closed[start]).T.astype(int)
            twice_area, length = np.cumsum(x[:-1] * y[1:] - y[:-1] * x[1:]), x**2 + y**2
            fails = (twice_area**2 > tolerance**2 * length[1:]) | (np.diff(length) < 0)
            start += np.append(fails, True).argmax()
        assert polygon.tolist() == corners


@given(masks(60), st.integers(1, 9), st.integers(1, 3))
def test_hinges_match_numpy(ink, length, legs):
    page = hwdemog.Page.from_ink(ink)
    ours = hwdemog.extract(page, f"hinge:length={length},directions=8,legs={legs}")[0]
    np.testing.assert_allclose(
        ours, references.hinge(hwdemog.imaging.contours(page), length, 8, legs)
    )


@given(masks(), st.integers(-32, 32), st.integers(-32, 32))
def test_overlaps_are_the_autocorrelation(ink, down, right):
    padded = np.pad(ink, 32)
    expected = (padded & np.roll(padded, (down, right), (0, 1))).sum()
    assert kernels.overlaps(kernels.pack(ink), [(down, right)]) == [expected]


@given(masks())
def test_boxes_and_sandboxes_are_counted(ink):
    assume(ink.any())
    bitmap = kernels.pack(ink)
    assert kernels.box_counts(bitmap).tolist() == [
        references.box_count(ink, s) for s in kernels.BOX_SIZES
    ]
    for radius in (0, 3, 32):
        masses = ndimage.uniform_filter(1.0 * ink, 2 * radius + 1, mode="constant")[ink]
        ours = kernels.sandbox_masses(bitmap, [radius], ink.size)[:, 0]
        np.testing.assert_allclose(ours, masses * (2 * radius + 1) ** 2)


@given(masks())
def test_patterns_are_counted(ink):
    codes = ndimage.correlate(
        np.pad(ink, 1).astype(int), 2 ** np.arange(9).reshape(3, 3), mode="constant"
    )
    expected = np.bincount(codes.ravel(), minlength=512)
    np.testing.assert_array_equal(kernels.pattern_counts(kernels.pack(ink))[1:], expected[1:])


def test_sift_finds_opencvs_keypoints_and_describes_them_alike():
    image = np.pad(block_reduce(writing() < 140, 3, np.mean), 32)
    ours = kernels.sift_keypoints(image, octaves=3)
    points, descriptors = cv2.SIFT_create().detectAndCompute(np.uint8(255 * image), None)
    places = np.array([point.pt[::-1] for point in points])
    sigmas = np.array([point.size / 2 for point in points])
    anticlockwise = np.roll(descriptors.reshape(-1, 16, 8)[..., ::-1], 1, axis=-1).reshape(-1, 128)

    near = np.linalg.norm(ours.places[:, None] - places, axis=2) < ours.sigmas[:, None] / 2
    near &= np.abs(np.log(ours.sigmas[:, None] / sigmas)) < 0.25
    cosines = ours.descriptors @ anticlockwise.T / np.linalg.norm(anticlockwise, axis=1)
    assert near.any(axis=1).mean() > 0.6
    assert near.any(axis=0)[(sigmas > 2) & (sigmas < 12)].mean() > 0.6
    assert np.median((cosines * near).max(axis=1)[near.any(axis=1)]) > 0.98


@pytest.mark.parametrize("sigma", [2.5, 5.5, 11])
def test_sift_finds_a_blob_where_it_is_and_at_its_size(sigma):
    rows, columns = np.ogrid[:121, :150]
    blob = np.exp(-((rows - 60.3) ** 2 + (columns - 71.6) ** 2) / (2 * sigma**2))
    found = kernels.sift_keypoints(blob, octaves=3)
    assert len(found.sigmas)
    assert np.abs(found.places - (60.3, 71.6)).max() < 0.05 * sigma
    # A difference of two levels is named after the finer one, half a step below their middle.
    np.testing.assert_allclose(found.sigmas * 2 ** (1 / 6), sigma, rtol=0.05)


@given(masks())
def test_sift_descriptors_have_length_1_at_any_size(ink):
    descriptors = kernels.sift_keypoints(np.float32(ink), octaves=3).descriptors
    np.testing.assert_allclose(np.linalg.norm(descriptors, axis=1), 1, rtol=1e-5)


@given(masks(), st.sampled_from([4, 8, 22, 64]))
def test_gabor_moments_match_a_full_convolution(ink, wavelength):
    assume(ink.any())
    ours = kernels.gabor_moments(kernels.pack(ink), wavelength)
    np.testing.assert_allclose(ours, references.gabor_moments(ink, wavelength), 2e-3, 1e-6)


@given(masks())
def test_components_equal_scipy(ink):
    runs = kernels.find_runs(kernels.pack(ink))
    parts = kernels.connect_runs(runs)
    labels, _ = ndimage.label(ink, np.ones((3, 3)))
    boxes = [(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(labels)]
    assert list(zip(parts.top, parts.left, parts.bottom, parts.right, strict=True)) == boxes
    assert parts.area.tolist() == np.bincount(labels.ravel())[1:].tolist()

    image = greys(ink)
    assert kernels.run_peaks(image, runs).tolist() == [image[y, a:b].max() for y, a, b in runs]
    kernels.erase_runs(image, runs)
    assert not image.any()


@given(masks(), st.sampled_from([4, 11, 70]))
def test_overlapping_strips_see_all_ink_four_times(ink, width):
    heights, amounts = kernels.strip_bands(kernels.pack(ink), width).T
    assert amounts.sum() == 4 * ink.sum()
    assert (heights <= amounts).all()


@given(masks(), st.integers(1, 9), st.booleans())
def test_grey_kernels_match_numpy(ink, cell, invert):
    grey = greys(ink)
    np.testing.assert_array_equal(
        kernels.histogram(grey, cell), np.bincount(grey[::cell].ravel(), minlength=256)
    )
    np.testing.assert_array_equal(
        kernels.dilate(grey, cell), ndimage.maximum_filter(grey, 2 * cell + 1)
    )
    packed, above = kernels.pack(grey, 99), np.pad(grey > 99, 1).astype(int)
    runs = [(np.diff(above, axis=axis) == 1).sum() for axis in (1, 0)]
    assert [packed.ink_pixels, packed.runs_across, packed.runs_down] == [above.sum(), *runs]
    lows, highs = kernels.pool_extremes(grey, cell)
    np.testing.assert_array_equal(lows, block_reduce(grey, cell, np.min, 255))
    np.testing.assert_array_equal(highs, block_reduce(grey, cell, np.max, 0))

    paper = np.kron(highs, np.ones((cell, cell)))[: grey.shape[0], : grey.shape[1]]
    expected = 255 * (paper - (255 - grey if invert else grey)).clip(0) / paper.clip(1)
    np.testing.assert_allclose(
        kernels.darkness(grey, highs, cell, invert=invert), expected, atol=1.01
    )


@given(masks(60), st.sampled_from([0.2, 0.6, 1, 1.3, 3]))
def test_resampling_keeps_the_amount_and_the_place_of_ink(ink, scale):
    assume(ink.mean() > 0.05)
    rim = 30
    box = (-rim, -rim, ink.shape[0] + rim, ink.shape[1] + rim)
    scaled = kernels.resample(ink * np.uint8(255), box, scale, 0.9)
    assume(scaled.max() > 100)
    assert scaled.sum() / 255 / scale**2 == pytest.approx(ink.sum(), rel=0.15)
    centre = (np.array(ndimage.center_of_mass(scaled)) + 0.5) / scale - 0.5 - rim
    np.testing.assert_allclose(centre, ndimage.center_of_mass(ink), atol=0.6 / min(scale, 1))


def test_a_mask_from_pillow_works_although_its_true_is_255():
    ink = writing(blocks=1) < 140
    odd = (ink * np.uint8(255)).view(bool)
    np.testing.assert_array_equal(
        kernels.obif_labels(odd, 2, 0.01), kernels.obif_labels(ink, 2, 0.01)
    )


@given(masks())
def test_edges_are_the_crests_of_sobels_gradient(ink):
    grey = greys(ink)
    down, across = (ndimage.sobel(grey.astype(int), axis) for axis in (0, 1))
    more = np.maximum(abs(down), abs(across))
    lengths = np.maximum(more, more - more // 8 + np.minimum(abs(down), abs(across)) // 2)
    np.testing.assert_allclose(lengths, np.hypot(down, across), rtol=0.035, atol=1)

    inside = np.zeros(grey.shape, bool)
    inside[1:-1, 1:-1] = True
    lengths *= inside

    def is_crest(step):
        before = np.roll(lengths, step, (0, 1))
        after = np.roll(lengths, np.negative(step), (0, 1))
        return (lengths > before) & (lengths >= after)

    crests = np.select(
        [5 * abs(across) < 2 * abs(down), 5 * abs(down) < 2 * abs(across), across * down < 0],
        [is_crest((1, 0)), is_crest((0, 1)), is_crest((1, -1))],
        is_crest((1, 1)),
    )
    np.testing.assert_array_equal(kernels.edges(grey), (lengths // 4).clip(0, 255) * crests)


@given(masks(), st.integers(1, 9))
def test_runs_are_pooled_and_cells_are_amplified(ink, cell):
    grey = greys(np.ones_like(ink))
    counts, totals = kernels.pool_runs(grey, kernels.find_runs(kernels.pack(ink)), cell)
    np.testing.assert_array_equal(counts, block_reduce(ink, cell, np.sum))
    np.testing.assert_array_equal(totals, block_reduce(grey * ink, cell, np.sum))

    gains = greys(counts >= 0)
    factors = np.kron(gains, np.ones((cell, cell)))[: ink.shape[0], : ink.shape[1]] / 64
    expected = np.floor(grey * factors + 0.5).clip(0, 255)
    np.testing.assert_array_equal(kernels.amplify(grey, gains, cell), expected)


def catmull_rom(image, rows, columns):
    def weight(distance):
        d = np.abs(distance)
        return np.where(d < 1, 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2)

    total = 0
    for down, across in np.ndindex(4, 4):
        y, x = np.floor(rows) + down - 1, np.floor(columns) + across - 1
        values = ndimage.map_coordinates(1.0 * image, [y, x], order=0, mode="grid-constant")
        total += weight(rows - y) * weight(columns - x) * values
    return total.clip(0, 255)


@given(masks(60), st.floats(-3.2, 3.2), st.floats(0.6, 1.6), st.floats(-3e-4, 3e-4))
def test_warping_is_bicubic(ink, angle, scale, recession):
    image = ndimage.gaussian_filter(np.pad(255.0 * ink, 4), 1).astype(np.uint8)
    cos, sin = scale * np.cos(angle), scale * np.sin(angle)
    transform = np.array([[cos, -sin, 20.3], [sin, cos, 11.6], [recession, -recession, 1]])
    rows, columns, depths = np.tensordot(transform, [*np.indices((45, 51)), np.ones((45, 51))], 1)
    expected = catmull_rom(image, rows / depths, columns / depths)
    np.testing.assert_allclose(kernels.warp(image, transform, (45, 51)), expected, atol=5)


@given(masks())
def test_a_quarter_turn_loses_nothing(ink):
    grey = greys(ink)
    transform = np.array([[0, 1, 0], [-1, 0, grey.shape[1] - 1], [0, 0, 1]])
    np.testing.assert_array_equal(kernels.warp(grey, transform, grey.T.shape), np.rot90(grey))


@given(masks(30), st.lists(st.floats(-1e9, 1e9), min_size=9, max_size=9))
def test_no_transform_makes_a_warp_leave_its_arrays(ink, numbers):
    with suppress(hwdemog.HwdemogError):
        kernels.warp(greys(ink), np.reshape(numbers, (3, 3)), (9, 14))


@given(st.integers(0, 200), st.integers(1, 40))
def test_projections_are_histograms(count, bins):
    rng = np.random.default_rng(count)
    points = rng.normal(0, 10, (count, 2)).astype(np.float32)
    views = (rng.normal(0, 1, (5, 3)) * (1, 1, 0.05)).astype(np.float32)
    rows, columns = points.T
    for (a, b, c), profile in zip(views, kernels.project(points, views, bins), strict=True):
        places = (a * rows + b * columns) / (1 + c * columns) + np.float32(bins / 2)
        expected = np.bincount(places.clip(0, bins - 1).astype(int), minlength=bins)
        np.testing.assert_array_equal(profile, expected)
