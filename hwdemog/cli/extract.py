from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog.cli.output import finish, print_json
lazy from hwdemog.extraction import Options, measure_features
lazy from hwdemog.extraction.export import writer_for
lazy from hwdemog.outputs import claim_file


@click.command()
@click.argument("paths", nargs=-1, required=True)
@options.feature
@options.prepare()
@options.single(
    "--out", metavar="FILE", required=True, help="A .npz (features, paths, columns) or a .csv."
)
@options.overwrite
@options.as_json
@options.work
def extract(
    paths: tuple[str],
    feature: tuple[str],
    prepare: str,
    out: str,
    overwrite: bool,
    as_json: bool,
    **work: Any,
) -> None:
    """Write the descriptors of files and folders."""
    write = writer_for(out)
    with claim_file(out, overwrite, paths):
        measurements = measure_features(paths, feature, prepare, Options(**work))
        write(out, measurements)
    pages = len(measurements.readable)
    columns = sum(block.width for block in measurements.layout)
    skipped = measurements.skipped()
    if as_json:
        print_json({"out": out, "pages": pages, "columns": columns, "skipped": skipped})
    each = "local descriptors of " if measurements.stores else ""
    finish(skipped, f"{out}: {pages} x {each}{columns} values")
