from typing import Any

import click

from hwdemog.cli import options


@click.command()
@click.argument("paths", nargs=-1, required=True)
@options.feature
@options.prepare()
@click.option(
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
    from hwdemog import extraction
    from hwdemog.cli.output import finish, print_json
    from hwdemog.errors import HwdemogError
    from hwdemog.extraction.export import WRITERS
    from hwdemog.files import check_free

    if not (write := WRITERS.get(out[-4:].lower())):
        raise HwdemogError(f"--out must end in {' or '.join(WRITERS)}, and {out} does not.")
    check_free(out, overwrite)
    features, items = extraction.resolve_features(feature), extraction.gather_pages(paths)
    batch = extraction.extract_batch(items, features, prepare, extraction.Options(**work))
    if not batch.facts:
        raise extraction.failures_error(items, batch)
    names = [extraction.name_of(items, i) for i in range(len(items))]
    write(out, batch, names)
    skipped = [{"path": names[i], "reason": str(why)} for i, why in batch.failures.items()]
    pages, columns = len(batch.facts), len(batch.columns)
    if as_json:
        print_json({"out": out, "pages": pages, "columns": columns, "skipped": skipped})
    finish(skipped, f"{out}: {pages} x {columns} values")
