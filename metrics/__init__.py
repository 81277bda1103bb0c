"""Detection, classification and retrieval metrics, with no user interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metrics.api import compare, evaluate
from metrics.detection.overlaps import pair_iou
from metrics.messages import InputError
from metrics.readers import read_detections, read_truth
from metrics.thresholds import Goal

if TYPE_CHECKING:
    from metrics.classification.binary import BinaryEvaluation
    from metrics.classification.data import Predictions
    from metrics.readers.classification import read_predictions
    from metrics.readers.retrieval import read_qrels, read_runs
    from metrics.retrieval.data import Qrels, Run
    from metrics.table_api import evaluate_classifiers, evaluate_runs

__all__ = [
    "BinaryEvaluation",
    "Goal",
    "InputError",
    "Predictions",
    "Qrels",
    "Run",
    "compare",
    "evaluate",
    "evaluate_classifiers",
    "evaluate_runs",
    "pair_iou",
    "read_detections",
    "read_predictions",
    "read_qrels",
    "read_runs",
    "read_truth",
]

# Loaded on first use, so that scoring a detector does not wait for the other tasks' libraries.
_LATER = {
    "BinaryEvaluation": "metrics.classification.binary",
    "Predictions": "metrics.classification.data",
    "Qrels": "metrics.retrieval.data",
    "Run": "metrics.retrieval.data",
    "evaluate_classifiers": "metrics.table_api",
    "read_predictions": "metrics.readers.classification",
    "evaluate_runs": "metrics.table_api",
    "read_qrels": "metrics.readers.retrieval",
    "read_runs": "metrics.readers.retrieval",
}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module 'metrics' has no attribute {name!r}")
    return getattr(import_module(_LATER[name]), name)
