"""Remove dotted and dashed rules and grids of dots, also where they touch the writing.

The dots that stand alone give each row's course and rhythm, and those say where the others lie.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.kernels.lines import Line, follow_line
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.ruling import (
    Rule,
    darkness_at,
    erase_rules,
    measured,
    smoothed,
    stretches,
)

_THICKEST = 0.005  # Of the page's longer side: a millimetre and a half on A4.
_THICKEST_ON_A_CROP = 9  # Pixels.
_DUST = 0.02  # Of the thickest dot's square. Anything smaller is a camera's noise.
_WIDEST_PITCH = 0.05  # Of the page's width.
_LONGEST_GAP = 0.25  # Of the page's width. Words may hide the dots for so long.
_SEED = 5  # Dots in a row, from which a line is followed.
_PATIENCE = 30  # Seeds in a row that lead nowhere. The likeliest come first.
_FEWEST_REGULAR = 10  # Dots. By chance, a few dots of i's or of Arabic letters line up too.
_FEWEST_IRREGULAR = 20  # Scraps of a worn rule, which have no rhythm to vouch for them.
_FEWEST_WORN = 4  # Rules. One or two such rows may be the feet of faint, broken letters.
_LEAST_COVER = 0.1  # Of a worn rule's length.
_MOST_LEFT = 400  # Dots that are tried as parts of rows under writing.
_OFF_BEAT = 0.12  # Of the pitch.
_ON_BEAT_SHARE = 0.75  # Of the gaps in a regular row.
_ONE_BEAT = 0.4  # The quantile of a row's gaps that is taken to span one pitch.
_ROUND = 1.5  # A dot's height over its width, at most.
_DASH_SLOPE = 0.1
_FULL_DOT = 0.9  # The quantile of a row's darkness that is found in the middle of a dot.
_DOT_FRINGE = 1.5  # Pixels.
_LIKE_LENGTH = 0.1  # A share of the usual dot's. Others are broken, or run into a stroke.
_HIDDEN_DOTS = 4  # A row goes on under words for so many,
_HIDDEN_SHARE = 0.1  # or for this share of the page.
_WHOLE_ROW = 0.8  # Of the fullest row's dots.
_FOUND = 0.6  # Of a row's darkness, where one of its dots is looked for.
_ROWS_APART = 3  # Dot heights, at least.


class _Row(NamedTuple):
    line: Line
    starts: IntArray  # Of each dot, along the line.
    stops: IntArray

    @property
    def middles(self) -> FloatArray:
        return (self.starts + self.stops - 1) / 2


def remove_dots(marks: Marks) -> None:
    """Erase rows of dots or dashes. The dots of letters, and an ellipsis, are too few."""
    rows = list(_rows(marks))
    if len(rows) < _FEWEST_WORN:
        rows = [row for row in rows if _pitch(row)]
    rules = [_as_rule(row, marks.image) for row in rows]
    erase_rules(marks, rules)
    regular = [rule for rule, row in zip(rules, rows, strict=True) if _pitch(row)]
    if len(regular) > 1:
        erase_rules(marks, list(_copies_under_writing(marks, regular)))


def _is_dot(marks: Marks) -> BoolArray:
    """Catches dots and level dashes. Spares what is upright, or doubles back."""
    parts = marks.parts
    thickest = max(_THICKEST * max(marks.image.shape), _THICKEST_ON_A_CROP)
    thin = parts.area <= thickest * parts.width
    level = parts.height <= _ROUND * parts.width + 1
    level &= parts.height <= thickest + _DASH_SLOPE * parts.width
    plain = parts.runs <= parts.height + parts.width // 8
    return thin & level & plain & (parts.area >= _DUST * thickest**2)


def _rows(marks: Marks) -> Iterator[_Row]:
    dots = _is_dot(marks)
    width = marks.image.shape[1]
    if dots.sum() < _FEWEST_REGULAR:
        return
    runs = marks.runs_of(dots)
    seeds = _seeds(runs, marks.parts.labels[dots[marks.parts.labels]], int(_WIDEST_PITCH * width))
    if not len(seeds):
        return
    alone = marks.image.copy()
    kernels.erase_runs(alone, marks.runs_of(~dots))
    misses = 0
    for row, start, stop in seeds.tolist():
        column = (start + stop) // 2
        if not alone[row, column]:
            continue
        line = follow_line(alone, row, column, marks.tracing_level, int(_LONGEST_GAP * width))
        found = _Row(line, *stretches(line.widths > 0).T)
        if _pitch(found) or _is_worn_rule(found):
            _blank_out(alone, line)
            misses = 0
            yield found
        else:
            misses += 1
            if misses == _PATIENCE:
                return


def _seeds(runs: IntArray, owners: IntArray, gap: int) -> IntArray:
    """A run from each of some dots that have several others beside them, longest rows first."""
    chains = kernels.connect_runs(runs, gap).labels
    _, firsts = np.unique(owners, return_index=True)
    sizes = np.bincount(chains[firsts])
    in_rows = firsts[sizes[chains[firsts]] >= _SEED]
    in_rows = in_rows[np.lexsort((runs[in_rows, 1], chains[in_rows], -sizes[chains[in_rows]]))]
    return runs[in_rows[_SEED // 2 :: _SEED]]


def _blank_out(image: ByteArray, line: Line) -> None:
    """Keep a row from being found twice."""
    reach = int(line.widths.max() / 2) + 2
    rows = np.rint(line.centres).astype(int) + np.arange(-reach, reach + 1)[:, None]
    image[rows.clip(0, len(image) - 1), line.first + np.arange(line.length)] = 0


def _pitch(row: _Row) -> float | None:
    """The distance from dot to dot, if the row is regular. Gaps may be multiples of it."""
    if len(row.starts) < _FEWEST_REGULAR:
        return None
    gaps = np.diff(row.middles)
    usual = np.quantile(gaps, _ONE_BEAT, method="lower")
    beats = np.maximum(np.rint(gaps / usual), 1)
    single = np.abs(gaps - usual) <= _OFF_BEAT * usual + 1
    pitch = float(gaps[single].mean())
    on_beat = np.abs(gaps - beats * pitch) <= _OFF_BEAT * pitch + 0.5
    return pitch if on_beat.mean() >= _ON_BEAT_SHARE and single.mean() >= 0.5 else None


def _is_worn_rule(row: _Row) -> bool:
    """Catches the scraps that a photocopier leaves of a rule."""
    covered = len(row.line.bare) >= _LEAST_COVER * row.line.length
    return covered and len(row.starts) >= _FEWEST_IRREGULAR


def _as_rule(row: _Row, image: ByteArray) -> Rule:
    """Carry the row on to both edges, as its last dots may lie under words."""
    page_width = image.shape[1]
    line = row.line
    bare = line.bare
    pitch = _pitch(row)
    extra = page_width if pitch else int(_LONGEST_GAP * page_width)
    first = max(line.first - extra, 0)
    stop = min(line.first + line.length + extra, page_width)
    margins = (line.first - first, stop - line.first - line.length)
    centres = smoothed(np.pad(line.centres, margins), bare + margins[0])
    peaks = np.full(len(centres), np.quantile(line.peaks[bare], _FULL_DOT))
    if pitch:
        peaks *= _on_a_dot(row, pitch, np.arange(first, stop) - line.first)
    width = float(np.median(line.widths[bare]))
    return measured(image, first, centres, peaks, width, bare + margins[0])


def _on_a_dot(row: _Row, pitch: float, places: IntArray) -> BoolArray:
    """Which places along a regular row hold a dot, seen or hidden."""
    lengths = row.stops - row.starts
    length = np.median(lengths)
    middles = row.middles[np.abs(lengths - length) <= 1 + _LIKE_LENGTH * length]
    if not len(middles):
        middles = row.middles
    beats = np.append(0, np.rint(np.diff(middles) / pitch).cumsum())
    drift = np.interp(places, middles, beats - middles / pitch)
    phases = places / pitch + drift
    apart = pitch * np.abs(phases - np.rint(phases))
    beyond = np.maximum(middles[0] - places, places - middles[-1])
    farthest = max(_HIDDEN_DOTS * pitch, _HIDDEN_SHARE * len(places))
    return (apart <= length / 2 + _DOT_FRINGE) & (beyond <= farthest)


def _copies_under_writing(marks: Marks, rules: Sequence[Rule]) -> Iterator[Rule]:
    """Rows that run through a line of words, so that too few of their dots stand alone.

    The nearest whole row is laid over each dot that is left, to see whether its other dots fit.
    """
    most = max(np.count_nonzero(rule.peaks) for rule in rules)
    whole = [rule for rule in rules if np.count_nonzero(rule.peaks) > _WHOLE_ROW * most]
    levels = np.array([rule.centres.mean() for rule in whole])
    parts = marks.parts
    dots = _is_dot(marks)
    rows = (parts.top + parts.bottom - 1)[dots] / 2
    columns = (parts.left + parts.right - 1)[dots] / 2
    done: list[float] = []
    for row, column in zip(rows[:_MOST_LEFT], columns[:_MOST_LEFT], strict=True):
        copy = _laid_over(whole[np.abs(levels - row).argmin()], row, column, marks.image)
        if copy is None:
            continue
        level = float(copy.centres.mean())
        if all(abs(level - other) > _ROWS_APART * copy.width for other in done):
            done.append(level)
            yield copy


def _laid_over(rule: Rule, row: float, column: float, image: ByteArray) -> Rule | None:
    """The rule, moved so that one of its dots lies here, if a long run of its dots find ink."""
    middles = stretches(rule.peaks > 0).sum(axis=1) // 2
    nearest = middles[np.abs(rule.first + middles - column).argmin()]
    shift = round(column - rule.first - nearest)
    centres = rule.centres + (row - rule.centres[nearest])
    seen = darkness_at(image, centres[middles], rule.first + middles + shift)
    hits = stretches(seen > _FOUND * rule.peaks.max())
    if np.diff(hits).max(initial=0) < _FEWEST_REGULAR:
        return None
    peaks = np.roll(rule.peaks, shift)
    return rule._replace(centres=centres, peaks=peaks)
