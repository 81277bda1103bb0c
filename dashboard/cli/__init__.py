"""The `boxscore` command."""

from __future__ import annotations

import io
import sys
import traceback
from typing import Annotated

import typer

from dashboard.cli.audit import audit
from dashboard.cli.detection import compare, evaluate, report
from dashboard.cli.exercises import exercises
from dashboard.cli.export import export
from dashboard.cli.flags import CommandWithHeadings
from dashboard.cli.formats import formats
from dashboard.cli.gate import gate
from dashboard.cli.mark import mark
from dashboard.cli.output import printable, sparing_inputs
from dashboard.cli.progress import status_line
from dashboard.cli.projects import projects
from dashboard.cli.samples import samples
from dashboard.cli.save import save
from dashboard.cli.serve import open_store, run_dashboard, serve
from dashboard.cli.tasks import classify, rank, segment
from dashboard.cli.thresholds import thresholds
from dashboard.cli.track import track
from metrics.messages import InputError, as_flag_text, option_wording

BAD_INPUT = 2

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command(cls=CommandWithHeadings)(serve)
for command in (
    *(evaluate, compare, gate, thresholds, audit, report, export),
    *(track, segment, classify, rank, mark, exercises, save, projects, samples, formats),
):
    app.command(cls=CommandWithHeadings)(status_line()(sparing_inputs(command)))


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"boxscore {version('boxscore-dashboard')}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
]


@app.callback(invoke_without_command=True)
def boxscore(context: typer.Context, version: Version = False) -> None:
    """Exact detection, segmentation, classification and retrieval metrics. Alone, it runs the dashboard."""
    if context.invoked_subcommand is None:
        open_store()
        run_dashboard()


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A console that lacks a class name's characters must not end the run.
            stream.reconfigure(errors="backslashreplace")
    wording = option_wording.set(as_flag_text)
    try:
        app(arguments, prog_name="boxscore")
    except InputError as error:
        _stop(str(error))
    except MemoryError:
        _stop("It does not fit in this machine's memory. Score a part of the data at a time.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        _stop(f"{place}The result cannot be written ({error.strerror or error}). Choose another place.")
    except Exception:
        # Python would exit 1, which a build takes for a failed gate.
        traceback.print_exc()
        sys.exit(BAD_INPUT)
    finally:
        option_wording.reset(wording)


def _stop(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(BAD_INPUT)
