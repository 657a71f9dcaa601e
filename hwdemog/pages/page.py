"""The ink of one page, and steps that are computed once for it."""

import inspect
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from hwdemog.arrays import BoolArray
from hwdemog.errors import HwdemogError

P = ParamSpec("P")
R = TypeVar("R")


class Page:
    """What a feature sees. `ink` is a read-only 2-D boolean array, True where there is ink."""

    def __init__(self, ink: BoolArray) -> None:
        ink.flags.writeable = False
        self.ink = ink
        self._memo: dict[Hashable, Any] = {}

    @classmethod
    def from_ink(cls, mask: ArrayLike) -> "Page":
        """A page with a copy of this ink, and no preparation."""
        values = np.asarray(mask)
        if values.ndim != 2 or not values.size:
            raise HwdemogError(f"Ink must be a 2-D mask, not an array of shape {values.shape}.")
        if values.dtype == bool:
            values = values.view(np.uint8)
        elif ((values != 0) & (values != values.max())).any():
            raise HwdemogError("Ink must be a mask, 0 for paper. Use read_page for a grey image.")
        return cls(np.ascontiguousarray(values != 0))

    def __reduce__(self) -> tuple[type["Page"], tuple[BoolArray]]:
        return Page, (self.ink,)

    def __repr__(self) -> str:
        return f"<Page of {self.ink.shape[1]} x {self.ink.shape[0]} pixels>"


def per_page(step: Callable[Concatenate[Page, P], R]) -> Callable[Concatenate[Page, P], R]:
    """Compute `step(page, ...)` once for each page and arguments, however many features ask."""
    signature = inspect.signature(step)

    @wraps(step)
    def remembered(page: Page, /, *arguments: P.args, **keywords: P.kwargs) -> R:
        bound = signature.bind(page, *arguments, **keywords)
        bound.apply_defaults()
        key = (step, bound.args[1:], *bound.kwargs.items())
        if key not in page._memo:
            result = page._memo[key] = step(page, *arguments, **keywords)
            if isinstance(result, np.ndarray):
                result.flags.writeable = False
        return page._memo[key]

    return remembered
