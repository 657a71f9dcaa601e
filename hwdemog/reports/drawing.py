"""What all figures share: a style fit for print, and saving."""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hwdemog.files import printable, replacing

# Okabe and Ito's colours, which stay apart under colour blindness. Dashes and markers back them up.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
MARKERS = "osD^vPX*"
DASHES = ["-", "--", "-.", ":"]

_STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 9,
    "font.size": 9,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "hwdemog",
    "text.parse_math": False,  # A label may hold dollar signs.
}


@contextmanager
def style() -> Iterator[None]:
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def new_axes(
    title: str, size: tuple[float, float] = (3.5, 3.4), **options: Any
) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size)
    figure.suptitle(wrapped(title, round(13 * size[0])))
    return figure, figure.add_subplot(**options)


def wrapped(text: str, width: int = 24) -> str:
    return textwrap.fill(printable(text), width, max_lines=3, placeholder="…")


def rendered(figure: Figure, kind: str, dpi: int = 110) -> bytes:
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}.get(kind)
    figure.savefig(buffer := io.BytesIO(), format=kind, dpi=dpi, metadata=undated)
    return buffer.getvalue()


def export(figures: Sequence[tuple[str, Figure]], folder: Path, kinds: Sequence[str]) -> None:
    """Save into `folder/figures`, in place of the figures of any earlier run there."""
    for kind in ("svg", "pdf"):
        for stale in (folder / "figures").glob(f"[0-9][0-9]_*.{kind}"):
            stale.unlink()
    for number, (name, figure) in enumerate(figures, 1):
        stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:60]
        for kind in kinds:
            with replacing(folder / "figures" / f"{number:02}_{stem}.{kind}") as file:
                file.write(rendered(figure, kind))
