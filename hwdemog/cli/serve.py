import threading
lazy import webbrowser

import click
lazy from threadpoolctl import threadpool_limits

from hwdemog.cli import options
lazy from hwdemog.cli.output import tell
lazy from hwdemog.web.app import create_app, open_choices
lazy from hwdemog.web.server import address_of, listen

_PORT = 8642


@click.command()
@options.single(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"0 picks a free one.  [default: {_PORT}, or a free one if that is taken]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option(
    "--model",
    metavar="MODEL",
    multiple=True,
    help="Offer this file from `train` beside the starter models. Repeatable.",
)
@options.together(options.trust, options.plugin)
def serve(port: int | None, no_browser: bool, model: tuple[str, ...], trust: bool) -> None:
    """Examine scans on a web page that only this computer can reach."""
    app = create_app(open_choices(model, trust))
    server = listen(app, [_PORT, 0] if port is None else [port])
    click.echo(address_of(server))
    tell("Open that address in a browser. Nothing leaves this computer. Ctrl-C stops the server.")
    if not no_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[address_of(server)], daemon=True).start()
    # Between our few small products, BLAS threads would spin on the cores that measure words.
    with threadpool_limits(1, user_api="blas"):
        server.serve_forever()
