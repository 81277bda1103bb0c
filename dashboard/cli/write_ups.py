"""What `export` and `report` share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from dashboard.cli import scoring
from dashboard.cli.output import print_notices
from dashboard.cli.progress import show_progress
from dashboard.output.standings import standings
from dashboard.task_pages import pages_of
from dashboard.write_up import WriteUp
from metrics.options import Options
from metrics.project.draft import Draft
from metrics.project.loader import load
from metrics.project.task import task_named

Ranked = Annotated[
    scoring.Metric | None,
    typer.Option(help="What detectors are ranked and tested by: the protocol's own, or f1 without scores."),
]


def written_up(
    task: str,
    files: Sequence[Path],
    options: Options,
    models: Sequence[str],
    metric: scoring.Metric | None,
    budget: str | None,
    seed: int,
) -> tuple[WriteUp, Draft[Any]]:
    """With the notices printed."""
    if task != "detection" and (metric or budget or seed):
        raise typer.BadParameter("--metric, --seed and --budget are for detections.")
    work = load(task, files[0], files[1:], options)
    if task == "detection":
        from dashboard.output.write_ups.detection import chosen_views, detection_write_up

        views = scoring.with_budget(scoring.views_of(work, options, metric, ranks_as_benchmark=True), budget)
        return detection_write_up(
            standings(chosen_views(views[0], models), seed=seed, progress=show_progress), seed
        ), work.drafts[task]
    result = task_named(task).evaluate(work.joined(task), options, work.views.get(task, {}))
    write_up = pages_of(task).write_up(result, options, models)
    print_notices(write_up.notices)
    return write_up, work.drafts[task]
