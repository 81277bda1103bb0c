"""Detection results as terminal tables. They avoid pandas, whose import takes as long as the scoring."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dashboard.cli.output import print_table, printable
from dashboard.output.standings import Standings, history_sentences, measure_of, setting_of
from dashboard.output.text import DASH, number
from dashboard.state.view import View, usual_metric
from metrics.core.natural_order import natural_key
from metrics.core.uncertainty import Difference, Interval
from metrics.detection.subsets.scorers import METRICS

Result = dict[str, Any]

_COUNTS = {"TP": "tp", "FP": "fp", "FN": "fn"}
_RATES = {"Precision": "precision", "Recall": "recall", "F1": "f1", "ROC AUC (boxes)": "roc_auc"}
_WITHOUT_SCORES = {"F1": "f1", "Precision": "precision", "Recall": "recall"}


def print_models(views: Sequence[View], results: list[Result]) -> None:
    for view, result in zip(views, results, strict=True):
        rows = [
            ["Class", "Objects", "AP", *_COUNTS, *_RATES, *["95% interval of AP"] * ("intervals" in result)]
        ]
        for row in result["classes"]:
            interval = [_interval(row["ap"], row["ap_interval"])] if "intervals" in result else []
            rows.append([row["name"], str(row["objects"]), number(row["ap"], 4), *_at_point(row), *interval])
        if not view.evaluation.dataset.has_scores:
            order = [rows[0].index(each) for each in ("Class", "Objects", *_WITHOUT_SCORES, *_COUNTS)]
            rows = [[row[at] for at in order] for row in rows]
        print_table(f"{view.model} ({view.at_both})", rows)
        if result.get("keypoints"):
            header = ["Class", "Keypoint", "Labelled", "Median pixels", "Similarity", "Found"]
            rows = [
                [
                    *(str(row[key]) for key in ("name", "keypoint", "labelled")),
                    *(number(row[key]) for key in ("distance", "similarity", "found")),
                ]
                for row in result["keypoints"]
            ]
            print_table(f"{view.model}: error by keypoint", [header, *rows], text_columns=2)
        if "attributes" in result:
            rows = [
                [row["field"], row["value"], str(row["objects"]), number(row["recall"])]
                for row in result["attributes"]
            ]
            header = ["Attribute", "Value", "Objects", "Recall"]
            print_table(f"{view.model}: recall by attribute", [header, *rows], text_columns=2)
    _print_slices(views, results)
    _print_overall(views, results)
    if "intervals" in results[0]:
        rows = [
            [
                result["name"],
                *(_interval(result.get(key, 0), ends) for key, ends in result["intervals"].items()),
            ]
            for result in results
        ]
        print_table("95% intervals", [["Model", *_metric_names(views[0])], *rows])
    _print_weak_spots(results)


def print_comparison(standings: Standings, results: list[Result], pairs: Sequence[Difference]) -> None:
    views, tested = standings.views, standings.bootstrap
    _print_slices(views, results)
    _print_overall(views, results)
    estimates = [(name, tested.estimates[name].overall) for name in sorted(tested.estimates, key=natural_key)]
    rows = [[name, number(each.value, 4), _interval(each.value, each.interval)] for name, each in estimates]
    print_table(str(measure_of(views)), [["Model", "Value", "95% interval"], *rows])
    for line in standings.sentences(pairs):
        print(printable(str(line)))
    if len(pairs) < len(tested.pairs):
        print(f"These are {len(pairs)} of {len(tested.pairs)} pairs; --all-pairs lists them all.")
    print(standings.method, end="\n\n")
    _print_weak_spots(results)
    _print_lines(history_sentences(standings.history) if standings.history else [])
    if families := standings.families:
        rows = [
            [name, str(len(runs)), number(families.means[name], 4), number(families.deviations[name], 4)]
            for name, runs in families.runs.items()
        ]
        print_table("Seeds and folds", [["Family", "Trainings", "Mean", "Standard deviation"], *rows])
        _print_lines(standings.family_sentences())
    if reversals := [list(map(str, row)) for row in standings.reversal_rows]:
        print_table(str(standings.reversals_title), reversals, text_columns=2)
    _print_lines([*standings.caveats, standings.verdict])
    for cost in standings.costs:
        _print_lines(standings.cost_sentences(cost, views[0].budget_for(cost)))
    _print_other_ranking(views[0])


def _print_other_ranking(view: View) -> None:
    """By default, `compare` and the rest may name different winners."""
    elsewhere = usual_metric(view.cache.project, view.protocol)
    if view.metric == usual_metric(view.cache.project) != elsewhere:
        print(
            f"This ranks by {view.name_of(view.metric)}. The pages, report, export and gate rank by "
            f"{view.name_of(elsewhere)}; for that, add --metric {elsewhere}."
        )


def _metric_names(view: View) -> list[str]:
    return [str(view.name_of(metric)) for metric in METRICS]


def _print_lines(lines: Sequence[object]) -> None:
    for line in lines:
        print(printable(str(line)))


def _print_slices(views: Sequence[View], results: list[Result]) -> None:
    for view, result in zip(views, results, strict=True):
        if slices := result.get("slices"):
            header = ["Field", "Value", "Images", "Objects", *_metric_names(views[0])]
            rows = [
                [
                    *(str(row[key]) for key in ("field", "value", "images", "objects")),
                    *(number(row[key], 4) for key in METRICS),
                    *([_interval(row["map"], (row["low"], row["high"]))] if "low" in row else []),
                ]
                for row in slices
            ]
            header += [f"95% interval of {view.map_title}"] * ("low" in slices[0])
            print_table(f"{view.model} by slice ({view.at_both})", [header, *rows], text_columns=2)


def _print_weak_spots(results: list[Result]) -> None:
    for result in results:
        for spot in result.get("weak_spots", ()):
            print(printable(f"{result['name']}: {spot['message']}"))


def _interval(value: float, interval: Interval) -> str:
    if math.isnan(interval[0]):
        return DASH if math.isnan(value) else "too few to say"
    return f"{number(interval[0], 4)} to {number(interval[1], 4)}"


def _print_overall(views: Sequence[View], results: list[Result]) -> None:
    named = sorted(((result["name"], result) for result in results), key=lambda item: natural_key(item[0]))
    protocol = views[0].protocol
    if not all(view.evaluation.dataset.has_scores for view in views):
        rows = [
            [
                name,
                *(number(r[key], 4) for key in _WITHOUT_SCORES.values()),
                *(str(r[key]) for key in _COUNTS.values()),
            ]
            for name, r in named
        ]
        print_table(f"Without AP ({setting_of(views)})", [["Model", *_WITHOUT_SCORES, *_COUNTS], *rows])
        if not any(view.evaluation.dataset.has_scores for view in views):
            return
    rows = [[name, *(number(value, 4) for value in result["summary"].values())] for name, result in named]
    title = "COCO summary" if protocol.has_coco_summary else f"{protocol.name} summary"
    title += f" ({protocol.geometry})" if protocol.scores_shapes else ""
    print_table(title, [["Model", *(row.name for row in protocol.summary)], *rows])
    for name, result in named:
        if "summary_confidence" in result:
            at = number(result["summary_confidence"])
            print(
                f"{printable(name)}: P and R are class means at confidence {at}, where the smoothed F1 peaks."
            )
    rows = [[name, number(r["map"], 4), number(r["map_of_kept"], 4), *_at_point(r)] for name, r in named]
    print_table(
        f"Overall ({setting_of(views)})",
        [["Model", views[0].map_title, "Kept only", *_COUNTS, *_RATES], *rows],
    )
    print(f"Kept only: {views[0].map_title} without the detections under the confidence threshold.")
    print("ROC AUC (boxes): the chance that a right box outscores a wrong one. It ignores missed objects.")
    for name, result in named:
        if result.get("box_only"):
            print(f"{printable(name)}: missed objects whose box alone is right: {result['box_only']}")
    for view in views:
        if left_out := view.point.matches.classes_without_objects:
            print(f"{printable(view.model)}: classes left out of mAP for having no objects: {left_out}")


def _at_point(result: Mapping[str, Any]) -> list[str]:
    return [
        *(str(result[key]) for key in _COUNTS.values()),
        *(number(result[key]) for key in _RATES.values()),
    ]
