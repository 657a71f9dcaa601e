"""Find the sheet of paper, and erase what lies around it."""

from math import ceil
from typing import NamedTuple

import numpy as np
from PIL import Image

from hwdemog import kernels
from hwdemog.arrays import BoolArray, ByteArray, FloatArray, IntArray
from hwdemog.errors import NoWritingError
from hwdemog_plugins.preparations.cells import (
    close,
    erode,
    grow,
    label,
    run_lengths,
    shrink,
    sum_nearby,
    touches_rim,
)
from hwdemog_plugins.preparations.darkness import Darkness
from hwdemog_plugins.preparations.illumination import Light
from hwdemog_plugins.preparations.outline import Side, convex_hull, straight_sides

_THUMBNAIL = 300  # Pixels along its longer side, at most.
_LINE_REACH = 4  # Thumbnail pixels. From within a line of writing, bare paper is this near.
_EVEN = 0.05  # Over three thumbnail pixels, light on paper changes by less than this share.
_STEP = 0.1  # At the edge of a sheet it changes by more.
_INKED = 0.8  # Of the paper's brightness. A cell with a darker pixel holds a mark.
_MOTTLED = 0.92  # A cell with no brighter pixel holds no bare paper.
_MOST_MOTTLED = 0.3  # Of the cells of written paper.
_AT_RIM = 0.3  # A desk always reaches the edge of the image, so such ground counts for less.
_LEAST_DESK = 0.05  # Of the image. Bold words at its edge are mottled too, but smaller.
_STROKE = 8  # Pixels from the middle of a stroke to beyond its edge.
_FRINGE = 3  # Pixels.
_RIM = 12  # Cells. Whatever is dark and wider has been taken for ground already.
_LEAST_PAPER = 0.003  # Of the image. A smaller region is a gap between strokes.
_LEAST_WRITING = 0.01  # Of a region's cells.
_MORE_INK = 1.5  # Times as many cells of written paper are inked as are mottled.
_LEAST_BARE = 0.4  # Of the main region's share of bare paper.
_DEEPEST_SHADOW = 5  # Times darker than the main region.
_MOSTLY = 0.6  # Of a border.


class Sheet(NamedTuple):
    """Where the paper lies, in a thumbnail."""

    mask: BoolArray
    sides: list[Side]  # Those that are straight and in the picture.
    cells: int  # Along a thumbnail pixel.
    pixels: int  # The same, in pixels of the image.

    def on_cells(self, light: Light) -> BoolArray:
        rows, columns = light.paper.shape
        return self.mask.repeat(self.cells, axis=1).repeat(self.cells, axis=0)[:rows, :columns]


class _Thumbnail(NamedTuple):
    paper: ByteArray
    inked: BoolArray
    mottled: BoolArray


def find_sheet(light: Light) -> Sheet | None:
    """The even ground that bears the writing, or None if it fills the image.

    The sheet is convex and ends at a step in brightness. So a shadow across the writing does not
    cut it short, and neither does a stain.
    """
    cells = max(ceil(max(light.paper.shape) / _THUMBNAIL), 2)
    coarse = light.paper[::cells, ::cells]
    if coarse.min() >= (1 - _STEP) * coarse.max():
        return None
    thumbnail = _thumbnail(light, cells)
    paper = thumbnail.paper

    grained = _is_grained(thumbnail.mottled)
    uneven = _changes(paper, 1, _EVEN) | grained
    even = shrink(~uneven, 1)  # Shrinking cuts leaks through a faint edge.
    written = grow(_written_regions(label(even), thumbnail), 1)
    if not written.any():
        _insist_on_paper(thumbnail)
        return None
    written = _without_holes(written)
    at_step = _changes(paper, 3, _STEP) | grow(grained, 3)
    sides = straight_sides(written, written & ~shrink(written, 1) & at_step)
    for side in sides:  # Where the desk is as bright as the sheet, the region has leaked out.
        written &= ~side.beyond(written.shape)
    desk = _beyond_a_step(convex_hull(written), grow(written, 3) & at_step)
    if not desk.any():
        return None
    desk |= grow(desk, 3) & ~written  # The edge of a page that curls is not quite convex.
    return Sheet(~desk, sides, cells, cells * light.cell)


def remove_desk(darkness: Darkness, light: Light, sheet: Sheet | None) -> None:
    """Erase what lies beyond the sheet, and strips of it that are too thin to have been seen."""
    image = darkness.image
    if sheet is not None:
        gains = sheet.mask * np.uint8(kernels.UNIT_GAIN)
        image[:] = kernels.amplify(image, gains, sheet.pixels)
    enough = max(100, sum(image.shape) // 20)
    for side in (image, image[::-1], image.T, image.T[::-1]):
        _remove_strip(side[: min(_RIM * light.cell, 255)], darkness.floor, enough)


def _remove_strip(band: ByteArray, floor: int, enough: int) -> None:
    """Erase what lies along the band's first row: a strip of desk, or the page's shadow.

    Writing that is cut by the edge touches it only here and there, and writing that runs into the
    strip loses only what lies in it.
    """
    if np.count_nonzero(band[0] > floor) < enough:
        return
    depths = np.logical_and.accumulate(band > floor).sum(axis=0, dtype=np.uint8)[None]
    depths = close(depths, 2)  # Noise leaves gaps in a faint strip.
    stretches = kernels.find_runs(kernels.pack(depths))
    kernels.erase_runs(depths, stretches[run_lengths(stretches) < enough // 2])
    depths = kernels.dilate(erode(depths, _STROKE), 2 * _STROKE)
    rows = np.arange(len(band))[:, None]
    band[(depths > 0) & (rows - _FRINGE < depths)] = 0


def _thumbnail(light: Light, cells: int) -> _Thumbnail:
    """Its ground comes from means, because a phone draws a bright halo round each stroke."""
    middles = Image.fromarray(light.lows // 2 + light.highs // 2)
    paper = close(np.asarray(middles.reduce(cells)), _LINE_REACH)
    tones = paper.astype(np.float32)
    inked = light.lows[::cells, ::cells] < _INKED * tones
    mottled = light.highs[::cells, ::cells] < _MOTTLED * tones
    return _Thumbnail(paper, inked, mottled)


def _changes(paper: ByteArray, reach: int, share: float) -> BoolArray:
    """Where the ground changes by more than this share, and by more than rounding."""
    brightest = kernels.dilate(paper, reach)
    return brightest - erode(paper, reach) > np.float32(share) * brightest + 2


def _is_grained(mottled: BoolArray) -> BoolArray:
    """Catches a desk whose light streaks are as bright as the sheet. Spares dense writing."""
    share = sum_nearby(sum_nearby(mottled.view(np.uint8))) / np.float32(9 * 9)
    grained = label(share > _MOST_MOTTLED)
    is_wide = np.bincount(grained.ravel()) > _LEAST_DESK * grained.size
    return touches_rim(grained * is_wide[grained])


def _written_regions(regions: IntArray, thumbnail: _Thumbnail) -> BoolArray:
    """The region with most writing on bright ground, and others that shadows have cut from it."""
    labels = regions.ravel()
    area = np.bincount(labels).clip(1)
    brightness = np.bincount(labels, thumbnail.paper.ravel()) / area
    ink = np.bincount(labels[thumbnail.inked.ravel()], minlength=len(area))
    mottle = np.bincount(labels[thumbnail.mottled.ravel()], minlength=len(area))

    is_paper = (mottle < _MOST_MOTTLED * area) & (area > _LEAST_PAPER * labels.size)
    is_paper[0] = False
    if not is_paper.any():
        return np.zeros(regions.shape, bool)
    # Counting a little of the area as ink lets a blank sheet win over a scratched desk.
    strokes = (ink - mottle).clip(0) + _LEAST_WRITING * area
    scores = is_paper * strokes * brightness**2
    rim = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    scores[np.unique(rim)] *= _AT_RIM
    main = int(scores.argmax())
    written = regions == main
    centre = np.argwhere(written).mean(axis=0)

    # Writing leaves stretches of bare paper between its lines, and the grain of a desk does not.
    is_bare = ~grow(thumbnail.inked | thumbnail.mottled, 1)
    bare = np.bincount(labels[is_bare.ravel()], minlength=len(area)) / area
    has_writing = (ink > _LEAST_WRITING * area) & (ink > _MORE_INK * mottle)
    has_writing &= bare >= _LEAST_BARE * bare[main]
    is_lit = brightness > brightness[main] / _DEEPEST_SHADOW
    for other in np.flatnonzero(is_paper & has_writing & is_lit):
        region = regions == other
        is_brighter = brightness[other] >= brightness[main]  # As round a shaded box on a form.
        if is_brighter or not _surrounds(region, centre):
            written |= region
    return written


def _surrounds(region: BoolArray, point: FloatArray) -> bool:
    """Whether the region lies on three sides of the point, as a desk does and a shadow does not."""
    row, column = point.astype(int)
    rays = region[:row, column], region[row:, column], region[row, :column], region[row, column:]
    return sum(bool(ray.any()) for ray in rays) >= 3


def _without_holes(written: BoolArray) -> BoolArray:
    """Fill in dense writing, blots, and the seams between regions."""
    outside = touches_rim(label(~grow(written, 2)))
    return ~grow(outside, 2)


def _insist_on_paper(thumbnail: _Thumbnail) -> None:
    if thumbnail.mottled.mean() > _MOST_MOTTLED:
        raise NoWritingError("No writing found: the image shows a patterned surface, and no paper.")


def _beyond_a_step(hull: BoolArray, edge: BoolArray) -> BoolArray:
    """Those pieces outside the hull that meet the paper at a step, along most of their border.

    A stain fades out, and its border is ragged, so that the hull only touches it here and there.
    """
    pieces = label(~hull)
    border = grow(hull, 1) & ~hull
    count = pieces.max() + 1
    length = np.bincount(pieces[border], minlength=count)
    along_edge = np.bincount(pieces[border & edge], minlength=count)
    return (along_edge > _MOSTLY * length)[pieces]
