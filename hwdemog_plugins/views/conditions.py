"""The same strokes in another pen, through another scanner, or lying a little askew."""

import numpy as np
from PIL import Image

from hwdemog import HwdemogError, Page, kernels
from hwdemog.arrays import ByteArray
from hwdemog_plugins.views.making import chance_for, prepared

_WIDEST_CHANGE = 20  # Pixels.
_NIB_DIRECTIONS = (1, -1), (1, -1), (0, 1), (1, 1)  # Most people hold it rising to the right.
_NIB_LENGTHS = 4, 8  # In the prepared page's pixels.
_COARSE_SCALES = 0.3, 0.45  # Of the prepared page: everyday writing at 90 to 135 dpi.
_CUT_LEVELS = 0.25, 0.7  # From the ink's tone to the paper's. The lower end breaks thin strokes.
_INK_AND_PAPER = 0.003, 0.6  # The quantiles of a page that give those two tones.


def pens(page: Page, *, wider: tuple[float, ...] = (-1, 2, 4)) -> list[Page]:
    """The same strokes, wider by each of these numbers of the prepared page's pixels."""
    if max(map(abs, wider)) > _WIDEST_CHANGE:
        raise HwdemogError(f"pens can change a width by at most {_WIDEST_CHANGE} pixels.")
    original = page.original()
    changes = {round(pixels * _pixel_size(page)) for pixels in wider} - {0}
    return prepared(page, (_widened(original, change) for change in sorted(changes)))


def nibs(page: Page) -> list[Page]:
    """The same strokes from a chisel nib, held level or at a slant."""
    chance = chance_for(page)
    step = _NIB_DIRECTIONS[chance.integers(len(_NIB_DIRECTIONS))]
    length = chance.uniform(*_NIB_LENGTHS) * _pixel_size(page) / np.hypot(*step)
    return prepared(page, [_swept(page.original(), step, round(length), np.minimum)])


def scans(page: Page) -> list[Page]:
    """A coarse scan of the page, and one in pure black and white."""
    original = page.original()
    chance = chance_for(page)
    scale = min(chance.uniform(*_COARSE_SCALES) / _pixel_size(page), 1)
    size = np.ceil(np.multiply(original.shape[::-1], scale)).astype(int).tolist()
    coarse = Image.fromarray(original).resize(size, Image.Resampling.HAMMING)

    darker = kernels.histogram(original, every=3).cumsum()
    ink, paper = darker.searchsorted(np.multiply(_INK_AND_PAPER, darker[-1]))
    level = ink + chance.uniform(*_CUT_LEVELS) * (paper - ink)
    black_and_white = (original > int(level)) * np.uint8(255)
    return prepared(page, [np.asarray(coarse), black_and_white])


def tilts(page: Page, *, degrees: float = 2.0) -> list[Page]:
    """The prepared page, turned a little to one side or the other."""
    angle = np.radians(degrees) * chance_for(page).choice([-1, 1])
    middle = np.divide(page.ink.shape, 2)
    transform = np.eye(3)
    transform[:2, :2] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    transform[:2, 2] = middle - transform[:2, :2] @ middle

    def turned(darkness: ByteArray) -> ByteArray:
        return kernels.warp(darkness, transform, (darkness.shape[0], darkness.shape[1]))

    ink = turned(page.ink * np.uint8(255)) > 127
    return [Page(ink, grey=lambda: ~turned(~page.grey))]


def _pixel_size(page: Page) -> float:
    """How many of the original's pixels go to one of the prepared page's."""
    middle = np.divide(page.ink.shape, 2)
    here, beside = page.to_image([middle, np.add(middle, (0, 1))])
    return float(np.linalg.norm(beside - here))


def _widened(image: ByteArray, pixels: int) -> ByteArray:
    """Dark marks grow by this much, across and down. Under 0, they shrink."""
    spread = np.minimum if pixels > 0 else np.maximum
    taller = _swept(image, (1, 0), abs(pixels), spread)
    return _swept(taller, (0, 1), abs(pixels), spread)


def _swept(image: ByteArray, step: tuple[int, int], steps: int, spread: np.ufunc) -> ByteArray:
    """The darkest or lightest pixel along so many steps, taking the image as one long row."""
    down, right = step
    stride = down * image.shape[1] + right
    pixels = image.ravel()
    done = 0
    while done < steps:
        more = min(done + 1, steps - done)  # So each pass doubles the length.
        shift = min(more * stride, image.size)
        swept = np.empty_like(pixels)
        swept[:shift] = pixels[:shift]
        spread(pixels[shift:], pixels[: image.size - shift], out=swept[shift:])
        pixels = swept
        done += more
    return pixels.reshape(image.shape)
