"""Who is compared with whom, and at which confidence."""

from __future__ import annotations

from dataclasses import dataclass

import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.advice import own_best_toggle
from dashboard.widgets.choices import select_width, url_select
from metrics.core.natural_order import natural_key


@dataclass(frozen=True)
class ComparedModels:
    views: list[View]
    baseline: View
    challenger: View
    """The model chosen above the page."""
    at_own_best: bool


def choose_compared(view: View, *, is_gate: bool) -> ComparedModels:
    """As in `boxscore gate`, the first model is the gate's baseline, unless it has been chosen."""
    names = list(view.cache.project.models)
    if not url.read("model") and view.model == (view.baseline or names[0]) and (view.baseline or is_gate):
        url.write("model", names[1])
        st.rerun()
    elif view.baseline == view.model:
        url.write("baseline", None)
    others = [name for name in names if name != view.model]
    options = {
        name: tr("Baseline: {model}", model=view.of(name).short_name)
        for name in sorted(others, key=natural_key)
    }
    width = max(190, select_width(options.values()))
    baseline = url_select(
        tr("Baseline"), options, key="baseline", default=others[0], width=width, hide_label=True
    )
    at_own_best = own_best_toggle()
    views = {each.model: each.at_best_f1() if at_own_best else each for each in view.every_model()}
    return ComparedModels(list(views.values()), views[baseline], views[view.model], at_own_best)


def choose_metric(view: View) -> None:
    options: dict[str, str] = {
        key: tr("Metric: {name}", name=view.name_of(key).render(translate)) for key in view.metrics
    }
    url_select(tr("Metric"), options, key="metric", default=view.metric, width=250, hide_label=True)
