"""Which model to ship, and how sure that is."""

import streamlit as st

from dashboard.detection import compare_tabs
from dashboard.detection.compared_models import choose_compared
from dashboard.detection.controls import current_view
from dashboard.detection.leaderboard import show_leaderboard
from dashboard.detection.protocols import show_protocols
from dashboard.i18n.language import tr
from dashboard.widgets.choices import url_tabs

TABS = {
    "leaderboard": (tr("Leaderboard"), show_leaderboard),
    "curves": (tr("Curves"), compare_tabs.show_curves),
    "classes": (tr("Classes"), compare_tabs.show_classes),
    "matrices": (tr("Matrices"), compare_tabs.show_matrices),
    "changes": (tr("Fixed and broken"), compare_tabs.show_changes),
}

view = current_view()
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    tab = url_tabs({key: title for key, (title, _) in TABS.items()} | {"protocols": tr("Protocols")})

if tab == "protocols":
    show_protocols(view)
elif len(view.cache.project.models) < 2:
    st.info(tr("A comparison needs two models or more."))
    st.page_link("app_pages/data.py", label=tr("Add a model"), icon=":material/upload:")
else:
    with toolbar:
        compared = choose_compared(view)
    TABS[tab][1](compared)
