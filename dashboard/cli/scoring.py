"""What the commands that score detections share: their options, their views and a model's JSON."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from dashboard.cli.output import print_notices, printable
from dashboard.state.project_cache import ProjectCache
from dashboard.state.view import View, notices_of
from metrics.core.fields import parse_where
from metrics.detection.protocols import protocol_named
from metrics.detection.subsets import scorers
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.project import ReadingOptions
from metrics.project.loader import load_project


def _usable_iou(value: float) -> float:
    if not 0 < value <= 1:
        raise typer.BadParameter("it must be above 0 and at most 1, such as 0.5.")
    return value


def finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


Truth = Annotated[
    Path, typer.Argument(help="The ground truth: a file, a folder or a zip; or a saved project.")
]
Detections = Annotated[list[Path] | None, typer.Argument(help="A file, a folder or a zip for each model.")]
ProtocolName = Annotated[Literal["coco", "voc", "voc07"], typer.Option(help="The rules of matching and AP.")]
Iou = Annotated[float, typer.Option(callback=_usable_iou, help="The least IoU of a match.")]
Confidence = Annotated[float, typer.Option(callback=finite, help="The least score of a kept detection.")]
Cap = Annotated[
    int | None, typer.Option(min=0, help="The cap per image and class; 0 for none. coco has 100.")
]
Where = Annotated[
    list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Score these images alone. Repeatable.")
]
SliceBy = Annotated[
    list[str] | None, typer.Option(metavar="FIELD", help="Also score each value of a field. Repeatable.")
]
Metric = scorers.Metric
FailUnder = Annotated[
    float | None, typer.Option(callback=finite, metavar="MAP", help="Exit 1 if a model's mAP is lower.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the resampling.")]


def open_views(
    truth: Path,
    detections: list[Path] | None,
    options: ReadingOptions,
    protocol: str,
    max_detections: int | None,
    iou: float,
    confidence: float,
    where: list[str] | None,
    metric: Metric | None = "map",
) -> list[View]:
    """One for each model. Without a `metric`, it is the protocol's own."""
    conditions, rules = parse_where(where or ()), protocol_named(protocol, max_detections)
    project = load_project(truth, detections or [], options)
    first = View(
        ProjectCache(project),
        next(iter(project.models)),
        rules,
        iou,
        confidence,
        where=conditions,
        metric=metric or rules.main_metric,
    )
    views = first.every_model()
    print_notices(notices_of(views))
    return views


def model_json(view: View, slice_by: Sequence[str] | None) -> dict[str, Any]:
    result = {"name": view.model, **view.point.to_dict()}
    if slice_by:
        result["slices"] = slice_rows(view.point, slices_of(view.evaluation.dataset, slice_by))
    return result


def check_floor(views: list[View], fail_under: float | None) -> None:
    failed = [view for view in views if fail_under is not None and not view.point.map >= fail_under]
    for view in failed:
        value = "undefined" if math.isnan(view.point.map) else f"{view.point.map:.6g}"
        print(f"Failed: {printable(view.model)} has mAP {value}; {fail_under:g} is needed.", file=sys.stderr)
    if failed:
        raise typer.Exit(1)
