"""Who is compared with whom, and at which confidence."""

from __future__ import annotations

from dataclasses import dataclass

from dashboard.components.advice import own_best_toggle
from dashboard.components.choices import url_select
from dashboard.language import tr
from dashboard.view import View


@dataclass(frozen=True)
class Contest:
    views: list[View]
    baseline: View
    challenger: View
    """The model chosen above the page, unless that is the baseline."""
    at_own_best: bool


def choose_contest(view: View) -> Contest:
    others = [name for name in view.workspace.project.models if name != view.model]
    options = {name: tr("Baseline: {model}", model=name) for name in view.workspace.project.models}
    baseline = url_select(
        tr("Baseline"), options, key="baseline", default=others[0], width=240, hide_label=True
    )
    at_own_best = own_best_toggle()
    views = {each.model: each.at_best_f1() if at_own_best else each for each in view.every_model()}
    challenger = others[0] if baseline == view.model else view.model
    return Contest(list(views.values()), views[baseline], views[challenger], at_own_best)
