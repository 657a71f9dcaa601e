"""Options that several commands share."""

import sys
from collections.abc import Callable
from typing import Any

import click

from hwdemog import defaults
lazy from hwdemog.cli.output import tell
lazy from hwdemog.errors import HwdemogError
lazy from hwdemog.plugins.registry import load_plugin

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _load_plugins(context: click.Context, parameter: click.Parameter, paths: tuple[str]) -> None:
    for path in paths:
        try:
            load_plugin(path)
        except HwdemogError as error:
            tell(str(error))  # It stops nothing that does not need it.


def _on_a_terminal(context: click.Context, parameter: click.Parameter, quiet: bool) -> bool:
    return sys.stderr.isatty() and not quiet


def _the_one(context: click.Context, parameter: click.Parameter, values: tuple[Any, ...]) -> Any:
    if len(set(values)) > 1:
        given = " and ".join(map(str, values))
        raise click.BadParameter(
            f"it is given twice, as {given}. Give one, and run again for each."
        )
    return values[0] if values else None


def shares(
    context: click.Context, parameter: click.Parameter, texts: tuple[str]
) -> dict[str, float]:
    """From `male=0.3`."""
    items = [item for text in texts for item in text.split(",")]
    found = {}
    for item in items:
        label, _, share = (part.strip() for part in item.rpartition("="))
        if label in found:
            raise click.BadParameter(f"{label} is given twice")
        try:
            found[label] = float(share if label else "")
        except ValueError:
            raise click.BadParameter("write a class and its share, as in male=0.3") from None
    return found


def single(*names: str, default: Any = None, **settings: Any) -> Decorator:
    """An option with one value. Left to itself, click would silently take the last of several."""
    if default is not None:
        settings["default"] = [default]
    return click.option(*names, multiple=True, callback=_the_one, **settings)


plugin = click.option(
    "--plugin",
    metavar="FILE.py",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    expose_value=False,
    callback=_load_plugins,
    help="Also use the plugins in this file. Repeatable.",
)
feature = click.option(
    "--feature",
    metavar="NAME[:A=1,B=2]",
    multiple=True,
    help="A descriptor from `hwdemog list`, or for run and curve a file of features. Repeatable.",
)
data = click.option(
    "--data",
    metavar="PATH",
    multiple=True,
    help="A data set's folder or manifest. Repeatable.  "
    "[default: $HWDEMOG_DATA, or else the synthetic demo]",
)


def prepare(default: str | None = defaults.PREPARATION) -> Decorator:
    return single(
        "--prepare",
        metavar="NAME[:A=1]",
        default=default,
        show_default=True,
        help="How to find the ink: a preparation from `hwdemog list`.",
    )


seed = single(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    metavar="N",
    default=0,
    help="Seeds the splits and the classifier.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
table_format = single(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    help="How to print the table.",
)
protocol = single(
    "--protocol",
    metavar="NAME[:A=1]",
    default=defaults.PROTOCOL,
    show_default=True,
    help="How to split the writers, or a saved splits.csv or run folder whose splits to use.",
)
run_folders = click.argument("folders", metavar="RUN_DIRS...", nargs=-1, required=True)
overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace what hwdemog wrote at --out before."
)
quiet = click.option(
    "--quiet", "progress", is_flag=True, callback=_on_a_terminal, help="Show no progress bar."
)
trust = click.option(
    "--trust",
    is_flag=True,
    help="Load a model that holds a plugin's estimator, which can run code.",
)
model = click.option(
    "--model",
    metavar="MODEL",
    multiple=True,
    help="A file from `train`, or `starter`. Repeatable.  [default: the starter models]",
)
prior = click.option(
    "--prior",
    metavar="CLASS=SHARE",
    multiple=True,
    callback=shares,
    help="How common a class is, as in male=0.3. Repeatable.  [default: all equal]",
)
method = together(
    feature,
    single(
        "--classifier",
        metavar="NAME[:A=1]",
        help=f"[default: {defaults.CLASSIFIER} for the recommended feature, "
        f"and otherwise {defaults.PAPERS_CLASSIFIER}]",
    ),
    click.option(
        "--encoder",
        metavar="NAME[:A=1]",
        multiple=True,
        help=f"Turns a local feature into a vector. Repeatable.  [default: {defaults.ENCODER}]",
    ),
    click.option(
        "--view",
        metavar="NAME[:A=1]",
        multiple=True,
        help="Also learn from this view of the training pages. Repeatable.",
    ),
    click.option(
        "--reduce",
        metavar="NAME[:A=1]",
        multiple=True,
        help="Leave the classifier fewer columns, as with select or pca. Repeatable, in order.",
    ),
    data,
    single(
        "--target",
        metavar="NAME",
        default=defaults.TARGET,
        show_default=True,
        help="A target from `hwdemog list`, or any column. Add :numeric=true for a number.",
    ),
    prepare(),
    seed,
)
folder = together(
    single("--out", metavar="DIR", help="Save the results here, with report.html."),
    click.option(
        "--figures",
        type=click.Choice(["svg", "pdf"]),
        multiple=True,
        help="Also save each figure in this format.",
    ),
    overwrite,
)
local_work = together(
    single(
        "--jobs", type=click.IntRange(1), metavar="N", help="Pages at once.  [default: all cores]"
    ),
    click.option(
        "--no-cache",
        "cache",
        is_flag=True,
        callback=lambda context, parameter, value: not value,
        help="Neither read nor write the feature cache.",
    ),
    quiet,
    plugin,
)
work = together(
    local_work,
    click.option(
        "--processes",
        is_flag=True,
        callback=lambda context, parameter, value: value or None,
        help="Use processes, for plugins that hold the GIL.",
    ),
    single("--scheduler", metavar="ADDRESS", help="Measure the pages on this dask cluster."),
)
