"""The lessons in order, each with its example."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from types import ModuleType

from dashboard.lessons.controls import Example
from dashboard.lessons.examples import (
    accuracy,
    ap,
    chance,
    iou,
    matching,
    mean_ap,
    mistakes,
    nms,
    outcomes,
    pixels,
    pr_curve,
    precision_recall,
    retrieval,
    roc,
    shapes,
    tracking,
)


@dataclass(frozen=True)
class Lesson:
    examples: Mapping[str, Example]
    """Several where the text has a case for each, by their names in the URL."""
    own_data_page: str
    """Where a student tries the idea on their own files."""
    replay: str = ""
    """How the loaded detections retell it, where they can: "matching" or "curve"."""
    reveals: Mapping[str, int] = field(default_factory=lambda: {"formulas": 2})
    """Step by step: the paragraph with which a control, or the picture's parts of a class, first appear."""
    aside: str = ""
    """The class of the picture's parts that go with the text's `###` section, behind a switch."""


def _only(module: ModuleType) -> dict[str, Example]:
    return {"": Example(module.CONTROLS, module.draw)}


_DETECTION = "app_pages/data.py"
_CLASSIFICATION = "app_pages/classification.py"
LESSONS = {
    "iou": Lesson(_only(iou), _DETECTION, "matching", {"formulas": 2, "verdict": 3, "needed": 3, "slip": 4}),
    "outcomes": Lesson(_only(outcomes), _CLASSIFICATION, reveals={"two-by-two": 2, "formulas": 3}),
    "accuracy": Lesson(_only(accuracy), _CLASSIFICATION, reveals={"test": 2, "rate": 2, "order": 3}),
    "precision-recall": Lesson(_only(precision_recall), _CLASSIFICATION, reveals={"row": 2, "mean": 3}),
    "pr-curve": Lesson(_only(pr_curve), _DETECTION, "curve", {"rival": 2, "ranker": 2, "scoreboard": 3}),
    "roc": Lesson(_only(roc), _CLASSIFICATION, reveals={"auc": 2, "rarity": 3}),
    "matching": Lesson(_only(matching), _DETECTION, "matching"),
    "ap": Lesson(_only(ap), _DETECTION, "curve", {"method": 2, "formulas": 2, "detector": 3}, "per-image"),
    "nms": Lesson(_only(nms), _DETECTION, reveals={"evaluation": 2, "match": 3}),
    "map": Lesson(_only(mean_ap), _DETECTION, "curve", {"pooled": 2, "sheep": 2, "tightness": 3}),
    "shapes": Lesson(_only(shapes), _DETECTION),
    "pixels": Lesson(
        _only(pixels), "app_pages/segmentation.py", reveals={"dice": 2, "scores": 3, "size": 3, "sizes": 3}
    ),
    "tracking": Lesson(_only(tracking), _DETECTION, reveals={"extremes": 2, "balance": 3}),
    "retrieval": Lesson(_only(retrieval), "app_pages/retrieval.py", reveals={"formulas": 2, "aupr": 3}),
    "chance": Lesson(
        _only(chance), "app_pages/compare.py", reveals={"verdict": 2, "held": 2, "clear": 3, "objects": 3}
    ),
    "mistakes": Lesson(mistakes.CASES, _CLASSIFICATION),
}
