"""What the commands that score detections share: their options, their views and a model's JSON."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from dashboard.cli.flags import with_flags
from dashboard.cli.output import print_notices, printable
from dashboard.state.project_cache import ProjectCache
from dashboard.state.query import number, texts
from dashboard.state.view import View, confidence_scale, notices_of, usual_metric
from metrics.detection.comparison.costs import cost_names
from metrics.detection.dataset import Dataset
from metrics.detection.geometry.choice import default_protocol
from metrics.detection.subsets import scorers
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.detection.tracking.tracks import checked_tracks, predicted_tracks
from metrics.messages import InputError, Notice, as_flag_text
from metrics.options import OPTIONS, Options
from metrics.options.table import COMMANDS
from metrics.project.loader import load
from metrics.project.task import SavedView
from metrics.project.work import Work
from metrics.tasks.detection.project import Project
from metrics.tasks.detection.rules import protocol_of

with_scoring_flags = with_flags(["detection"], *COMMANDS)


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


Truth = Annotated[
    Path, typer.Argument(help="The ground truth: a file, a folder or a zip; or a saved project.")
]
Detections = Annotated[list[Path] | None, typer.Argument(help="A file, a folder or a zip for each model.")]
Metric = scorers.Metric
FailUnder = Annotated[
    float | None,
    typer.Option(callback=finite, metavar="MAP", help="Exit 1 if a model's mAP at --iou is lower."),
]
Budget = Annotated[
    str | None, typer.Option(metavar="COST=LIMIT", help="Name the best model within it. It needs --costs.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the resampling.")]


def loaded(truth: Path, detections: list[Path] | None, options: Options) -> Work:
    return load("detection", truth, detections or [], options)


def views_of(
    work: Work,
    options: Options,
    metric: Metric | None = None,
    *,
    ranks_as_benchmark: bool = False,
    is_quiet: bool = False,
) -> list[View]:
    """One for each model. Without a `metric`, it is mAP or the benchmark's own, and F1 without scores."""
    saved = work.views.get("detection", {})
    project = _noting_saved_view(work.joined("detection"), saved, options)
    rules = protocol_of(options, project.models.values(), saved)
    cache = ProjectCache(project)
    if ranks_as_benchmark and not metric:
        print_notices(
            dict.fromkeys(each for data in project.models.values() for each in _faulty_tracks(data))
        )
    metric = metric or usual_metric(project, rules if ranks_as_benchmark else None)
    keeps_all = metric in scorers.TRACK_METRICS and "confidence" not in options.given
    first = View(
        cache,
        next(iter(project.models)),
        rules,
        options.iou,
        confidence_scale(cache)["low"] if keeps_all else options.confidence,
        where=options.where,
        metric=metric,
    )
    views = first.every_model()
    print_notices(() if is_quiet else notices_of(views))
    return views


def _faulty_tracks(dataset: Dataset) -> list[Notice]:
    """One repeated id turns a tracker into a detector, and so changes the default metric."""
    try:
        for is_truth in (True, False) if predicted_tracks(dataset) else ():
            checked_tracks(dataset, is_truth=is_truth)
    except InputError as error:
        return [
            Notice(
                "faulty_tracks",
                "{problem} Until then the models are ranked as detectors, and not by HOTA.",
                problem=str(error),
            )
        ]
    return []


def with_budget(views: list[View], budget: str | None) -> list[View]:
    """The cost's name may be left out, for the first."""
    if budget is None:
        return views
    (cost, _, limit), known = budget.rpartition("="), cost_names(views[0].costs)
    if not known or (cost and cost not in known):
        raise typer.BadParameter(f"--costs gives {', '.join(known) or 'no costs'}.", param_hint="--budget")
    if (amount := number({"limit": limit}, "limit", -1, -1, math.inf)) < 0:
        raise typer.BadParameter("its limit must be a number, 0 or more.", param_hint="--budget")
    return [replace(view, cost=cost, budget=amount) for view in views]


def _noting_saved_view(project: Project, saved: SavedView, options: Options) -> Project:
    """A slider's last place must not decide a build, but its user may expect the page's numbers."""
    usual = {"protocol": default_protocol(project.models.values())}
    unused = [
        as_flag_text(name, value)
        for name in ("protocol", "iou", "confidence", "max_detections", "where")
        if name not in options.given
        for value in texts(saved, name)
        if value not in ("", str(usual.get(name, OPTIONS[name].default)))
    ]
    if not unused:
        return project
    notice = Notice(
        "saved_view_differs",
        "The project was saved at other settings. For the numbers on its pages, add {flags}.",
        flags=" ".join(unused),
    )
    models = {name: replace(each, notices=(*each.notices, notice)) for name, each in project.models.items()}
    return replace(project, models=models)


def model_json(view: View, slice_by: Sequence[str] | None) -> dict[str, Any]:
    result = {"name": view.model, **view.point.to_dict()}
    if slice_by:
        result["slices"] = slice_rows(view.point, slices_of(view.evaluation.dataset, slice_by))
    return result


def maps_of(views: Sequence[View]) -> dict[str, float]:
    return {view.model: view.point.map for view in views}


def check_floor(maps: Mapping[str, float], fail_under: float | None, measure: str) -> None:
    failed = [name for name in maps if fail_under is not None and not maps[name] >= fail_under]
    for name in failed:
        value = "undefined" if math.isnan(maps[name]) else f"{maps[name]:.6g}"
        print(f"Failed: {printable(name)} has {measure} {value}; {fail_under:g} is needed.", file=sys.stderr)
    if failed:
        raise typer.Exit(1)
