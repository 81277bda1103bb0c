"""`boxscore save`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.flags import TaskName, with_flags
from dashboard.cli.output import check_suffix, print_notices, printable
from dashboard.cli.scoring import Detections, Truth
from metrics.messages import examples
from metrics.options import Options
from metrics.project.loader import load
from metrics.project.saved.file import save_work
from metrics.project.task import TASKS


@with_flags(TASKS, "names")
def save(
    truth: Truth,
    detections: Detections = None,
    *,
    output: Annotated[Path, typer.Option(metavar="FILE.boxscore", help="The project to write.")],
    task: TaskName = "detection",
    options: Options,
) -> None:
    """Keep a truth and its models as one file, or add models to such a file. --images puts the photos in."""
    check_suffix(output, ".boxscore", ".zip")
    work = load(task, truth, detections or [], options)
    save_work(output, work, photos=options.images is not None)
    project = work.joined(task)
    print_notices(project.notices)
    print(printable(f"Wrote {output}, with {examples(project.models, 20)}"), file=sys.stderr)
