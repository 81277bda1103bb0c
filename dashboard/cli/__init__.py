"""The `boxscore` command."""

from __future__ import annotations

import io
import sys

import typer

from dashboard.cli.classify import classify
from dashboard.cli.detection import compare, evaluate, report
from dashboard.cli.gate import gate
from dashboard.cli.output import printable
from dashboard.cli.rank import rank
from dashboard.cli.serve import run_dashboard, serve
from metrics.messages import InputError

BAD_INPUT = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (serve, evaluate, compare, gate, report, classify, rank):
    app.command()(command)


@app.callback(invoke_without_command=True)
def boxscore(context: typer.Context) -> None:
    """Exact detection, classification and retrieval metrics. Alone, it runs the dashboard on the sample."""
    if context.invoked_subcommand is None:
        run_dashboard()


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console that lacks a class name's characters must not end the run.
            stream.reconfigure(errors="backslashreplace")
    try:
        app(arguments, prog_name="boxscore")
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
