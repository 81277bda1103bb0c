"""Who is compared with whom, and at which confidence."""

from __future__ import annotations

from dataclasses import dataclass, replace

import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.state import url
from dashboard.state.view import View, usual_metric
from dashboard.widgets.advice import own_best_toggle
from dashboard.widgets.choices import url_select
from metrics.core.natural_order import natural_key
from metrics.detection.subsets.scorers import METRIC_NAMES, Metric


@dataclass(frozen=True)
class ComparedModels:
    views: list[View]
    baseline: View
    challenger: View
    """The model chosen above the page."""
    at_own_best: bool


def choose_compared(view: View) -> ComparedModels:
    others = [name for name in view.cache.project.models if name != view.model]
    # A model is not its own baseline. Change the model if the URL names none, and else the baseline.
    if view.baseline == view.model and not url.read("model"):
        url.write("model", others[0])
        st.rerun()
    elif view.baseline == view.model:
        url.write("baseline", None)
    options = {name: tr("Baseline: {model}", model=name) for name in sorted(others, key=natural_key)}
    baseline = url_select(
        tr("Baseline"), options, key="baseline", default=others[0], width=190, hide_label=True
    )
    at_own_best = own_best_toggle()
    views = {each.model: each.at_best_f1() if at_own_best else each for each in view.every_model()}
    return ComparedModels(list(views.values()), views[baseline], views[view.model], at_own_best)


def choose_metric(view: View, with_scores: Metric = "map") -> View:
    default = usual_metric(view.cache.project, with_scores)
    options = {key: tr("Metric: {name}", name=name.render(translate)) for key, name in METRIC_NAMES.items()}
    chosen = url_select(tr("Metric"), options, key="metric", default=default, width=170, hide_label=True)
    return view if chosen == view.metric else replace(view, metric=default)
