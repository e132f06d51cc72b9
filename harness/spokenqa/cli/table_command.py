"""The command `table`."""

from typing import Any

import click

import spokenqa
from spokenqa.cli import options


@options.command
@click.argument("runs", nargs=-1, required=True, metavar="FILE...")
@click.option("--benchmark", metavar="FILE", multiple=True, help="Your own gold file or card, if the files answer one.")
@options.together(options.metric, options.allow_missing, options.columns, options.style, options.as_json)
def table(style: str | None, as_json: bool, **arguments: Any) -> None:
    """Tabulate many runs by system, benchmark and condition.

    Each FILE is an output of run, and its record names its row. NAME=a.json,b.json puts files in a row of that name.
    """
    overview = spokenqa.table(**arguments)
    if as_json:
        options.print_json(overview.to_dict())
    elif style == "csv":
        click.echo(overview.to_csv(), nl=False)
    elif style == "latex":
        click.echo(overview.to_latex(), nl=False)
    elif style == "markdown":
        click.echo(overview.to_markdown(), nl=False)
    else:
        options.print_report(overview.report())
