"""Threshold advice for every class, as a table and as JSON."""

from __future__ import annotations

import math
from dataclasses import asdict

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.exports import result_json
from dashboard.state.view import View
from metrics.core.thresholds import Advice, Goal

_RESULTS = ("precision", "recall", "f1", "tp", "fp", "fn")


def advice_table(view: View, goal: Goal) -> pd.DataFrame:
    with_objects, matches = set(view.evaluation.largest_classes()), view.point.matches
    labels = {name: label for label, name in enumerate(view.evaluation.dataset.classes)}
    rows = [
        {
            "name": name,
            "threshold": matches.class_sweep(labels[name]).shortest_threshold(advice.threshold)
            if advice.met
            else math.nan,
            **_results(advice),
            "note": _note(advice, name in with_objects),
        }
        for name, advice in matches.class_advice(goal).items()
    ]
    rows.sort(key=lambda row: row["name"] not in with_objects)
    table = pd.DataFrame(rows, columns=["name", "threshold", *_RESULTS, "note"])
    return table.astype(dict.fromkeys(("tp", "fp", "fn"), "Int64"))


def advice_json(view: View, goal: Goal) -> str:
    matches = view.point.matches
    classes = [{"name": name, **_record(advice)} for name, advice in matches.class_advice(goal).items()]
    model = {"name": view.model, **_record(matches.advice(goal)), "classes": classes}
    settings = {key: value for key, value in view.settings.items() if key != "confidence"}
    return result_json("thresholds", settings | {"goal": asdict(goal)}, view.point.notices, [model])


def _record(advice: Advice) -> dict[str, object]:
    flags = {"met": advice.met, "rests_on_few": advice.rests_on_few}
    return {"threshold": advice.threshold, **flags, **_results(advice)}


def _results(advice: Advice) -> dict[str, float]:
    return {key: getattr(advice.counts, key, math.nan) for key in _RESULTS}


def _note(advice: Advice, has_objects: bool) -> str:
    if not has_objects:
        return tr("no objects")
    if not advice.met:
        return tr("cannot be met")
    return tr("rests on few objects") if advice.rests_on_few else ""
