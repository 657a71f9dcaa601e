from pathlib import Path

import click

from hwdemog.cli import options
lazy from hwdemog.cli.output import finish, print_json, tell
lazy from hwdemog.data import load_data
lazy from hwdemog.downloading import fetch_into
lazy from hwdemog.errors import HwdemogError
lazy from hwdemog.plugins.registry import registry, resolve
lazy from hwdemog.reports.plugins import described, terms_table
lazy from hwdemog.reports.terminal import print_table


@click.command()
@click.argument("name", required=False)
@options.single("--out", metavar="DIR", help="The folder to fill.  [default: the data set's name]")
@options.overwrite
@options.as_json
@options.quiet
@options.plugin
def fetch(
    name: str | None, out: str | None, overwrite: bool, as_json: bool, progress: bool
) -> None:
    """Download a public data set. With no NAME, list them with their terms.

    \b
    hwdemog fetch csafe
    hwdemog fetch csafe:session=1 --out csafe
    """
    if name is not None:
        _fetch(name, out, overwrite, as_json, progress)
    elif out is not None:
        raise click.UsageError("Name the data set to fetch. `hwdemog fetch` lists them.")
    else:
        _list(as_json)


def _list(as_json: bool) -> None:
    downloads = registry().of_kind("download")
    if as_json:
        print_json([described(each) | {"terms": each.terms} for each in downloads])
    else:
        for download in downloads:
            print_table(terms_table(download))


def _fetch(name: str, out: str | None, overwrite: bool, as_json: bool, progress: bool) -> None:
    download = resolve("download", name)
    folder = Path(out or download.name).expanduser()
    tell(download.summary)
    tell(download.terms)
    try:
        fetch_into(folder, download, overwrite=overwrite, progress=progress)
    except KeyboardInterrupt:
        raise HwdemogError("Stopped. Files that have arrived are kept for the next try.") from None
    try:
        samples = load_data(folder.absolute()).samples
    except HwdemogError as error:
        raise HwdemogError(f"Saved {folder}, but --data cannot read it: {error}") from None
    writers = len({sample.writer for sample in samples if sample.writer})
    if as_json:
        print_json({"out": str(folder), "pages": len(samples), "writers": writers})
    finish(
        [], f"{folder}: {len(samples):,} pages" + (f" by {writers:,} writers" if writers else "")
    )
