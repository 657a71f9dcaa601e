# Every build has these functions. They trust their arguments: call the wrappers instead.

from collections.abc import Mapping

from hwdemog.arrays import ByteArray, FloatArray, IntArray
from hwdemog.kernels.bitmap import Frame

def pack(
    image: ByteArray, level: int, margin: int, lines: IntArray, words: IntArray, columns: IntArray
) -> tuple[int, int, int, int, int]: ...
def overlaps(bits: ByteArray, frame: Frame, shifts: IntArray, counts: IntArray) -> None: ...
def find_runs(bits: ByteArray, frame: Frame, top: int, left: int, runs: IntArray) -> None: ...
def label_runs(runs: IntArray, gap: int, labels: IntArray) -> int: ...
def measure_components(runs: IntArray, labels: IntArray, measures: IntArray) -> None: ...
def run_peaks(image: ByteArray, runs: IntArray, peaks: ByteArray) -> None: ...
def erase_runs(image: ByteArray, runs: IntArray) -> None: ...
def strip_bands(
    bits: ByteArray, frame: Frame, borders: IntArray, lines: IntArray, bands: IntArray
) -> int: ...
def trace_contours(
    bits: ByteArray,
    frame: Frame,
    top: int,
    left: int,
    west_done: ByteArray,
    east_done: ByteArray,
    points: IntArray,
    bounds: IntArray,
) -> int: ...
def polygonize(
    points: IntArray,
    bounds: IntArray,
    tolerance: float,
    vertices: IntArray,
    vertex_bounds: IntArray,
) -> None: ...
def gabor_sums(
    bits: ByteArray, frame: Frame, step: int, stamps: FloatArray, ring: FloatArray, sums: FloatArray
) -> None: ...
def pool_extremes(
    grey: ByteArray, cell: int, lines: ByteArray, lows: ByteArray, highs: ByteArray
) -> None: ...
def darkness(
    grey: ByteArray,
    paper: ByteArray,
    cell: int,
    flip: int,
    gains: IntArray,
    lines: IntArray,
    out: ByteArray,
) -> None: ...
def dilate(image: ByteArray, reach: int, lines: ByteArray, out: ByteArray) -> None: ...
def edges(
    image: ByteArray, across: IntArray, down: IntArray, lengths: IntArray, out: ByteArray
) -> None: ...
def pool_runs(
    image: ByteArray, runs: IntArray, cell: int, counts: IntArray, totals: IntArray
) -> None: ...
def amplify(
    image: ByteArray, gains: ByteArray, cell: int, lines: ByteArray, out: ByteArray
) -> None: ...
def reached_tiles(
    highs: ByteArray, faintest: int, forward: FloatArray, tiles: ByteArray
) -> None: ...
def warp(image: ByteArray, backward: FloatArray, tiles: ByteArray, out: ByteArray) -> None: ...
def project(
    rows: FloatArray, columns: FloatArray, views: FloatArray, places: IntArray, profiles: IntArray
) -> None: ...
def obif_labels(
    ink: ByteArray,
    cover: ByteArray,
    down: IntArray,
    units: Mapping[str, object],
    across: FloatArray,
    taps: FloatArray,
    between: FloatArray,
    blank: FloatArray,
    reach: int,
    epsilon: float,
    matlab: bool,
    lines: FloatArray,
    inked: ByteArray,
    rings: FloatArray,
    work: FloatArray,
    last_ink: IntArray,
    last_filled: IntArray,
    labels: ByteArray,
    deep: ByteArray,
) -> None: ...
def scatter_times(
    design: FloatArray,
    weights: FloatArray,
    vectors: FloatArray,
    sums: FloatArray,
    scores: FloatArray,
    out: FloatArray,
) -> None: ...
def pair_counts(first: ByteArray, second: ByteArray, counts: IntArray) -> None: ...
def sum_moments(runs: IntArray, labels: IntArray, sums: FloatArray) -> None: ...
def shape_moments(
    runs: IntArray,
    labels: IntArray,
    sums: FloatArray,
    chosen: IntArray,
    rounding: float,
    slots: IntArray,
    whitenings: FloatArray,
    moments: FloatArray,
) -> None: ...
def nearest_neighbours(rows: FloatArray, columns: FloatArray, nearest: IntArray) -> None: ...
def window_codes(bits: ByteArray, frame: Frame, rows: IntArray, codes: IntArray) -> None: ...
def pattern_counts(bits: ByteArray, frame: Frame, counts: IntArray) -> None: ...
def box_counts(bits: ByteArray, frame: Frame, counts: IntArray) -> None: ...
def sandbox_masses(
    bits: ByteArray, frame: Frame, ranks: IntArray, radii: IntArray, masses: IntArray
) -> None: ...
def follow_line(
    image: ByteArray,
    row: int,
    column: int,
    level: int,
    gap_cost: float,
    longest_gap: int,
    sections: FloatArray,
) -> tuple[int, int]: ...
def next_line(
    image: ByteArray,
    start: int,
    spacing: int,
    level: int,
    shortest: int,
    claimed: ByteArray,
    sections: FloatArray,
) -> tuple[int, int, int]: ...
def add_line(
    image: ByteArray,
    first: int,
    centres: FloatArray,
    peaks: FloatArray,
    profile: FloatArray,
    steps: int,
) -> None: ...
def mend(
    image: ByteArray, hidden: ByteArray, runs: IntArray, near_ink: ByteArray, rays: IntArray
) -> None: ...
def chain_boxes(boxes: IntArray, widest_gap: float, parents: IntArray) -> None: ...
def aligned_pairs(
    points: FloatArray,
    groups: IntArray,
    tolerances: FloatArray,
    reaches: FloatArray,
    steepest: float,
    changes: IntArray,
    pairs: IntArray,
) -> None: ...
def haar_step(image: IntArray, bands: IntArray) -> None: ...
def ring_counts(band: IntArray, counts: IntArray) -> None: ...
def transition_counts(band: IntArray, strong: int, counts: IntArray) -> None: ...
def histogram(image: ByteArray, every: int, marked: IntArray, counts: IntArray) -> None: ...
def resample(
    image: ByteArray,
    weights: IntArray,
    tops: IntArray,
    lefts: IntArray,
    margin: int,
    lines: IntArray,
    shares: IntArray,
    out: ByteArray,
) -> None: ...
def leg_counts(
    points: IntArray,
    bounds: IntArray,
    length: int,
    legs: int,
    table: IntArray,
    reach: int,
    bins: int,
    lines: IntArray,
    counts: IntArray,
) -> None: ...
def patches(
    image: ByteArray,
    runs: IntArray,
    labels: IntArray,
    owners: IntArray,
    centres: FloatArray,
    cells: FloatArray,
    firsts: IntArray,
    following: IntArray,
    columns: FloatArray,
    out: FloatArray,
) -> None: ...
def find_tips(
    image: ByteArray,
    runs: IntArray,
    peaks: ByteArray,
    level: int,
    step: int,
    found: IntArray,
    points: FloatArray,
) -> int: ...
def measure_tones(
    runs: IntArray, labels: IntArray, peaks: ByteArray, run_counts: IntArray, tones: FloatArray
) -> None: ...
def points_along(runs: IntArray, points: FloatArray) -> None: ...
def band_contrast(profiles: IntArray, band: int, steps: IntArray, out: FloatArray) -> None: ...
def smooth(
    image: FloatArray, taps: FloatArray, margin: int, lines: FloatArray, out: FloatArray
) -> None: ...
def find_extremes(
    levels: FloatArray, margin: int, least: float, most_ratio: float, out: FloatArray
) -> int: ...
def count_headings(
    levels: FloatArray,
    points: FloatArray,
    spacing: float,
    grid: FloatArray,
    window: FloatArray,
    counts: FloatArray,
) -> None: ...
def describe_keypoints(
    levels: FloatArray,
    points: FloatArray,
    spacing: float,
    grid: FloatArray,
    window: FloatArray,
    shares: FloatArray,
    out: FloatArray,
) -> None: ...
def pool_ink(
    ink: ByteArray,
    top: int,
    left: int,
    height: int,
    width: int,
    cell: int,
    lines: ByteArray,
    out: ByteArray,
) -> None: ...
