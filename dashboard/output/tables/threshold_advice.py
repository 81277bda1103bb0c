"""Threshold advice for every class, as a table and as JSON. Both give the shortest number that will do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.exports import result_json
from dashboard.state.view import View, notices_of
from metrics.core.curves import Sweep
from metrics.core.thresholds import Advice, Goal
from metrics.messages import Message

_RESULTS = ("precision", "recall", "f1", "tp", "fp", "fn")


def class_records(view: View, goal: Goal) -> list[dict[str, Any]]:
    matches, labels = (
        view.point.matches,
        {name: at for at, name in enumerate(view.evaluation.dataset.classes)},
    )
    return [
        {"name": name, **_record(advice, matches.class_sweep(labels[name]), goal, view)}
        for name, advice in matches.class_advice(goal).items()
    ]


def advice_table(view: View, goal: Goal, *, pooled: bool = False) -> pd.DataFrame:
    with_objects, rows = set(view.evaluation.largest_classes()), class_records(view, goal)
    rows.sort(key=lambda row: row["name"] not in with_objects)
    for row in rows:
        row["note"] = _note(row) if row["name"] in with_objects else tr("no objects")
    if pooled:
        rows.insert(0, (row := _pooled(view, goal)) | {"name": tr("All classes, pooled"), "note": _note(row)})
    if not view.evaluation.dataset.has_scores:
        rows = [row | {"note": tr("no scores")} for row in rows]
    table = pd.DataFrame(rows, columns=["name", "threshold", *_RESULTS, *_extras(goal), "note"])
    return table.astype(dict.fromkeys(("tp", "fp", "fn"), "Int64"))


def advice_headings(goal: Goal) -> dict[str, str]:
    return {
        "bound": tr("At most, on new images")
        if goal.kind == "false_positives"
        else tr("At least, on new images"),
        "threshold_on_these": tr("Threshold with no margin"),
        "count_error": tr("Miscount per image"),
    }


def advice_method(view: View, goal: Goal) -> list[Message]:
    if not goal.is_promise:
        return []
    margin = Message("A goal is met where its one-sided 95% bound meets it, so that it holds on new images.")
    return [margin, *filter(None, [view.groups.message])]


def advice_json(views: Sequence[View], goal: Goal) -> str:
    models = [
        {"name": view.model, **_pooled(view, goal), "classes": class_records(view, goal)} for view in views
    ]
    settings = {key: value for key, value in views[0].settings.items() if key != "confidence"}
    return result_json("thresholds", settings | {"goal": asdict(goal)}, notices_of(list(views)), models)


def _pooled(view: View, goal: Goal) -> dict[str, Any]:
    return _record(view.point.advice(goal), view.point.matches.sweep, goal, view)


def _extras(goal: Goal) -> tuple[str, ...]:
    return ("bound", "threshold_on_these") if goal.is_promise else ("count_error",) * (goal.kind == "count")


def _record(advice: Advice, sweep: Sweep, goal: Goal, view: View) -> dict[str, Any]:
    advice = advice if view.evaluation.dataset.has_scores else Advice(math.nan, None)
    record = {
        "threshold": advice.threshold,
        "met": advice.met,
        "rests_on_few": advice.rests_on_few,
        **{key: getattr(advice.counts, key, math.nan) for key in _RESULTS},
        **{key: getattr(advice, key) for key in _extras(goal)},
    }
    return record | {
        key: sweep.shortest_threshold(record[key]) for key in record if key.startswith("threshold")
    }


def _note(record: dict[str, Any]) -> str:
    if record["met"]:
        return tr("rests on few objects") if record["rests_on_few"] else ""
    is_met_here = not math.isnan(record.get("threshold_on_these", math.nan))
    return tr("cannot be promised") if is_met_here else tr("cannot be met")
