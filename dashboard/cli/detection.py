"""`boxscore evaluate`, `compare` and `report`."""

from __future__ import annotations

import math
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from dashboard.cli import detection_tables
from dashboard.cli.output import Json, print_notices, printable, write_file
from dashboard.cli.reading import with_reading_options
from dashboard.output.exports import result_json
from dashboard.state.project_cache import ProjectCache
from dashboard.state.view import View, notices_of
from metrics.detection.comparison.bootstrap import bootstrap
from metrics.detection.protocols import protocol_named
from metrics.messages import InputError, Message
from metrics.project.loader import ReadingOptions, load_project


def _usable_iou(value: float) -> float:
    if not 0 < value <= 1:
        raise typer.BadParameter("it must be above 0 and at most 1, such as 0.5.")
    return value


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


Truth = Annotated[Path, typer.Argument(help="The ground truth: a file, a folder or a zip.")]
Detections = Annotated[list[Path], typer.Argument(help="A file, a folder or a zip for each model.")]
ProtocolName = Annotated[Literal["coco", "voc", "voc07"], typer.Option(help="The rules of matching and AP.")]
Iou = Annotated[float, typer.Option(callback=_usable_iou, help="The least IoU of a match.")]
Confidence = Annotated[float, typer.Option(callback=_finite, help="The least score of a kept detection.")]
Cap = Annotated[
    int | None, typer.Option(min=0, help="The cap per image and class; 0 for none. coco has 100.")
]
Gate = Annotated[
    float | None, typer.Option(callback=_finite, metavar="MAP", help="Exit 1 if a model's mAP is lower.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the bootstrap.")]


@with_reading_options
def evaluate(
    truth: Truth,
    detections: Detections,
    protocol: ProtocolName = "coco",
    iou: Iou = 0.5,
    confidence: Confidence = 0.25,
    max_detections: Cap = None,
    fail_under: Gate = None,
    json: Json = False,
    *,
    options: ReadingOptions,
) -> None:
    """Score one or more detectors."""
    views = _open(truth, detections, options, protocol, max_detections, iou, confidence)
    if json:
        print(_json(views))
    else:
        detection_tables.print_models(views)
    _gate(views, fail_under)


@with_reading_options
def compare(
    truth: Truth,
    detections: Detections,
    protocol: ProtocolName = "coco",
    iou: Iou = 0.5,
    confidence: Confidence = 0.25,
    max_detections: Cap = None,
    fail_under: Gate = None,
    seed: Seed = 0,
    resamples: Annotated[int | None, typer.Option(min=100, help="1,000, or 100 for each pair.")] = None,
    json: Json = False,
    *,
    options: ReadingOptions,
) -> None:
    """Score several detectors, and say whether their differences are real."""
    views = _open(truth, detections, options, protocol, max_detections, iou, confidence)
    if len(views) < 2:
        raise InputError(
            Message("There is only one model to compare."),
            Message("Name another detections file, or use boxscore evaluate."),
            file=str(detections[0]),
        )
    evaluations = {view.model: view.evaluation for view in views}
    result = bootstrap(evaluations, iou=iou, resamples=resamples, seed=seed, progress=_show_progress)
    print_notices(result.notices)
    if json:
        models = [
            {"name": view.model, **view.point.to_dict(), "map_interval": result.intervals[view.model]}
            for view in views
        ]
        settings = views[0].settings | {"seed": seed, "resamples": result.resamples}
        notices = [*notices_of(views), *result.notices]
        print(result_json("detection", settings, notices, models, pairs=result.pairs))
    else:
        detection_tables.print_comparison(views, result)
    _gate(views, fail_under)


@with_reading_options
def report(
    truth: Truth,
    detections: Detections,
    output: Annotated[Path, typer.Option(metavar="FILE.html", help="The file to write.")],
    protocol: ProtocolName = "coco",
    iou: Iou = 0.5,
    confidence: Confidence = 0.25,
    max_detections: Cap = None,
    fail_under: Gate = None,
    seed: Seed = 0,
    json: Json = False,
    *,
    options: ReadingOptions,
) -> None:
    """Write one HTML file that opens offline."""
    from dashboard.output.report.detection import detection_report

    views = _open(truth, detections, options, protocol, max_detections, iou, confidence)
    write_file(output, detection_report(views[0], seed=seed))
    if json:
        print(_json(views))
    _gate(views, fail_under)


def _open(
    truth: Path,
    detections: list[Path],
    options: ReadingOptions,
    protocol: str,
    max_detections: int | None,
    iou: float,
    confidence: float,
) -> list[View]:
    project = load_project(truth, detections, options)
    rules = protocol_named(protocol, max_detections)
    views = View(ProjectCache(project), next(iter(project.models)), rules, iou, confidence).every_model()
    print_notices(notices_of(views))
    return views


def _json(views: list[View]) -> str:
    models = [{"name": view.model, **view.point.to_dict()} for view in views]
    return result_json("detection", views[0].settings, notices_of(views), models)


def _gate(views: list[View], fail_under: float | None) -> None:
    failed = [view for view in views if fail_under is not None and not view.point.map >= fail_under]
    for view in failed:
        value = "undefined" if math.isnan(view.point.map) else f"{view.point.map:.6g}"
        print(f"Failed: {printable(view.model)} has mAP {value}; {fail_under:g} is needed.", file=sys.stderr)
    if failed:
        raise typer.Exit(1)


def _show_progress(share: float) -> None:
    if sys.stderr.isatty():
        print(f"\rResampling {share:.0%}", end="\n" if share == 1 else "", file=sys.stderr)
