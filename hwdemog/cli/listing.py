import click

from hwdemog.cli import options
lazy from hwdemog.cli.output import print_json
lazy from hwdemog.hookspecs import KINDS
lazy from hwdemog.plugins.registry import registry
lazy from hwdemog.reports.plugins import described, plugin_table
lazy from hwdemog.reports.table import Table
lazy from hwdemog.reports.terminal import print_table


@click.command("list")
@options.as_json
@options.plugin
def list_plugins(as_json: bool) -> None:
    """Show the plugins, their parameters, and any that failed."""
    found = registry()
    listed = {kind: [described(plugin) for plugin in found.of_kind(kind)] for kind in KINDS}
    problems = found.failures | found.clashes()
    if as_json:
        print_json({**listed, "problems": problems})
        return
    for kind, plugins in listed.items():
        print_table(plugin_table(kind, plugins))
    if problems:
        print_table(Table("Cannot be used", ["Plugin", "Why"], list(problems.items()), labels=2))
