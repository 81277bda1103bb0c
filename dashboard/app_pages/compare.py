"""Which model to ship, and how sure that is."""

import streamlit as st

from dashboard.detection import compare_tabs
from dashboard.detection.compared_models import choose_compared, choose_metric
from dashboard.detection.controls import current_view
from dashboard.detection.leaderboard import show_history, show_leaderboard
from dashboard.detection.protocols import show_protocols
from dashboard.detection.release_checks import show_gate
from dashboard.i18n.language import tr
from dashboard.widgets.choices import url_tabs
from metrics.detection.comparison.history import steps_of

TABS = {
    "leaderboard": (tr("Leaderboard"), show_leaderboard),
    "gate": (tr("Gate"), show_gate),
    "history": (tr("History"), show_history),
    "curves": (tr("Curves"), compare_tabs.show_curves),
    "classes": (tr("Classes"), compare_tabs.show_classes),
    "matrices": (tr("Matrices"), compare_tabs.show_matrices),
    "changes": (tr("Fixed and broken"), compare_tabs.show_changes),
}

view = current_view()
if not steps_of(view.cache.project.models):
    del TABS["history"]
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    tab = url_tabs({key: title for key, (title, _) in TABS.items()} | {"protocols": tr("Protocols")})

if tab == "protocols":
    show_protocols(view)
elif len(view.cache.project.models) < 2:
    st.info(tr("A comparison needs two models or more."))
    st.page_link("app_pages/data.py", label=tr("Add a model"), icon=":material/upload:")
else:
    with toolbar, st.container(horizontal=True, vertical_alignment="center", width="content"):
        if tab in ("leaderboard", "gate", "history"):
            # Until one is chosen, the gate takes the metric that `boxscore gate` does.
            view = choose_metric(view, view.protocol.main_metric if tab == "gate" else "map")
        compared = choose_compared(view)
    TABS[tab][1](compared)
