"""Every point of a detector's curves, for download."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from dashboard.figures.detection import roc_line
from dashboard.view import View
from metrics.curves import Curve


def pr_table(view: View) -> pd.DataFrame:
    return _with_envelope(view.point.matches.pr_curve)


def class_pr_table(view: View) -> pd.DataFrame:
    classes, matches = view.evaluation.dataset.classes, view.point.matches
    labels = view.evaluation.selected.nonzero()[0].tolist()
    return stacked("class", {classes[at]: _with_envelope(matches.class_pr_curve(at)) for at in labels})


def roc_table(view: View, kind: str) -> pd.DataFrame:
    axes = ("false_positives_per_image", "recall") if kind == "froc" else ("fpr", "tpr")
    return roc_line(view, kind, view.model)[0].curve.to_frame(*axes)


def threshold_table(view: View) -> pd.DataFrame:
    sweep = view.point.matches.sweep
    columns = {name: getattr(sweep, name) for name in ("tp", "fp", "precision", "recall", "f1")}
    return pd.DataFrame({"confidence": sweep.thresholds, **columns})


def of_every_model(views: Sequence[View], make_table: Callable[[View], pd.DataFrame]) -> pd.DataFrame:
    return stacked("model", {view.model: make_table(view) for view in views})


def _with_envelope(curve: Curve) -> pd.DataFrame:
    return curve.to_frame("recall", "precision").assign(envelope=curve.envelope().y)


def stacked(column: str, tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=[column]).reset_index(level=0) if tables else pd.DataFrame()
