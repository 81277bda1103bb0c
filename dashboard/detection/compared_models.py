"""Who is compared with whom, and at which confidence."""

from __future__ import annotations

from dataclasses import dataclass

from dashboard.i18n.language import tr, translate
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.advice import own_best_toggle
from dashboard.widgets.choices import url_select
from metrics.core.natural_order import natural_key
from metrics.detection.subsets.scorers import METRIC_NAMES


@dataclass(frozen=True)
class ComparedModels:
    views: list[View]
    baseline: View
    challenger: View
    """The model chosen above the page."""
    at_own_best: bool


def choose_compared(view: View) -> ComparedModels:
    others = sorted((name for name in view.cache.project.models if name != view.model), key=natural_key)
    if url.read("baseline") == view.model:
        # A model is not its own baseline, and the control must show the one that takes its place.
        url.write("baseline", None)
    options = {name: tr("Baseline: {model}", model=name) for name in others}
    default = next(name for name in view.cache.project.models if name in options)
    baseline = url_select(
        tr("Baseline"), options, key="baseline", default=default, width=220, hide_label=True
    )
    at_own_best = own_best_toggle()
    views = {each.model: each.at_best_f1() if at_own_best else each for each in view.every_model()}
    return ComparedModels(list(views.values()), views[baseline], views[view.model], at_own_best)


def choose_metric() -> None:
    """The view has read the choice from the URL already."""
    options = {key: tr("Metric: {name}", name=name.render(translate)) for key, name in METRIC_NAMES.items()}
    url_select(tr("Metric"), options, key="metric", width=170, hide_label=True)
