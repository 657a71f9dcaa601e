"""Remove ruled lines and squares, and keep the strokes that cross them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.kernels.lines import Line, find_lines, follow_line
from hwdemog_plugins.preparations.marks import Marks
from hwdemog_plugins.preparations.ruling import (
    Rule,
    darkness_at,
    erase_rules,
    measured,
    smoothed,
    stretches,
)

_SHORTEST = 150  # Pixels.
_LOWEST_BOX = 24  # Pixels.
_SQUARED = 12  # Upright rules. Paper with so many has no boxes to look for.
_FEWEST_SCRAPS = 4  # Fewer plain lines may be dashes.
_SHORTEST_SCRAP = 2  # Typical heights.
_LONG = 1 / 6  # Of the page. A shorter line is a rule only if it is as straight as a ruler.
_STRAIGHT = 0.3  # Pixels off a straight line, as a root mean square.
_SLENDERNESS = 70  # Length over thickness. Drawn-out Arabic joins stay well under this.
_LEAST_BARE = 0.4  # Of a rule's length. Strokes may cover the rest.
_MOST_MISSING = 0.1  # Of its length.
_WOBBLE = 0.45  # Pixels off a smooth curve. A line traced through words jumps from join to join.
_MISSING = 0.3  # Of a rule's darkness. Where it is fainter, it is not there.
_SCRAP_WOBBLE = 0.035  # Of a scrap's length, off a straight line.
_SCRAP_SHAPE = 1.5  # Its width over its height, at least.
_SCRAP_CROSSINGS = 3  # Of a row, at most.
_OUTLIER = 2.5  # Median misses.


def remove_rules(marks: Marks) -> None:
    """Erase thin lines that run across or down the page, straight or gently bent."""
    image = marks.image
    floor = marks.darkness.floor
    across = _find_rules(image, floor)
    down = _find_rules(image.T, floor)
    if len(across) > 1 and len(down) < _SQUARED:
        down += _find_dividers(image, floor, across)
    across = [_to_its_ends(rule, image) for rule in across]
    down = [_to_its_ends(rule, image.T) for rule in down]
    erase_rules(marks, across, down)
    if len(across) >= _FEWEST_SCRAPS and marks.inked.any():
        marks.erase_with_fringe(_is_scrap(marks), 1)


def _find_rules(image: ByteArray, floor: int) -> list[Rule]:
    lines = find_lines(image, floor, _SHORTEST, partial(_is_rule, extent=image.shape[1]))
    return [_along(line, image) for line in lines]


def _along(line: Line, image: ByteArray) -> Rule:
    bare = _without_outliers(line.centres, line.bare)
    bare = _without_outliers(line.widths * line.peaks, bare)
    centres = smoothed(line.centres, bare)
    peaks = smoothed(line.peaks, bare).clip(line.peaks[bare].min(), line.peaks[bare].max())
    return measured(image, line.first, centres, peaks, float(np.median(line.widths[bare])), bare)


def _is_rule(line: Line, extent: int) -> bool:
    """Catches printed rules and long underlinings. Spares joins, dashes and the bars of t's."""
    bare = line.bare
    if len(bare) < _LEAST_BARE * line.length:
        return False
    missing = line.peaks < _MISSING * np.median(line.peaks[bare])
    if missing.mean() > _MOST_MISSING:
        return False
    slenderness = line.length / np.median(line.widths[bare])
    if slenderness >= _SLENDERNESS / 2 and _distance_from_straight(line) < _STRAIGHT:
        return True
    if slenderness < _SLENDERNESS or line.length < _LONG * extent:
        return False
    return bool(np.std((line.centres - smoothed(line.centres, bare))[bare]) < _WOBBLE)


def _find_dividers(image: ByteArray, floor: int, across: Sequence[Rule]) -> list[Rule]:
    """The sides of boxes, which hang from one rule and end at another."""
    dividers = []
    for rule in across:
        columns = rule.first + np.arange(len(rule.centres))
        rows = np.rint(rule.centres).astype(int) + np.arange(4, _LOWEST_BOX, 4)[:, None]
        rows = rows.clip(0, len(image) - 1)
        hanging = image[rows, columns].min(axis=0) > floor
        for place in stretches(hanging).sum(axis=1) // 2:
            line = follow_line(image.T, columns[place], rows[-1, place], floor)
            if _is_divider(line, across):
                dividers.append(_along(line, image.T))
    return dividers


def _is_divider(line: Line, across: Sequence[Rule]) -> bool:
    """Catches the side of a box, which runs dead straight from one rule to another."""
    if line.length < _LOWEST_BOX / 2 or len(line.bare) < _LEAST_BARE * line.length:
        return False
    bottom = (line.first + line.length - 1, line.centres[-1])
    if not any(rule.meets(*bottom) for rule in across):
        return False
    top = (line.first, line.centres[0])
    hangs = any(rule.meets(*top) for rule in across)
    return hangs and _distance_from_straight(line) < _STRAIGHT / 2


def _is_scrap(marks: Marks) -> BoolArray:
    """Catches the ends of rules that curl into the fold, and the rules of the facing page.

    Spares long, low words, which cross each row many times.
    """
    parts = marks.parts
    scraps = parts.width >= _SHORTEST_SCRAP * marks.typical_height
    scraps &= parts.width >= _SCRAP_SHAPE * parts.height
    scraps &= parts.runs < _SCRAP_CROSSINGS * parts.height
    if scraps.sum() >= _FEWEST_SCRAPS:
        scraps &= _spread_across(marks) < _SCRAP_WOBBLE * parts.width
    return scraps & (scraps.sum() >= _FEWEST_SCRAPS)


def _spread_across(marks: Marks) -> FloatArray:
    """How far each mark's pixels lie above and below its best straight line: a deviation."""
    rows, starts, stops = marks.runs.T.astype(float)
    lengths = stops - starts
    columns = (starts + stops) / 2

    def mean(values: FloatArray) -> FloatArray:
        return np.bincount(marks.parts.labels, lengths * values) / marks.parts.area

    down = mean(rows**2) - mean(rows) ** 2
    across = mean(columns**2 + lengths**2 / 12) - mean(columns) ** 2
    together = mean(rows * columns) - mean(rows) * mean(columns)
    return np.sqrt(np.maximum(down - together**2 / across, 0))


def _to_its_ends(rule: Rule, image: ByteArray) -> Rule:
    """Carry a rule straight on while there is ink: into a corner, or under a last word."""
    length = len(rule.centres)
    base = min(length - 1, _SHORTEST)
    extensions = []
    for end, inner, way in ((0, base, -1), (length - 1, length - 1 - base, 1)):
        steps = np.arange(1, _SHORTEST)
        centres = rule.centres[end] + steps * (rule.centres[end] - rule.centres[inner]) / base
        inked = darkness_at(image, centres, rule.first + end + way * steps) > rule.peaks[end] / 3
        extensions.append(centres[: np.append(inked, False).argmin()])
    before, after = extensions
    centres = np.concatenate([before[::-1], rule.centres, after])
    peaks = np.pad(rule.peaks, (len(before), len(after)), mode="edge")
    return rule._replace(first=rule.first - len(before), centres=centres, peaks=peaks)


def _distance_from_straight(line: Line) -> float:
    bare = line.bare
    places = bare - bare.mean()
    rows = line.centres[bare]
    slope = places @ rows / (places @ places)
    return float(np.std(rows - slope * places))


def _without_outliers(values: FloatArray, known: IntArray) -> IntArray:
    """Leaves out the columns where a stroke grazes the rule."""
    misses = np.abs(values - smoothed(values, known))[known]
    return known[misses <= _OUTLIER * np.median(misses)]
