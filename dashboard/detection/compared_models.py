"""Who is compared with whom, and at which confidence."""

from __future__ import annotations

from dataclasses import dataclass

from dashboard.i18n.language import tr
from dashboard.state.view import View
from dashboard.widgets.advice import own_best_toggle
from dashboard.widgets.choices import url_select


@dataclass(frozen=True)
class ComparedModels:
    views: list[View]
    baseline: View
    challenger: View
    """The model chosen above the page, unless that is the baseline."""
    at_own_best: bool


def choose_compared(view: View) -> ComparedModels:
    others = [name for name in view.cache.project.models if name != view.model]
    options = {name: tr("Baseline: {model}", model=name) for name in view.cache.project.models}
    baseline = url_select(
        tr("Baseline"), options, key="baseline", default=others[0], width=240, hide_label=True
    )
    at_own_best = own_best_toggle()
    views = {each.model: each.at_best_f1() if at_own_best else each for each in view.every_model()}
    challenger = others[0] if baseline == view.model else view.model
    return ComparedModels(list(views.values()), views[baseline], views[challenger], at_own_best)
