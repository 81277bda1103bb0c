"""Detection results as terminal tables. They avoid pandas, whose import takes as long as the scoring."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dashboard.cli.output import print_table, printable
from dashboard.output.text import number
from dashboard.output.verdicts import difference_verdict
from dashboard.state.view import View
from metrics.detection.comparison.bootstrap import Bootstrap

_COUNTS = {"TP": "tp", "FP": "fp", "FN": "fn"}
_RATES = {"Precision": "precision", "Recall": "recall", "F1": "f1", "Box AUC": "roc_auc"}


def print_models(views: list[View]) -> None:
    results = [view.point.to_dict() for view in views]
    for view, result in zip(views, results, strict=True):
        rows = [
            [row["name"], str(row["objects"]), number(row["ap"], 4), *_at_point(row)]
            for row in result["classes"]
        ]
        print_table(f"{view.model} ({view.at_both})", [["Class", "Objects", "AP", *_COUNTS, *_RATES], *rows])
    _print_overall(views, results)


def print_comparison(views: list[View], bootstrap: Bootstrap) -> None:
    _print_overall(views, [view.point.to_dict() for view in views])
    rows = [[name, *(number(end, 4) for end in interval)] for name, interval in bootstrap.intervals.items()]
    print_table(f"95% interval of mAP ({views[0].at_iou})", [["Model", "Low", "High"], *rows])
    for pair in bootstrap.pairs:
        print(printable(str(difference_verdict(pair, "mAP"))))


def _print_overall(views: list[View], results: list[dict[str, Any]]) -> None:
    named = list(zip((view.model for view in views), results, strict=True))
    if results[0]["coco"] is not None:
        rows = [[name, *(number(value, 4) for value in result["coco"].values())] for name, result in named]
        print_table("COCO summary", [["Model", *results[0]["coco"]], *rows])
    rows = [[name, number(r["map"], 4), number(r["map_of_kept"], 4), *_at_point(r)] for name, r in named]
    print_table(f"Overall ({views[0].at_both})", [["Model", "mAP", "mAP of kept", *_COUNTS, *_RATES], *rows])
    for view in views:
        if left_out := view.point.matches.classes_without_objects:
            print(f"{printable(view.model)}: classes left out of mAP for having no objects: {left_out}")


def _at_point(result: Mapping[str, Any]) -> list[str]:
    return [
        *(str(result[key]) for key in _COUNTS.values()),
        *(number(result[key]) for key in _RATES.values()),
    ]
