"""What the commands that score detections share: their options, their views and a model's JSON."""

from __future__ import annotations

import functools
import inspect
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from dashboard.cli.output import print_notices, printable
from dashboard.cli.reading import with_reading_options
from dashboard.state.project_cache import ProjectCache
from dashboard.state.query import texts
from dashboard.state.view import View, notices_of
from metrics.core.fields import parse_where
from metrics.detection.geometry.registry import GEOMETRIES
from metrics.detection.protocols import PROTOCOLS, checked_sigmas
from metrics.detection.subsets import scorers
from metrics.detection.subsets.slices import slice_rows, slices_of
from metrics.messages import Notice, as_flag_text
from metrics.project import ReadingOptions
from metrics.project.loader import load_project
from metrics.project.project import Project
from metrics.project.saved_view import protocol_in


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
SliceBy = Annotated[
    list[str] | None, typer.Option(metavar="FIELD", help="Also score each value of a field. Repeatable.")
]
Metric = scorers.Metric
FailUnder = Annotated[
    float | None, typer.Option(callback=finite, metavar="MAP", help="Exit 1 if a model's mAP is lower.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the resampling.")]


def _sigmas(text: str | None) -> str | None:
    try:
        checked_sigmas(text or ())
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    return text


if TYPE_CHECKING:
    ProtocolName = str
    GeometryName = str
else:
    # Typer reads its choices from a Literal.
    ProtocolName, GeometryName = Literal[*PROTOCOLS], Literal[*GEOMETRIES]


@dataclass(frozen=True)
class Scoring:
    """Each field but the last is an option of every command that scores detections."""

    protocol: Annotated[ProtocolName, typer.Option(help="The rules of matching and AP.")] = "coco"
    geometry: Annotated[
        GeometryName | None,
        typer.Option(help="What is compared; box, unless the files or a project say otherwise."),
    ] = None
    sigmas: Annotated[
        str | None,
        typer.Option(callback=_sigmas, metavar="A,B,…", help="The keypoints' constants; COCO's for 17."),
    ] = None
    iou: Annotated[float, typer.Option(callback=_usable_iou, help="The least IoU, or OKS, of a match.")] = 0.5
    confidence: Annotated[
        float, typer.Option(callback=finite, help="The least score of a kept detection.")
    ] = 0.25
    max_detections: Annotated[
        int | None,
        typer.Option(
            min=0, help="The cap; 0 for none. coco has 100 per image and class, lvis 300 per image."
        ),
    ] = None
    where: Annotated[
        list[str] | None, typer.Option(metavar="FIELD=VALUE", help="Score these images alone. Repeatable.")
    ] = None
    reading: ReadingOptions = field(default_factory=ReadingOptions)

    @property
    def rules(self) -> tuple[str, int | None, str | None, tuple[float, ...] | None]:
        return self.protocol, self.max_detections, self.geometry, checked_sigmas(self.sigmas or ()) or None

    def views(self, truth: Path, detections: list[Path] | None, metric: Metric | None = "map") -> list[View]:
        """One for each model. Without a `metric`, it is the protocol's own."""
        conditions = parse_where(self.where or ())
        project = self._noting_saved_view(load_project(truth, detections or [], self.reading))
        rules = protocol_in(project.saved_view, project.models.values(), *self.rules)
        first = View(
            ProjectCache(project),
            next(iter(project.models)),
            rules,
            self.iou,
            self.confidence,
            where=conditions,
            metric=metric or rules.main_metric,
        )
        views = first.every_model()
        print_notices(notices_of(views))
        return views

    def _noting_saved_view(self, project: Project) -> Project:
        """A slider's last place must not decide a build, but its user may expect the page's numbers."""
        unused = [
            as_flag_text(name, value)
            for name in ("protocol", "iou", "confidence", "max_detections", "where")
            if getattr(self, name) == (default := getattr(Scoring, name))
            for value in texts(project.saved_view, name)
            if value not in ("", str(default))
        ]
        if not unused:
            return project
        notice = Notice(
            "saved_view_differs",
            "The project was saved at other settings. For the numbers on its pages, add {flags}.",
            flags=" ".join(unused),
        )
        models = {
            name: replace(each, notices=(*each.notices, notice)) for name, each in project.models.items()
        }
        return replace(project, models=models)


def with_scoring_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Replace the command's `scored` parameter with the scoring options and the reading options."""
    signature = inspect.signature(command, eval_str=True)
    *shared, reading = (
        each.replace(kind=each.KEYWORD_ONLY)
        for each in inspect.signature(Scoring, eval_str=True).parameters.values()
    )
    own = [
        each.replace(kind=each.KEYWORD_ONLY)
        for each in signature.parameters.values()
        if each.name != "scored"
    ]

    @functools.wraps(command)
    def run(*, options: ReadingOptions, **values: Any) -> Any:
        scored = Scoring(**{each.name: values.pop(each.name) for each in shared}, reading=options)
        return command(scored=scored, **values)

    parameters = [*shared, *own, reading.replace(name="options")]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return with_reading_options(run)


def model_json(view: View, slice_by: Sequence[str] | None) -> dict[str, Any]:
    result = {"name": view.model, **view.point.to_dict()}
    if slice_by:
        result["slices"] = slice_rows(view.point, slices_of(view.evaluation.dataset, slice_by))
    return result


def maps_of(views: Sequence[View]) -> dict[str, float]:
    return {view.model: view.point.map for view in views}


def check_floor(maps: Mapping[str, float], fail_under: float | None) -> None:
    failed = [name for name in maps if fail_under is not None and not maps[name] >= fail_under]
    for name in failed:
        value = "undefined" if math.isnan(maps[name]) else f"{maps[name]:.6g}"
        print(f"Failed: {printable(name)} has mAP {value}; {fail_under:g} is needed.", file=sys.stderr)
    if failed:
        raise typer.Exit(1)
