"""Tell ink from stains and show-through by its edges (after Su, Lu and Tan 2013).

Ink on this side of the paper has the steepest edges on the page. What has soaked through the paper
or into it is fainter and softer, and both make its edges gentle.
"""

from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog_plugins.preparations.cells import sum_nearby
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.pencil import darken_pencil
from hwdemog_plugins.preparations.quantiles import quantile, quantile_of_bytes

_MARGIN = 100  # Rows beyond the writing, for faint ascenders and tails.
_BAND = 16  # Rows. A page is judged by a sample of such bands.
_FEW_BANDS = 10
_MANY_BANDS = 40
_HAZE = 0.35  # Of the ink threshold.
_MOST_HAZE = 0.03  # Of the ink. Clean scans seldom have a third of this.
_LEAST_LAYER = 0.2  # Of the edges of what would pass for ink.
_MARKED = 0.05  # Of the fullest row's marks. A row with fewer holds only noise.
_INK_EDGE = 0.7  # Of the ink threshold: the least darkness at an edge of the ink.
_USUAL = 0.75  # A quantile, of the steepness of the pen's edges.
_HIGHEST = 0.9  # A quantile, of that steepness or of the pen's darkness.
_CHANCE = 0.005  # Of the edges. By so many, their count may fall for no reason.
_GOLDEN_RATIO = 0.618034

# As shares of the steepness of the pen's edges.
_STRONG = 0.52
_WEAK = 0.17
_STEEPEST_LAYER = 0.7  # Of the pen's steepest. Beyond this, the pen's own edges grow rarer.
_FALL = 1.8  # Edges grow rarer by this factor in one step, where a fainter layer ends.
_DARKEST_LAYER = 125  # Of 255. Paper lets through less than half.
_CLEAR_OF_LAYER = 1.25  # A strong edge is this much steeper than that layer's.

_CELL = 4  # Pixels. A cell and its neighbours span a stroke.
_FEWEST_EDGES = 5  # Pixels of edge in those nine cells, where a stroke passes.
_NEAR = 2  # Pixels from an edge.
_SOLID = 1.6  # Times the darkness at an edge: ink, even with no edge near.
# The deviation of the edges' log darkness. A ballpoint's is under the first, and is left as it is.
# Ink that has faded in places is evened out, and fully so from the second.
_UNEVEN = (0.21, 0.26)
_GAINS = (0.5, 2.5)


class _Limits(NamedTuple):
    """Of steepness. An edge is followed while it is weak, if somewhere it is strong."""

    weak: int
    strong: float
    usual: int
    solid: int  # Of darkness. Above this is ink, even with no edge near.


def remove_stains(marks: Marks) -> None:
    """Erase stains, smudges and show-through. A clean page is left exactly as it is."""
    image = _marked_rows(marks.image, marks.threshold)
    if _is_hazy(image, marks.threshold):
        grain = marks.darkness.grain
        darken_pencil(image, marks.threshold, grain)
        _keep_sharp_strokes(image, _limits(image, marks.threshold, grain))
        marks.forget()


def _marked_rows(image: ByteArray, threshold: int) -> ByteArray:
    """A view without the blank top and bottom, where there may be noise but is no faint writing."""
    marked = (image[::_BAND] > threshold // 2).sum(axis=1, dtype=np.int32)
    rows = _BAND * np.flatnonzero(marked > _MARKED * marked.max())
    return image[max(rows[0] - _MARGIN, 0) : rows[-1] + _MARGIN] if len(rows) else image


def _is_hazy(image: ByteArray, threshold: int) -> bool:
    """Whether the page has faint marks away from the pen's edges, or a layer of gentler ones."""
    bands, edges = _sample(image, _FEW_BANDS)
    of_ink = _of_ink(edges, bands, threshold)
    gentle = quantile(of_ink, _USUAL) // 2
    haze = (kernels.dilate(edges, 3) < gentle) & (bands > int(_HAZE * threshold))
    haze &= bands <= _solid_ink(bands, threshold)  # Not the inside of a broad stroke.
    haze = haze[:-1] & haze[1:]  # Noise is in single pixels.
    haze = haze[:, :-1] & haze[:, 1:]
    if np.count_nonzero(haze) > _MOST_HAZE * np.count_nonzero(bands > threshold):
        return True
    layer = _end_of_layer(of_ink, gentle, quantile(of_ink, _HIGHEST))
    is_large = of_ink[:layer].sum() > _LEAST_LAYER * of_ink.sum()
    return bool(is_large and _could_show_through(bands, edges, layer))


def _limits(image: ByteArray, threshold: int, grain: int) -> _Limits:
    """Low enough for hairlines, unless there is a fainter layer that they must stay above."""
    bands, edges = _sample(image, _MANY_BANDS)
    of_ink = _of_ink(edges, bands, threshold)
    usual = max(quantile(of_ink, _USUAL), 1)
    weak = max(int(_WEAK * usual), grain // 2)
    counts = kernels.histogram(edges)
    layer = _end_of_layer(counts, weak, quantile(of_ink, _HIGHEST))
    if layer > weak and _could_show_through(bands, edges, layer):
        weak = layer
        usual = layer + quantile(counts[layer:], _USUAL)
    strong = max(_STRONG * usual, _CLEAR_OF_LAYER * weak)
    return _Limits(weak, strong, usual, _solid_ink(bands, threshold))


def _end_of_layer(counts: IntArray, gentlest: int, steepest: int) -> int:
    """The steepness above which the edges of show-through give out, or 0 if there is none.

    Its edges are all much alike, so their count drops sharply there. Hairlines thin out by degrees.
    """
    step = max(steepest // 12, 2)
    below = counts.cumsum()
    in_step = below[step:] - below[:-step]
    levels = np.arange(max(gentlest - step, 1), int(_STEEPEST_LAYER * steepest) - step // 2)
    chance = _CHANCE * counts[gentlest:].sum()
    drops = levels[in_step[levels] > _FALL * in_step[levels + step] + chance]
    return int(drops[-1]) + step + step // 2 if len(drops) else 0


def _could_show_through(image: ByteArray, edges: ByteArray, layer: int) -> bool:
    """It spares a second pen with softer edges, such as a felt tip, by its darkness."""
    in_layer = (edges > layer // 2) & (edges <= layer)
    peaks = kernels.dilate(image, _NEAR)[in_layer]
    return quantile_of_bytes(peaks, 0.5) <= _DARKEST_LAYER


def _keep_sharp_strokes(image: ByteArray, limits: _Limits) -> None:
    """Keep what lies between steep edges, and even out ink that has faded.

    It spares hairlines that lead on from a stroke, faded words, and the inside of a broad stroke.
    """
    edges = kernels.edges(image)
    runs = kernels.find_runs(kernels.pack(edges, limits.weak))
    outlines = runs[_joined_to(runs, kernels.run_peaks(edges, runs) > limits.strong)]
    counts, totals = kernels.pool_runs(image, outlines, _CELL)
    at_edges = totals.sum() / max(int(counts.sum()), 1)
    counts = sum_nearby(counts)
    totals = sum_nearby(totals)
    on_strokes = counts >= _FEWEST_EDGES
    if not on_strokes.any():
        return
    faintness = (at_edges * counts[on_strokes] / totals[on_strokes].clip(1)).clip(*_GAINS)

    inside = kernels.amplify(image, _gains(on_strokes, faintness, 0), _CELL) > int(at_edges)
    inside &= kernels.dilate(edges, _NEAR) > limits.weak
    strokes = _with_solid_ink(inside, image > min(int(_SOLID * at_edges), limits.solid))
    fringe = max(1, round(1.5 * at_edges / limits.usual))  # From an edge out to bare paper.
    image *= kernels.dilate(strokes, fringe)

    evening = np.interp(np.log(faintness).std(), _UNEVEN, (0, 1))
    if evening:
        image[:] = kernels.amplify(image, _gains(on_strokes, faintness**evening, 1), _CELL)


def _sample(image: ByteArray, count: int) -> tuple[ByteArray, ByteArray]:
    """Bands of rows from top to bottom, one below another, and their edges."""
    if len(image) <= _BAND * count:
        return image, kernels.edges(image)
    # Steps of the golden ratio cannot fall into step with the lines of writing.
    tops = (np.arange(1, count + 1) * _GOLDEN_RATIO % 1 * (len(image) - _BAND)).astype(int)
    bands = image[(tops[:, None] + np.arange(_BAND)).ravel()]
    edges = kernels.edges(bands)
    edges[::_BAND] = 0
    edges[_BAND - 1 :: _BAND] = 0
    return bands, edges


def _of_ink(edges: ByteArray, image: ByteArray, threshold: int) -> IntArray:
    """A histogram of the steepness of those edges that are about as dark as the ink's."""
    counts = kernels.histogram(edges * (image > int(_INK_EDGE * threshold)))
    counts[0] = 0
    return counts


def _solid_ink(image: ByteArray, threshold: int) -> int:
    """A little under the darkness in the middle of the pen's strokes."""
    return int(0.8 * (threshold + quantile(kernels.histogram(image)[threshold:], _HIGHEST)))


def _with_solid_ink(inside: BoolArray, solid: BoolArray) -> ByteArray:
    """1 on the strokes, and on solid ink that is joined to them."""
    strokes = (inside | solid).view(np.uint8)
    runs = kernels.find_runs(kernels.pack(strokes))
    has_edges = kernels.run_peaks(inside.view(np.uint8), runs) > 0
    kernels.erase_runs(strokes, runs[~_joined_to(runs, has_edges)])
    return strokes


def _joined_to(runs: IntArray, seeds: BoolArray) -> BoolArray:
    parts = kernels.connect_runs(runs)
    seeded = np.zeros(len(parts.area), bool)
    seeded[parts.labels[seeds]] = True
    return seeded[parts.labels]


def _gains(chosen: BoolArray, factors: FloatArray, elsewhere: int) -> ByteArray:
    gains = np.full(chosen.shape, elsewhere * kernels.UNIT_GAIN, np.uint8)
    gains[chosen] = np.rint(kernels.UNIT_GAIN * factors)
    return gains
