"""Detection, segmentation, classification and retrieval metrics, with no user interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metrics.api.detection import compare, evaluate, read_detections, read_truth, save_project
from metrics.core.thresholds import Goal
from metrics.detection.geometry.overlaps import pair_iou
from metrics.messages import InputError

if TYPE_CHECKING:
    from metrics.api.accumulator import Accumulator
    from metrics.api.audit import audit
    from metrics.api.marking import mark
    from metrics.api.segmentation import evaluate_segmentation
    from metrics.api.tables import (
        evaluate_classifiers,
        evaluate_runs,
        read_predictions,
        read_qrels,
        read_runs,
    )
    from metrics.api.tracking import evaluate_tracks
    from metrics.classification.binary import BinaryEvaluation
    from metrics.classification.data import Predictions
    from metrics.retrieval.data import Qrels, Run

__all__ = [
    "Accumulator",
    "BinaryEvaluation",
    "Goal",
    "InputError",
    "Predictions",
    "Qrels",
    "Run",
    "audit",
    "compare",
    "evaluate",
    "evaluate_classifiers",
    "evaluate_runs",
    "evaluate_segmentation",
    "evaluate_tracks",
    "mark",
    "pair_iou",
    "read_detections",
    "read_predictions",
    "read_qrels",
    "read_runs",
    "read_truth",
    "save_project",
]

# Loaded on first use, so that scoring a detector does not wait for the other tasks' libraries.
_LATER = {
    "evaluate_tracks": "metrics.api.tracking",
    "evaluate_segmentation": "metrics.api.segmentation",
    "mark": "metrics.api.marking",
    "Accumulator": "metrics.api.accumulator",
    "audit": "metrics.api.audit",
    "BinaryEvaluation": "metrics.classification.binary",
    "Predictions": "metrics.classification.data",
    "Qrels": "metrics.retrieval.data",
    "Run": "metrics.retrieval.data",
    "evaluate_classifiers": "metrics.api.tables",
    "read_predictions": "metrics.api.tables",
    "evaluate_runs": "metrics.api.tables",
    "read_qrels": "metrics.api.tables",
    "read_runs": "metrics.api.tables",
}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'metrics' has no attribute {name!r}")
    return getattr(import_module(_LATER[name]), name)


def __dir__() -> list[str]:
    return sorted(__all__)
