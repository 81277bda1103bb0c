"""The detection task's entry points, which take whatever the readers take."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from metrics.detection.comparison.models import Comparison
from metrics.detection.evaluation import Evaluation
from metrics.detection.geometry.choice import protocol_for
from metrics.detection.protocols import protocol_named
from metrics.messages import InputError, Message, examples
from metrics.project.loader import load_project, read_side
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.options import ReadingOptions


def evaluate(
    truth: Any,
    detections: Any = None,
    *,
    protocol: str = "coco",
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
    **options: Any,
) -> Evaluation:
    """Score one model's detections.

    Each side is the result of `read_truth` or `read_detections`, or anything that they read.
    `protocol` is coco, voc, voc07, ultralytics, ultralytics-8.3, lvis or dota.
    `max_detections` is the cap, per image and class in coco: None for the protocol's own, 0 for no cap.
    `geometry` is box, mask, boundary, rotated or keypoints. By default it is box, unless the files
    have only another shape. `sigmas` are the keypoints' constants, one for each.
    `options` are reading options, such as `class_offset`.
    """
    _check_keywords(protocol, max_detections, geometry, options)
    project = load_project(truth, [] if detections is None else [detections], ReadingOptions(**options))
    dataset = project.models[_only(project.detections, None)]
    return Evaluation(dataset, protocol_for([dataset], protocol, max_detections, geometry, sigmas))


def compare(
    truth: Any,
    models: Mapping[str, Any] | None = None,
    *,
    protocol: str = "coco",
    max_detections: int | None = None,
    geometry: str | None = None,
    sigmas: Iterable[float] | None = None,
    **options: Any,
) -> Comparison:
    """Score several models, given by name, on the same images. The rest is as in `evaluate`."""
    _check_keywords(protocol, max_detections, geometry, options)
    if models is not None and not (isinstance(models, Mapping) and models):
        raise TypeError('Give the models by name, as in {"small": "small.json", "large": "large.json"}.')
    project = load_project(truth, models or [], ReadingOptions(**options))
    rules = protocol_for(project.models.values(), protocol, max_detections, geometry, sigmas)
    return Comparison({name: Evaluation(dataset, rules) for name, dataset in project.models.items()})


def save_project(
    path: str | os.PathLike[str],
    truth: Any,
    models: Mapping[str, Any] | None = None,
    *,
    photos: bool = False,
    **options: Any,
) -> None:
    """Write a `.boxscore` file, which then stands for the truth and the models in any call or command."""
    from metrics.project.saving import save_detection

    save_detection(path, truth, models or [], ReadingOptions(**options), photos=photos)


def read_truth(source: Any, **options: Any) -> Annotations:
    """Read a file, a folder, a zip, uploads, a DataFrame or a list of per-image dictionaries.

    The format is found from the content. `options` are the reading options, for this side.
    """
    given = ReadingOptions(**options)
    return read_side(source, given.updated(given.for_truth().given), is_truth=True)[""]


def read_detections(source: Any, *, model: str | None = None, **options: Any) -> Annotations:
    """Read one model's detections, as `read_truth` does. `model` picks one where the source has several."""
    found = read_side(source, ReadingOptions(**options))
    return found[_only(found, model)]


def _only(found: Mapping[str, Annotations], model: str | None) -> str:
    if model is None and len(found) == 1:
        return next(iter(found))
    if model is None or model not in found:
        raise InputError(
            Message("It holds these models: {names}.", names=examples(found, 10)),
            Message("Choose one, as in read_detections(source, model=name)."),
            file=next(iter(found.values())).name,
        )
    return model


def _check_keywords(
    protocol: str, max_detections: int | None, geometry: str | None, options: Mapping[str, Any]
) -> None:
    """Before the files are read, which may take a while."""
    if {"iou", "confidence"} & set(options):
        raise TypeError("The thresholds belong to the result: evaluate(…).at(iou=0.5, confidence=0.25).")
    protocol_named(protocol, max_detections, geometry or "box")
