"""Checks of the plugins that work on pixels."""

from contextlib import suppress

import numpy as np

from hwdemog import kernels
from hwdemog.arrays import BoolArray
from hwdemog.errors import NoWritingError
from hwdemog.extraction.reading import apply_feature, apply_view
from hwdemog.images import Scan
from hwdemog.models import draw_loops
from hwdemog.models.probe import ink_page
from hwdemog.pages import Page, prepare_scan
from hwdemog.plugins.registry import PluginArg
from hwdemog.testing.requirements import documented, failing, require

_MOSTLY = 0.8  # A preparation may blur a stroke's edge, or drop its thin end.


def check_preparation(preparation: PluginArg) -> None:
    """Finds drawn writing, and says where it lies; repeatable; the image left unchanged."""
    plugin = documented("preparation", preparation)
    image = np.pad(draw_loops(), ((90, 20), (30, 140)), mode="edge")
    given = image.copy()
    with failing("on drawn writing"):
        page, again = (prepare_scan(Scan(given), plugin) for _ in range(2))
        places = np.rint(page.to_image(np.argwhere(page.ink))).astype(int)
        kept = page.ink_in_image()
    require(np.array_equal(given, image), f"{plugin.name} changed the image.")
    require(np.array_equal(page.ink, again.ink), f"{plugin.name} is not deterministic.")
    require(page.ink.any(), f"{plugin.name} found no ink in drawn writing.")
    require(page.grey.shape == page.ink.shape, f"{plugin.name}'s grey and ink differ in shape.")

    near_writing = _widened(ink_page(image).ink)
    rows, columns = places.clip(0, np.subtract(image.shape, 1)).T
    on_writing = near_writing[rows, columns].mean() >= _MOSTLY
    require(on_writing, f"{plugin.name}'s ink, or its transform, does not lie on the writing.")
    kept_writing = kept.any() and near_writing[kept].mean() >= _MOSTLY
    require(kept_writing, f"{plugin.name}'s ink_in_image() does not lie on the writing.")

    with failing("on a blank page"), suppress(NoWritingError):
        blank = prepare_scan(Scan(np.full((300, 400), 240, np.uint8)), plugin)
        require(not blank.ink.any(), f"{plugin.name} found ink on a blank page.")


def check_feature(feature: PluginArg) -> None:
    """One length and finite values on any page with ink; repeatable; the page left unchanged."""
    plugin = documented("feature", feature)
    results = {}
    for name, original in _pages().items():
        page = original.copy()
        with failing(f"on a page of {name}"):
            results[name] = apply_feature(plugin, page)
        require(page.same_pixels(original), f"{plugin.name} changed the page's pixels.")
    layouts = {
        tuple((name, block.ndim, block.shape[-1]) for name, block in blocks.items())
        for blocks in results.values()
    }
    require(len(layouts) == 1, f"{plugin.name} has no fixed length: {sorted(layouts)}.")
    single = {name for name, block in results["writing"].items() if block.shape == (1,)}
    for name in plugin.quantities:
        require(name in single, f"{plugin.name} returns no single value for its quantity {name}.")
    again = apply_feature(plugin, _pages()["writing"])
    same = all(np.array_equal(again[name], block) for name, block in results["writing"].items())
    require(same, f"{plugin.name} is not deterministic: it gave two results for one page.")


def check_view(view: PluginArg) -> None:
    """Gives pages that differ from the original, on any page with ink; repeatable."""
    plugin = documented("view", view)
    for name, page in _pages().items():
        with failing(f"on a page of {name}"):
            first, second = (apply_view(plugin, page) for _ in range(2))
            aligned = all(each.grey.shape == each.ink.shape for each in first)
        same = len(first) == len(second) and all(map(Page.same_pixels, first, second, strict=True))
        require(same, f"{plugin.name} is not deterministic.")
        require(aligned, f"{plugin.name} gave a page whose grey and ink differ in shape.")
        if name == "writing":
            new = [each for each in first if not each.same_pixels(page)]
            require(new, f"{plugin.name} gave no new view of a page of writing.")


def _pages() -> dict[str, Page]:
    return {
        "writing": ink_page(draw_loops(0)),
        "other writing": ink_page(draw_loops(1)[20:170, 10:400]),
        "noise": Page.from_ink(np.random.default_rng(0).random((70, 90)) < 0.3),
        "one dot": Page.from_ink(np.pad([[True]], 20)),
        "solid ink": Page.from_ink(np.ones((40, 50), bool)),
        "a single pixel": Page.from_ink([[True]]),
    }


def _widened(ink: BoolArray) -> BoolArray:
    return kernels.dilate(ink.view(np.uint8), reach=2) > 0
