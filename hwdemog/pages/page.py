"""The ink of one page, and steps that are computed once for it."""

import copy
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache, wraps
from typing import Any, Concatenate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hwdemog.arrays import BoolArray, ByteArray, FloatArray
from hwdemog.errors import HwdemogError
from hwdemog.images import Scan
from hwdemog.pages.geometry import move_points, warp
from hwdemog.plugins.parameters import signature_of


class Page:
    """A prepared page: what a preparation returns, and what a feature sees.

    Get one from `read_page` or `Page.from_ink`. The parameters are for writing a preparation, and
    "the image" in them is the one that the preparation was given.

    Parameters
    ----------
    ink : bool array of shape (rows, columns)
        True where there is ink.
    transform : array of shape (3, 3), optional
        Takes (row, column, 1) in `ink` to the same in the image. It is needed if the preparation
        crops, scales or turns.
    grey : callable, optional
        Makes `page.grey` when it is asked for. By default that is the image, aligned with `ink`.
    kept : callable, optional
        Makes the mask of the handwriting over the image. By default that is `ink`, laid back.
    removed : callable, optional
        Makes a mask over the image for each named kind of mark that was left out.
    turned : int
        The degrees, clockwise and in quarter turns, by which the preparation turned the writing.

    Attributes
    ----------
    ink : bool array of shape (rows, columns)
    turned : int
    preparation : str or None
        The preparation that made the page, with all its parameters.

    Examples
    --------
    >>> page = Page.from_ink([[0, 1], [0, 0]])
    >>> page.grey.tolist()
    [[255, 0], [255, 255]]
    """

    def __init__(
        self,
        ink: BoolArray,
        *,
        transform: ArrayLike | None = None,
        grey: Callable[[], ByteArray] | None = None,
        kept: Callable[[], BoolArray] | None = None,
        removed: Callable[[], Mapping[str, BoolArray]] | None = None,
        turned: int = 0,
    ) -> None:
        if not isinstance(ink, np.ndarray) or ink.dtype != bool or ink.ndim != 2 or not ink.size:
            raise HwdemogError("A Page takes a 2-D boolean array. For others, use Page.from_ink.")
        self.ink = np.require(ink, requirements=["C", "W"])
        self.turned = turned
        self.preparation: str | None = None
        self.scan: Scan | None = None  # What it was prepared from.
        self._transform = None if transform is None else np.array(transform, float)
        self._make_grey = grey
        self._make_kept = kept
        self._make_removed = removed
        self._memo: dict[Hashable, Any] = {}
        self._prepare: Callable[[Scan], Page] | None = None

    @classmethod
    def from_ink(cls, mask: ArrayLike) -> Page:
        """A page with a copy of this ink: a 2-D array that is 0 for paper."""
        values = np.asarray(mask)
        if values.ndim != 2 or not values.size:
            raise HwdemogError(f"Ink must be a 2-D mask, not an array of shape {values.shape}.")
        if values.dtype == bool:
            values = values.view(np.uint8)  # Pillow's masks store True as 255.
        elif ((values != 0) & (values != values.max())).any():
            raise HwdemogError("Ink must be a mask, 0 for paper. Use read_page for a grey image.")
        return cls(values != 0)

    @cached_property
    def grey(self) -> ByteArray:
        """The prepared page in 8-bit grey, aligned with `ink`. Ink is dark."""
        if self._make_grey:
            return np.array(self._make_grey())
        if not self.scan:
            return ~self.ink * np.uint8(255)
        if self._lies_as_scanned():
            return self.scan.grey.copy()
        return warp(self.scan.grey, self._to_scan(), self.ink.shape, fill=255)

    @property
    def placed(self) -> bool:
        """Whether it is known where the ink lies in the image."""
        return (
            not self.scan or self._transform is not None or self.scan.grey.shape == self.ink.shape
        )

    def to_image(self, points: ArrayLike) -> FloatArray:
        """From (row, column) in `ink` to the same in the image as a viewer shows it.

        `points` has the shape (2,) or (n, 2), and so has the result.
        """
        to_whole = self.scan.transform if self.scan else np.eye(3)
        return move_points(to_whole @ self._to_scan(), points)

    def ink_in_image(self) -> BoolArray:
        """What was kept as handwriting, as a mask over the image as a viewer shows it."""
        if not self.scan:
            return self._make_kept() if self._make_kept else self.ink.copy()
        if self._make_kept:
            return self.scan.put_back(self._make_kept())
        if self._lies_as_scanned():
            return self.scan.put_back(self.ink.copy())
        to_ink = np.linalg.inv(self._to_scan())
        laid_back = warp(self.ink * np.uint8(255), to_ink, self.scan.grey.shape, fill=0)
        return self.scan.put_back(laid_back > 127)

    def removed_in_image(self) -> dict[str, BoolArray]:
        """What each step of the preparation left out, as masks like `ink_in_image`."""
        masks = self._make_removed() if self._make_removed else {}
        if not self.scan:
            return dict(masks)
        return {name: self.scan.put_back(mask) for name, mask in masks.items()}

    def prepared_by(self, name: str, prepare: Callable[[Scan], Page], scan: Scan) -> None:
        """The framework says where a page came from, once its preparation has returned it."""
        self.preparation = name
        self.scan = scan
        self._prepare = prepare

    def original(self) -> ByteArray:
        """The part of the unprepared image that `ink` covers."""
        if not self.scan:
            return self.grey
        height, width = self.ink.shape
        corners = move_points(self._to_scan(), [(0, 0), (0, width), (height, 0), (height, width)])
        top, left = np.floor(corners.min(axis=0)).clip(0).astype(int)
        bottom, right = np.ceil(corners.max(axis=0)).astype(int)
        return self.scan.grey[top:bottom, left:right].copy()

    def prepare(self, image: ByteArray) -> Page:
        """Another grey image, prepared as this page was. With no preparation, its dark half."""
        if self._prepare:
            return self._prepare(Scan(image))
        return Page(image < 128, grey=image.copy)

    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Page:
        """A new page, with the pixels of both `ink` and `grey` cut or moved by this function."""
        return Page(move(self.ink).copy(), grey=lambda: move(self.grey))

    def copy(self) -> Page:
        """The same page with pixels of its own, and nothing computed yet."""
        twin = copy.copy(self)
        twin.ink = self.ink.copy()
        twin._memo = {}
        if "grey" in vars(self):
            twin.grey = self.grey.copy()
        return twin

    def same_pixels(self, other: Page) -> bool:
        """Whether `ink`, and `grey` if this page has made it, equal the other page's."""
        if not np.array_equal(self.ink, other.ink):
            return False
        return "grey" not in vars(self) or np.array_equal(self.grey, other.grey)

    def _lies_as_scanned(self) -> bool:
        assert self.scan
        return self._transform is None and self.ink.shape == self.scan.grey.shape

    def _to_scan(self) -> FloatArray:
        if not self.placed:
            raise HwdemogError(
                f"The preparation {self.preparation} changes the size of the page. "
                "To say where the ink lies, it must return Page(ink, transform=...)."
            )
        return np.eye(3) if self._transform is None else self._transform

    def __copy__(self) -> Page:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """A preparation's callables cannot travel to another process, so their results do."""
        state: dict[str, Any] = vars(self) | {"_memo": {}, "_prepare": None}
        for name in ("_make_grey", "_make_kept", "_make_removed"):
            if state[name]:
                state[name] = state[name]().copy
        return state

    def __repr__(self) -> str:
        return f"<Page of {self.ink.shape[1]} x {self.ink.shape[0]} pixels>"


def per_page[**P, R](step: Callable[Concatenate[Page, P], R]) -> Callable[Concatenate[Page, P], R]:
    """Compute `step(page, ...)` once for each page and arguments, however many features ask.

    Parameters
    ----------
    step : callable
        Takes a `Page`, and then any hashable arguments.

    Returns
    -------
    callable
        The same function. An array that it returns is shared, and so is read-only.

    Examples
    --------
    >>> @per_page
    ... def row_sums(page):
    ...     return page.ink.sum(axis=1)
    >>> page = Page.from_ink([[0, 1], [1, 1]])
    >>> row_sums(page) is row_sums(page)
    True
    """
    signature = signature_of(step)

    @lru_cache(maxsize=256)  # On a single word, binding would cost more than most steps do.
    def key_of(*arguments: Hashable, **keywords: Hashable) -> Hashable:
        bound = signature.bind(None, *arguments, **keywords)
        bound.apply_defaults()
        return step, bound.args[1:], *bound.kwargs.items()

    @wraps(step)
    def remembered(page: Page, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        key = key_of(*arguments, **keywords)  # type: ignore[arg-type]
        if key not in page._memo:
            result = step(page, *arguments, **keywords)
            if isinstance(result, np.ndarray):
                result.flags.writeable = False
            page._memo[key] = result
        return page._memo[key]

    return remembered
