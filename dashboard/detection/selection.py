"""Which cases the gallery shows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.error_names import error_names
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.choices import class_options, url_select
from metrics.detection.analysis import cases
from metrics.detection.comparison.models import Changes

_FINDERS = {
    "mistakes": cases.all_mistakes,
    "fp": cases.false_positives,
    "fn": cases.false_negatives,
    "tp": cases.true_positives,
    "suspects": cases.label_suspects,
}


@dataclass(frozen=True)
class Selection:
    view: View
    cases: cases.Cases
    not_kept: int = 0
    """How many more there are under the confidence threshold."""


def choose_cases(view: View) -> Selection:
    others = [name for name in view.cache.project.models if name != view.model]
    options = {
        "mistakes": tr("All mistakes"),
        "fp": tr("False positives"),
        "fn": tr("False negatives"),
        "tp": tr("True positives"),
        "cell": tr("A matrix cell"),
        **{kind: tr("Error type: {name}", name=name) for kind, name in error_names().items()},
        "suspects": tr("Likely label mistakes"),
    }
    if others:
        options |= {"fixed": tr("Fixed objects"), "broken": tr("Broken objects")}
    show = url_select(tr("Show"), options, key="show", width=230, hide_label=True)
    if show == "cell":
        return _matrix_cell(view)

    dataset = view.evaluation.dataset
    name = url_select(tr("Class"), class_options(dataset.classes, tr("Any class")), key="of", hide_label=True)
    classes = np.array(dataset.classes, dtype=object) == name if name else view.evaluation.selected
    if show in _FINDERS:
        found = _FINDERS[show](view.point, classes)
    elif show in ("fixed", "broken"):
        rivals = {rival: tr("Baseline: {model}", model=rival) for rival in others}
        baseline = view.of(url_select(tr("Baseline"), rivals, key="against", hide_label=True))
        baseline = as_compared(baseline)
        if url.read("own"):
            st.caption(tr("Baseline at confidence {value}", value=baseline.confidence), width="content")
        changed = getattr(Changes(baseline.point, view.point), show) & classes[dataset.objects.label]
        found = cases.object_cases(view.point, changed.nonzero()[0])
    else:
        found = cases.error_cases(view.point, show, classes)
        return Selection(view, found, cases.errors_not_kept(view.point, show, classes))
    return Selection(view, found)


def as_compared(view: View) -> View:
    """At its own best F1, where the comparison that led here stood there."""
    return view.at_best_f1() if url.read("own") else view


def _matrix_cell(view: View) -> Selection:
    classes = view.evaluation.dataset.classes
    names = class_options(classes, tr("background"))
    rows = {key: tr("Truth: {name}", name=name) for key, name in names.items()}
    columns = {key: tr("Predicted: {name}", name=name) for key, name in names.items()}
    truth = url_select(tr("Truth"), rows, key="truth", default=next(iter(classes), ""), hide_label=True)
    predicted = url_select(tr("Predicted"), columns, key="predicted", hide_label=True)
    row, column = ((*classes, "").index(name) for name in (truth, predicted))
    return Selection(view, cases.cell_cases(view.point, row, column))
