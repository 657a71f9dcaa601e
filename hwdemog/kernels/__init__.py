"""Compiled loops: arrays in, arrays out, with the GIL released. Points are (row, column)."""

from hwdemog.kernels.bitmap import Bitmap, overlaps, pack
from hwdemog.kernels.components import (
    Components,
    Tones,
    connect_runs,
    erase_runs,
    find_runs,
    measure_tones,
    points_along,
    run_peaks,
    strip_bands,
)
from hwdemog.kernels.contours import Curves, leg_counts, polygonize, trace_contours
from hwdemog.kernels.gabor import gabor_moments
from hwdemog.kernels.geometry import band_contrast, project, warp
from hwdemog.kernels.grey import (
    Cover,
    darkness,
    dilate,
    histogram,
    pool_extremes,
    pool_ink,
    resample,
)
from hwdemog.kernels.isa import INSTRUCTION_SET
from hwdemog.kernels.obif import (
    OBIF_LABELS,
    Orientation,
    obif_labels,
    obif_pair_counts,
)
from hwdemog.kernels.regression import design_matrix, scatter_times
from hwdemog.kernels.sift import sift_keypoints
from hwdemog.kernels.strokes import UNIT_GAIN, amplify, edges, pool_runs
from hwdemog.kernels.texture import (
    BOX_SIZES,
    LBP_CODES,
    LBP_PAPER,
    box_counts,
    lbp_codes,
    pattern_counts,
    sandbox_masses,
)
from hwdemog.kernels.wavelets import haar_levels, ring_counts, transition_counts

__all__ = [
    "BOX_SIZES",
    "INSTRUCTION_SET",
    "LBP_CODES",
    "LBP_PAPER",
    "OBIF_LABELS",
    "UNIT_GAIN",
    "Bitmap",
    "Components",
    "Cover",
    "Curves",
    "Orientation",
    "Tones",
    "amplify",
    "band_contrast",
    "box_counts",
    "connect_runs",
    "darkness",
    "design_matrix",
    "dilate",
    "edges",
    "erase_runs",
    "find_runs",
    "gabor_moments",
    "haar_levels",
    "histogram",
    "lbp_codes",
    "leg_counts",
    "measure_tones",
    "obif_labels",
    "obif_pair_counts",
    "overlaps",
    "pack",
    "pattern_counts",
    "points_along",
    "polygonize",
    "pool_extremes",
    "pool_ink",
    "pool_runs",
    "project",
    "resample",
    "ring_counts",
    "run_peaks",
    "sandbox_masses",
    "scatter_times",
    "sift_keypoints",
    "strip_bands",
    "trace_contours",
    "transition_counts",
    "warp",
]
