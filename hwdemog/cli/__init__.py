"""The `hwdemog` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import sys
import warnings
from typing import Any

import click

from hwdemog import __version__
from hwdemog.cli import check, compare, extract, inspect, listing, predict, reproduce, run, train


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        from hwdemog.cli.output import tell
        from hwdemog.errors import HwdemogError

        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except (HwdemogError, OSError) as error:
            tell(f"Error: {error}")
        except MemoryError:
            tell("Error: out of memory. Try --jobs 1.")
        except KeyboardInterrupt:
            tell("Stopped. Pages measured so far are in the cache.")
        sys.exit(2)


@click.group(
    cls=_Commands,
    commands=[
        run.run,
        reproduce.reproduce,
        extract.extract,
        train.train,
        predict.predict,
        check.check,
        inspect.inspect,
        compare.compare,
        listing.list_plugins,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit status: 0 done, 1 done but some input was skipped, 2 not done.",
)
@click.version_option(__version__, prog_name="hwdemog")
def main() -> None:
    """Predict a writer's gender, age and handedness from handwriting, and measure such methods.

    \b
    hwdemog predict scan.png
    hwdemog run --feature obif_columns --protocol icfhr2016
    """
    warnings.filterwarnings("ignore", module="PIL")  # A bad file gets one message of our own.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
