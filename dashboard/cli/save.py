"""`boxscore save`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from dashboard.cli.output import print_notices, printable
from dashboard.cli.reading import with_reading_options
from dashboard.cli.scoring import Detections, Truth
from metrics.messages import examples
from metrics.project import ReadingOptions


@with_reading_options
def save(
    truth: Truth,
    detections: Detections = None,
    *,
    output: Annotated[Path, typer.Option(metavar="FILE.boxscore", help="The project to write.")],
    options: ReadingOptions,
) -> None:
    """Keep a truth and its models as one file, or add models to such a file. --images puts the photos in."""
    from metrics.project.saving import save_detection

    project = save_detection(output, truth, detections or [], options, photos=options.images is not None)
    print_notices(project.notices)
    print(printable(f"Wrote {output}, with {examples(project.models, 20)}"), file=sys.stderr)
