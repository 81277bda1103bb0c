"""`boxscore serve`."""

from __future__ import annotations

import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.flags import TaskName, with_flags
from dashboard.cli.output import print_notices
from dashboard.cli.progress import status_line
from metrics.messages import InputError, Message
from metrics.options import Options
from metrics.project.inputs import Given
from metrics.project.loader import load
from metrics.project.task import TASKS, task_named
from metrics.project.work import Work

APP = Path(__file__).parent.parent / "app.py"
LOOPBACK = "127.0.0.1"

StoreFolder = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where projects are kept: BOXSCORE_STORE, or your data folder."),
]


@with_flags(TASKS, "names")
def serve(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[TRUTH DETECTIONS...]")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="8501, or the next free one.")] = None,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = LOOPBACK,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
    store: StoreFolder = None,
    store_size: Annotated[
        float | None,
        typer.Option(min=1e-6, max=1e6, metavar="GB", help="The most that it may hold: 20, or 2 in memory."),
    ] = None,
    no_store: Annotated[bool, typer.Option("--no-store", help="Keep nothing on disk.")] = False,
    *,
    task: TaskName = "detection",
    options: Options,
) -> None:
    """Run the dashboard, on the sample or on the given files."""
    from dashboard.state import startup

    if files:
        startup.serve_work(_work_of(task, files, options))
    open_store(store, store_size, in_memory=no_store)
    run_dashboard(port=port, host=host, open_browser=not no_browser)


def open_store(
    folder: Path | None = None, gigabytes: float | None = None, *, in_memory: bool = False
) -> None:
    from dashboard.store.projects import GIGABYTE, STORE, default_folder

    if folder and in_memory:
        raise typer.BadParameter("it cannot go with --store.", param_hint="--no-store")
    size, place = (
        int(gigabytes * GIGABYTE) if gigabytes else None,
        None if in_memory else folder or default_folder(),
    )
    try:
        STORE.keep_in(place, size)
    except InputError as error:
        remedy = Message(
            "{remedy} Or choose another folder with boxscore serve --store, or none with --no-store.",
            remedy=error.remedy,
        )
        raise InputError(error.problem, remedy, file=str(place)) from None
    print(f"Projects are kept in {place}" if place else "Projects are not kept on disk.", file=sys.stderr)


@status_line()
def _work_of(task: str, files: list[Path], options: Options) -> Work:
    first = Given.of(files[0], options.encoding, is_truth=task_named(task).has_truth)
    if first.saved and not (files[1:] or options.given):
        return first.saved
    work = load(task, first, files[1:], options)
    print_notices(work.joined(task).notices)
    return work


def run_dashboard(*, port: int | None = None, host: str = LOOPBACK, open_browser: bool = True) -> None:
    from dashboard.widgets.streamlit_adapter import run_server

    flags = [f"--server.address={host}"]
    if host in ("0.0.0.0", "::"):
        # Without an address to print, Streamlit asks an outside service for the public one.
        flags.append(f"--browser.serverAddress={socket.gethostname()}")
    if port is not None:
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    run_server(APP, flags)
