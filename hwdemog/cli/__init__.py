"""The `hwdemog` command. Each subcommand imports what it needs when it runs, so --help is quick."""

import atexit
import gc
import os
import sys
import warnings
from typing import Any

import click

from hwdemog import __version__
from hwdemog.cli import (
    check,
    compare,
    curve,
    extract,
    fetch,
    fuse,
    inspect,
    listing,
    predict,
    reproduce,
    run,
    serve,
    train,
)
lazy from hwdemog.cli.output import name_skipped, prepare_streams, tell
lazy from hwdemog.errors import HwdemogError, TooFewLeftError

NOT_DONE = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # At Python's 700, collecting is a tenth of the start-up.


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        prepare_streams()
        try:
            try:
                return super().invoke(context)
            finally:
                sys.stdout.flush()  # Here click can end a closed pipe quietly. At exit it cannot.
        except BrokenPipeError:
            raise
        except TooFewLeftError as error:
            name_skipped(error.skipped)
            tell(f"Error: {error}")
        except (HwdemogError, OSError) as error:
            tell(f"Error: {error}")
        except MemoryError:
            tell("Error: out of memory. Try --jobs 1.")
        except KeyboardInterrupt:
            tell("Stopped. What has reached the cache will not be measured again.")
            if sys.stderr is sys.__stderr__:
                os._exit(NOT_DONE)  # An orderly exit would wait for the fits on other threads.
        sys.exit(NOT_DONE)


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
        serve.serve,
        compare.compare,
        fuse.fuse,
        curve.curve,
        fetch.fetch,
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
    _tune_process()


def _tune_process() -> None:
    """Settings that a command may make, and a library may not."""
    # Pages and folds are shared among the cores, so OpenBLAS's own threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # The last collection would free what the exit frees anyway.
