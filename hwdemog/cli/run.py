from typing import Any

import click
from click.core import ParameterSource

from hwdemog.cli import options
lazy from hwdemog import api
lazy from hwdemog.cli.output import finish, print_run

_RECORDED = ("target", "prepare", "protocol", "seed")  # Their defaults yield to a replayed run.


@click.command()
@options.method
@options.protocol
@options.single(
    "--replay",
    metavar="RUN_DIR",
    help="Repeat this run's method, splits and seed, and say what has changed since.",
)
@options.folder
@options.table_format
@options.as_json
@options.work
@click.pass_context
def run(context: click.Context, /, form: str, as_json: bool, **arguments: Any) -> None:
    """Evaluate a method on writers that it has not seen."""
    for name in _RECORDED:
        if context.get_parameter_source(name) is ParameterSource.DEFAULT:
            del arguments[name]
    result = api.run(**arguments)
    print_run(result, form, as_json)
    finish(result.summary["data"]["skipped"], arguments["out"])
