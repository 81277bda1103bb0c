"""The detection task's entry points, which take whatever the readers take."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from metrics.detection.comparison.models import Comparison
from metrics.detection.evaluation import Evaluation
from metrics.detection.protocols import Protocol, protocol_named
from metrics.readers.detection.reading import join, join_all


def evaluate(
    truth: Any, detections: Any, *, protocol: str = "coco", max_detections: int | None = None, **options: Any
) -> Evaluation:
    """Score one model's detections.

    Each side is the result of `read_truth` or `read_detections`, or anything that they read.
    `max_detections` is the cap per image and class: None for the protocol's own, 0 for no cap.
    `options` are reading options, such as `class_offset`.
    """
    rules = _rules(protocol, max_detections, options)
    return Evaluation(join(truth, detections, **options), rules)


def compare(
    truth: Any,
    models: Mapping[str, Any],
    *,
    protocol: str = "coco",
    max_detections: int | None = None,
    **options: Any,
) -> Comparison:
    """Score several models, given by name, on the same images. The rest is as in `evaluate`."""
    rules = _rules(protocol, max_detections, options)
    if not isinstance(models, Mapping) or not models:
        raise TypeError('Give the models by name, as in {"small": "small.json", "large": "large.json"}.')
    datasets = join_all(truth, list(models.values()), **options)
    return Comparison(
        {name: Evaluation(dataset, rules) for name, dataset in zip(models, datasets, strict=True)}
    )


def _rules(protocol: str, max_detections: int | None, options: Mapping[str, Any]) -> Protocol:
    if {"iou", "confidence"} & set(options):
        raise TypeError("The thresholds belong to the result: evaluate(…).at(iou=0.5, confidence=0.25).")
    return protocol_named(protocol, max_detections)
