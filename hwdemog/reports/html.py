"""One self-contained page: no scripts, and nothing to fetch."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from hwdemog import __version__
from hwdemog.files import printable, write_text
from hwdemog.reports.drawing import rendered
from hwdemog.reports.table import Table


class Picture(NamedTuple):
    caption: str
    uri: str
    wide: bool = False


class Section(NamedTuple):
    heading: str
    tables: Sequence[Table] = ()
    pictures: Sequence[Picture] = ()
    text: Sequence[str] = ()


def picture(caption: str, figure: Figure, *, photo: bool = False) -> Picture:
    """A drawing as SVG, or as PNG if it holds an image of the page."""
    kind, media = ("png", "png") if photo else ("svg", "svg+xml")
    content = b64encode(rendered(figure, kind)).decode()
    return Picture(caption, f"data:image/{media};base64,{content}", wide=photo)


def facts_table(title: str, facts: Mapping[str, object]) -> Table:
    def text(value: object) -> str:
        if isinstance(value, Mapping):
            return ", ".join(f"{name} {each}" for name, each in value.items())
        return "; ".join(map(str, value)) if isinstance(value, list) else str(value)

    rows = [[name.replace("_", " ").capitalize(), text(value)] for name, value in facts.items()]
    return Table(title, ["", ""], rows, labels=2)


def skipped_section(skipped: Sequence[Mapping[str, str]]) -> Section:
    rows = [[each["path"], each["reason"]] for each in skipped]
    return Section(
        "Skipped pages",
        [Table("", ["Page", "Reason"], rows, labels=2)],
        text=["None."] * (not rows),
    )


def write_page(path: Path, title: str, sections: Sequence[Section]) -> None:
    loader = PackageLoader("hwdemog.reports")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["printable"] = printable
    page = templates.get_template("page.html")
    write_text(path, page.render(title=title, sections=sections, version=__version__))
