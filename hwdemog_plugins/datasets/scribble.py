"""Draw pages that look like handwriting from a distance. Points are complex: x + iy, y upward."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hwdemog.arrays import ByteArray

_HEIGHT, _WIDTH, _LINES, _LETTERS = 320, 960, 3, 44
_X_HEIGHT = 27
_KNOTS, _DOTS = 7, 96

# Each letter is a smooth path through seven knots, in x-heights.
_LATIN = [
    [0.8 + 0.9j, 0.3 + 0.9j, 0.4j, 0.3, 0.75 + 0.6j, 0.8 + 0.8j, 0.95],
    [0.1 + 0.4j, 0.6 + 0.6j, 0.6 + 1j, 0.15 + 0.8j, 0.05 + 0.25j, 0.4, 0.8 + 0.2j],
    [0.45 + 1j, 0.05 + 0.7j, 0.1 + 0.1j, 0.55 + 0.05j, 0.75 + 0.6j, 0.4 + 1j, 0.9 + 0.85j],
    [1j, 0.05 + 0.4j, 0.05, 0.25 + 0.7j, 0.6 + 0.95j, 0.7 + 0.4j, 0.85],
    [1j, 0.3j, 0.25, 0.6 + 0.4j, 0.7 + 1j, 0.7 + 0.4j, 0.9],
    [0.2j, 0.4 + 1.1j, 0.45 + 1.9j, 0.15 + 1.6j, 0.15 + 0.6j, 0.3, 0.6 + 0.2j],
    [1.9j, 0.9j, 0, 0.25 + 0.7j, 0.6 + 0.9j, 0.7 + 0.4j, 0.85],
    [0.7 + 0.9j, 0.05 + 0.6j, 0.3 + 0.1j, 0.7 + 0.7j, 0.6 - 0.7j, 0.1 - 0.6j, 0.9 + 0.2j],
]
_ARABIC = [
    [1.3 + 0.7j, 1.3 + 0.2j, 1.1, 0.7, 0.3, 0.05 + 0.2j, 0.05 + 0.7j],
    [0.3 + 1.9j, 0.3 + 1.4j, 0.32 + 0.9j, 0.32 + 0.4j, 0.28 + 0.1j, 0.15, 0],
    [1.1, 0.6 + 0.05j, 0.3 + 0.4j, 0.55 + 0.8j, 0.8 + 0.4j, 0.5 + 0.05j, 0],
    [0.7 + 0.6j, 0.8 + 0.2j, 0.75 - 0.2j, 0.6 - 0.5j, 0.4 - 0.7j, 0.2 - 0.75j, -0.7j],
    [1.4 + 0.6j, 1.2, 0.95 + 0.55j, 0.75, 0.5 + 0.55j, 0.3, 0],
    [0.9 + 1.8j, 0.9 + 0.8j, 0.9 - 0.2j, 0.6 - 0.6j, 0.15 - 0.55j, -0.1j, 0.1 + 0.3j],
    [0.2 + 0.7j, 0.45 + 0.9j, 0.85 + 0.6j, 1.2 + 0.45j, 0.8 + 0.25j, 0.4 + 0.05j, 0],
    [1.1 + 1.8j, 0.6 + 1.45j, 0.2 + 1.1j, 0.6 + 0.7j, 0.85 + 0.25j, 0.5, 0],
]
_PEN = [(y, x) for y in range(4) for x in range(4) if y in (1, 2) or x in (1, 2)]


class Hand(NamedTuple):
    slant: float  # Of upright strokes.
    width: float
    mess: float
    tilt: float  # Of level strokes.
    joins: float  # The share of letters that are joined to the next.
    habits: int  # Seeds the writer's own letter shapes.


def draw_page(hand: Hand, arabic: bool, text: tuple[int, ...], seed: tuple[int, ...]) -> ByteArray:
    """Three lines of made-up words. One `text` always gives the same letters."""
    words, rng = np.random.default_rng(text), np.random.default_rng((*seed, 1))
    habits = np.random.default_rng(hand.habits).normal(0, 0.07, (len(_LATIN), _KNOTS, 2))
    alphabet = _alphabet(arabic) + habits.view(complex)[..., 0]
    letters = alphabet[words.integers(len(alphabet), size=(_LINES, _LETTERS))]
    ends_word = words.random((_LINES, _LETTERS)) < 0.22

    wobble = rng.normal(0, hand.mess, (_LINES, _LETTERS, _KNOTS, 2)).view(complex)[..., 0]
    knots = letters + wobble
    x, y = hand.width * knots.real, knots.imag
    slant = hand.slant + rng.normal(0, 0.03)
    knots = _X_HEIGHT * (x + slant * y + 1j * (y + hand.tilt * x))
    widths = _X_HEIGHT * hand.width * letters.real.max(axis=2)
    advances = widths + 7 + 26 * ends_word
    lefts = advances.cumsum(axis=1) - advances
    fits = lefts + widths < _WIDTH - 70
    lefts = _WIDTH - 35 - lefts - widths if arabic else 35 + lefts
    knots += (lefts - 1j * (78 + 98 * np.arange(_LINES)[:, None]))[..., None]

    joined = (rng.random(fits.shape) < hand.joins)[:, 1:] & ~ends_word[:, :-1] & fits[:, 1:]
    starts, stops = knots[:, :-1, -1][joined], knots[:, 1:, 0][joined]
    links = starts[:, None] + (stops - starts)[:, None] * np.linspace(0, 1, 32)
    paths = knots[fits]
    spline = _spline()
    columns = np.concatenate([(paths.real @ spline).ravel(), links.real.ravel()])
    rows = -np.concatenate([(paths.imag @ spline).ravel(), links.imag.ravel()])
    places = rows.clip(0, _HEIGHT - 4).astype(int) * _WIDTH + columns.clip(0, _WIDTH - 4).astype(
        int
    )

    page = np.full(_HEIGHT * _WIDTH, 250, np.uint8)
    for down, right in _PEN:
        page[down * _WIDTH + right :][places] = 40
    return page.reshape(_HEIGHT, _WIDTH)


@cache
def _alphabet(arabic: bool) -> NDArray[np.complex128]:
    return np.array(_ARABIC if arabic else _LATIN, complex)


@cache
def _spline() -> NDArray[np.float64]:
    """The weight of each knot in each dot of a Catmull-Rom curve."""
    apart = np.abs(np.linspace(0, _KNOTS - 1, _DOTS) - np.arange(-1, _KNOTS + 1)[:, None])
    near = (1.5 * apart - 2.5) * apart**2 + 1
    far = ((2.5 - 0.5 * apart) * apart - 4) * apart + 2
    weights = np.where(apart < 1, near, far * (apart < 2))
    weights[[1, -2]] += weights[[0, -1]]
    return weights[1:-1]
