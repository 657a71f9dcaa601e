from typing import Any

import click

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import finish, print_run


@click.command()
@options.run_folders
@options.folder
@options.table_format
@options.as_json
def fuse(folders: tuple[str, ...], form: str, as_json: bool, **arguments: Any) -> None:
    """Make one run of several on the same splits: the mean of their calibrated scores."""
    print_run(api.fuse(folders, **arguments), form, as_json)
    finish([], arguments["out"])
