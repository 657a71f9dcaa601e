"""Chain marks into phrases, and measure how much each phrase behaves like type.

Type repeats its letters exactly, and sets them on exactly one line. No hand does either.
After any change to the measures, run scripts/train_print_model.py.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from hwdemog.arrays import BoolArray, FloatArray, IntArray
from hwdemog.kernels.letters import aligned_pairs, chain_boxes, find_tips, patches
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.quantiles import weighted_quantile

_LOWEST_GLYPH = 5  # Pixels.
_WORD_SPACE = 1.3  # Letter heights. Print is set closer than this, even by a typewriter.
_STEEPEST = 0.1  # The slope of a line of print.
_SLOPES = 81
_REACH = 14  # Letter heights, over which even a curled page is straight.
_EXACT = 0.015  # Letter heights off the line: what type keeps to.
_NEAT = 0.05  # What a neat hand keeps to.
_DOUBT = 3  # Pairs that count as misses, since a few line up by chance.
_FINEST = 0.25  # Pixels: how well an edge can be placed.
_JOINED = 1.6  # Letter heights. A wider mark holds several letters.
_CELLS = 10  # Along each side of a patch.
_CELLS_IN_A_LETTER = 7  # From top to bottom.
_SAME_SIZE = 1.4  # Phrases whose heights lie within this ratio may be in one font.
_BLOCK = 128  # Patches. Each block is compared with itself and its neighbours, in reading order.
# Correlations, from a steady hand to a clean font.
_LIKENESSES = np.array([[0.9], [0.95], [0.98], [0.993]], np.float32)
_PERFECT = 1.002  # A little over the best correlation, so that each falls short of it.
_SHAPELY = 1.3  # Runs to a row. A plain stroke has one.
_ABOVE_FOOT = 0.45  # Letter heights, to the middle of a joined letter.
_DOT = 0.3  # Typical heights, as is the next.
_FRAME = 8


class _Tips(NamedTuple):
    """Places where a glyph ends, downward or upward; in order of phrase and then of column."""

    points: FloatArray
    glyphs: IntArray
    phrases: IntArray


class _Letters(NamedTuple):
    """A patch for each letter, or for each foot of joined letters; in order of phrase."""

    patches: FloatArray  # With mean 0 and length 1, so that products are correlations.
    glyphs: IntArray
    phrases: IntArray
    sizes: FloatArray  # Only patches of one size can be compared.


class Phrases:
    """Glyphs that follow each other closely along a line. Dots and accents are not glyphs.

    Arrays have an entry for each phrase, unless they are said to be by glyph or by letter.
    """

    def __init__(self, marks: Marks) -> None:
        self._marks = marks
        parts = marks.parts
        self.is_glyph = _is_glyph(marks)  # By mark.
        self._glyphs = self.is_glyph.nonzero()[0]  # The mark that each glyph is.
        boxes = np.array([parts.top, parts.left, parts.bottom, parts.right])
        self.glyph_boxes = boxes.T[self._glyphs]
        self.labels = chain_boxes(self.glyph_boxes, _WORD_SPACE).astype(np.intp)  # By glyph.
        self.glyph_counts = np.bincount(self.labels)
        self.count = len(self.glyph_counts)
        self.heights = self._total(parts.height) / self.glyph_counts
        self.ink = self._total(parts.area)
        self._run_counts = self._total(parts.runs)

    def _total(self, by_mark: FloatArray | IntArray) -> FloatArray:
        return np.bincount(self.labels, by_mark[self._glyphs])

    @cached_property
    def boxes(self) -> IntArray:
        """Top, left, bottom, right."""
        order = np.argsort(self.labels)
        firsts = np.searchsorted(self.labels[order], np.arange(self.count))
        starts = np.minimum.reduceat(self.glyph_boxes[order, :2], firsts)
        stops = np.maximum.reduceat(self.glyph_boxes[order, 2:], firsts)
        return np.hstack([starts, stops])

    @cached_property
    def letter_counts(self) -> IntArray:
        return np.bincount(self._letters.phrases, minlength=self.count)

    @cached_property
    def darkness(self) -> FloatArray:
        """Of the middles of the strokes."""
        return self._total(self._marks.tones.usual * self._marks.parts.runs) / self._run_counts

    @property
    def pen_widths(self) -> FloatArray:
        return self.ink / self._run_counts

    def measures(self) -> FloatArray:
        """A row for each phrase, for the model in printed.py."""
        return np.concatenate([self._build(), self._alignment(), self._repetition()]).T

    def share_copied_from(self, chosen: BoolArray, likeness: float) -> FloatArray:
        """The share of each phrase's letters that have so close a twin in the chosen phrases."""
        letters = self._letters
        known = chosen[letters.phrases]
        copied = np.zeros(len(known))
        for size in np.unique(letters.sizes[known]):
            sources = letters.patches[known & (letters.sizes == size)]
            sources = sources[:: 1 + len(sources) // (8 * _BLOCK)]
            asked = ~known & (letters.sizes == size)
            copied[asked] = (letters.patches[asked] @ sources.T).max(axis=1) > likeness
        return self._means_by_letter(copied[None])[0]

    def _build(self) -> FloatArray:
        """What the other measures must be read against: the size, the pen and the joins."""
        parts = self._marks.parts
        runs = self._run_counts
        widths = self._total(parts.width)
        sizes = [
            self.heights,
            self.letter_counts + 1,
            self.glyph_counts,
            self.pen_widths / self.heights,
            runs / widths,
            widths / self.glyph_counts / self.heights,
        ]
        return np.array([*np.log(sizes), self._unevenness()])

    def _unevenness(self) -> FloatArray:
        """How far the runs' peaks lie from their mean, as a share of it."""
        parts = self._marks.parts
        expected = np.zeros(len(parts.runs))
        expected[self._glyphs] = self.darkness[self.labels]
        departures = np.abs(self._marks.run_peaks - expected.take(parts.labels))
        return self._total(np.bincount(parts.labels, departures)) / self._run_counts / self.darkness

    def _alignment(self) -> FloatArray:
        """The share of pairs of feet, and of heads, that lie on one line at the best slope."""
        ends = self._feet, self._tips(-1)
        points = np.concatenate([tips.points for tips in ends])
        groups = np.concatenate([ends[0].phrases, self.count + ends[1].phrases])
        heights = np.concatenate([self.heights, self.heights])

        def aligned(tolerance: float) -> tuple[IntArray, IntArray]:
            tolerances = np.hypot(tolerance * heights, _FINEST)
            reaches = _REACH * heights
            counts, pairs = aligned_pairs(points, groups, tolerances, reaches, _STEEPEST, _SLOPES)
            return counts.reshape(2, self.count, _SLOPES), pairs.reshape(2, self.count)

        exact, pairs = aligned(_EXACT)
        neat, _ = aligned(_NEAT)
        best = np.s_[:, np.arange(self.count), (exact[0] + exact[1]).argmax(axis=1)]
        shares = np.array([exact[best], neat[best]]) / (pairs + _DOUBT)
        return np.concatenate([*np.sqrt(shares), np.log(pairs + 1)])

    def _repetition(self) -> FloatArray:
        """How like its nearest twin each letter is. Plain strokes have twins in any hand."""
        letters = self._letters
        likeness = np.zeros(len(letters.glyphs), np.float32)
        rivals = np.zeros(len(letters.glyphs))
        for size in set(self._class_heights.tolist()):
            own = (letters.sizes == size).nonzero()[0]
            likeness[own] = _nearest_twins(letters.patches[own], letters.glyphs[own])
            rivals[own] = min(len(own), 3 * _BLOCK)
        closeness = -np.log(_PERFECT - likeness)
        parts = self._marks.parts
        shapely = (parts.runs > _SHAPELY * parts.height)[self._glyphs[letters.glyphs]]
        twinned = likeness > _LIKENESSES
        graded = [np.log(rivals), closeness, shapely, shapely * closeness]
        return self._means_by_letter(np.array([*graded, *twinned, *(shapely & twinned)]))

    def _means_by_letter(self, rows: FloatArray) -> FloatArray:
        """From rows with a value for each letter, to rows with a mean for each phrase."""
        bins = self._letters.phrases + self.count * np.arange(len(rows))[:, None]
        sums = np.bincount(bins.ravel(), rows.ravel(), self.count * len(rows))
        return sums.reshape(len(rows), self.count) / np.maximum(self.letter_counts, 1)

    @cached_property
    def _feet(self) -> _Tips:
        return self._tips(1)

    def _tips(self, step: int) -> _Tips:
        """Runs with no ink in the next row this way."""
        marks = self._marks
        runs, points = find_tips(
            marks.image, marks.runs, marks.run_peaks, marks.tracing_level, step
        )
        owners = marks.parts.labels[runs]
        of_glyphs = self.is_glyph[owners]
        points = points.compress(of_glyphs, axis=0)
        glyphs = self._glyphs.searchsorted(owners[of_glyphs])
        phrases = self.labels[glyphs]
        order = (phrases * marks.image.shape[1] + points[:, 1]).argsort(kind="stable")
        return _Tips(points.take(order, axis=0), glyphs[order], phrases[order])

    @cached_property
    def _letters(self) -> _Letters:
        marks = self._marks
        centres, glyphs = self._letter_places()
        phrases = self.labels[glyphs]
        sizes = self._class_heights[phrases]
        cells = np.maximum(sizes / _CELLS_IN_A_LETTER, 1)
        owners = self._glyphs[glyphs]
        cut = patches(marks.image, marks.runs, marks.parts.labels, owners, centres, cells, _CELLS)
        rows = cut.mT.reshape(-1, _CELLS**2)  # The order of the cells is free. This one is quick.
        rows -= rows.sum(axis=1, keepdims=True) / _CELLS**2
        rows /= np.sqrt(np.vecdot(rows, rows))[:, None] + 1
        return _Letters(rows, glyphs, phrases, sizes)

    def _letter_places(self) -> tuple[FloatArray, IntArray]:
        """The centre of each lone letter, and a point above each foot of joined ones."""
        tones = self._marks.tones
        joined = self._marks.parts.width[self._glyphs] > _JOINED * self.heights[self.labels]
        lone = (~joined).nonzero()[0]
        centroids = np.array([tones.row, tones.column]).T[self._glyphs[lone]]

        feet = self._feet
        of_joined = joined[feet.glyphs]
        above = feet.points.compress(of_joined, axis=0)
        above[:, 0] -= _ABOVE_FOOT * self._class_heights[feet.phrases[of_joined]]

        glyphs = np.concatenate([lone, feet.glyphs[of_joined]])
        order = self.labels[glyphs].argsort(kind="stable")
        return np.concatenate([centroids, above]).take(order, axis=0), glyphs[order]

    @cached_property
    def _class_heights(self) -> FloatArray:
        """One height for all the phrases that may be in one font, the commonest first."""
        class_heights = np.zeros(self.count)
        left = np.arange(self.count)
        while len(left):
            heights = self.heights[left]
            middle = weighted_quantile(heights, self.glyph_counts[left], 0.5)
            alike = (heights > middle / _SAME_SIZE) & (heights < middle * _SAME_SIZE)
            class_heights[left[alike]] = middle
            left = left[~alike]
        return class_heights


def _is_glyph(marks: Marks) -> BoolArray:
    """Leaves out dots and accents, and frames or drawings that reach over several lines."""
    parts = marks.parts
    dot = (parts.height < _DOT * marks.typical_height) & (parts.runs == parts.height)
    dot &= parts.height < 2 * parts.width
    huge = parts.height > _FRAME * marks.typical_height
    return marks.inked & (parts.height >= _LOWEST_GLYPH) & ~dot & ~huge


def _nearest_twins(cut: FloatArray, glyphs: IntArray) -> FloatArray:
    """Each patch's highest correlation with a patch of another glyph nearby."""
    best = np.empty(len(cut), np.float32)
    for start in range(0, len(cut), _BLOCK):
        block = slice(start, start + _BLOCK)
        first = max(min(start - _BLOCK, len(cut) - 3 * _BLOCK), 0)
        rivals = slice(first, first + 3 * _BLOCK)
        correlations = cut[block] @ cut[rivals].T
        correlations[glyphs[block, None] == glyphs[rivals]] = 0
        best[block] = correlations.max(axis=1)
    return best
