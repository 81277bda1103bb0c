"""Which model to ship, and how sure that is."""

import streamlit as st

from dashboard.detection import compare_tabs, decision
from dashboard.detection.compared_models import choose_compared, choose_metric
from dashboard.detection.controls import current_view
from dashboard.detection.leaderboard import show_leaderboard
from dashboard.detection.protocols import show_protocols
from dashboard.detection.release_checks import show_gate
from dashboard.i18n.language import tr
from dashboard.widgets.choices import url_tabs
from metrics.core.families import families_of
from metrics.detection.comparison.steps import LEAST_STEPS

TABS = {
    "leaderboard": (tr("Leaderboard"), show_leaderboard),
    "gate": (tr("Release gate"), show_gate),
    "costs": (tr("Speed and size"), decision.show_costs),
    "families": (tr("Seeds and folds"), decision.show_families),
    "history": (tr("Checkpoints"), decision.show_history),
    "curves": (tr("Curves"), compare_tabs.show_curves),
    "classes": (tr("Classes"), compare_tabs.show_classes),
    "matrices": (tr("Matrices"), compare_tabs.show_matrices),
    "changes": (tr("What changed"), compare_tabs.show_changes),
}

view = current_view()
if len(view.cache.project.models) < LEAST_STEPS:
    del TABS["history"]
if not families_of(view.cache.project.models):
    del TABS["families"]
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    tab = url_tabs({key: title for key, (title, _) in TABS.items()} | {"protocols": tr("Other tools")})

if tab == "protocols":
    show_protocols(view)
elif len(view.cache.project.models) < 2:
    st.info(tr("A comparison needs two models or more."))
    st.page_link("app_pages/data.py", label=tr("Add a model"), icon=":material/upload:")
else:
    with toolbar, st.container(horizontal=True, vertical_alignment="center", width="content"):
        if tab in ("leaderboard", "gate", "history", "costs", "families"):
            choose_metric(view)
        compared = choose_compared(view, is_gate=tab == "gate")
    TABS[tab][1](compared)
