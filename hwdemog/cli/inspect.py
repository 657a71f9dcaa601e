from pathlib import Path

import click

from hwdemog.cli import options
lazy from hwdemog.cli.output import finish
lazy from hwdemog.errors import HwdemogError
lazy from hwdemog.images import one_page
lazy from hwdemog.models import open_models
lazy from hwdemog.models.inspecting import inspect_pages
lazy from hwdemog.outputs import claim_file
lazy from hwdemog.plugins.registry import resolve
lazy from hwdemog.reports.inspection import write_inspection


@click.command()
@click.argument("path", metavar="PAGE")
@options.single("--out", metavar="FILE", required=True, help="An .html page or a .png picture.")
@options.model
@options.prior
@options.prepare(default=None)
@options.together(options.trust, options.overwrite, options.plugin)
def inspect(
    path: str,
    out: str,
    model: tuple[str, ...],
    prior: dict[str, float],
    prepare: str | None,
    trust: bool,
    overwrite: bool,
) -> None:
    """Show the answers for a page, what the models responded to, and what was measured.

    PAGE is a file, or one page of it, as in scans.pdf#2.
    The page is shown as the model prepares it, unless --prepare names another way.
    """
    if not out.lower().endswith((".html", ".png")):
        raise HwdemogError(f"--out must end in .html or .png, and {out} does not.")
    source = one_page(path)
    shown = resolve("preparation", prepare) if prepare else None
    with claim_file(out, overwrite, [source.path]):
        inspection = inspect_pages([source], open_models(model, trust), prior, shown)
        (inspected,) = inspection.pages
        if inspected.failure:
            raise HwdemogError(f"{source.name}: {inspected.failure}")
        write_inspection(Path(out), inspection)
    finish([], out)
