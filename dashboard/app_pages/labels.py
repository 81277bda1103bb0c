"""Likely mistakes in the ground truth: find them, decide on them, and take the corrected truth away."""

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.detection.label_review import current_audit, show_effect, show_review, show_suspects
from dashboard.i18n.language import tr
from dashboard.state import query, url
from dashboard.widgets.choices import url_tabs

view = current_view()
audit = current_audit(view)
opened = query.count(url.parameters(), "suspect")
if opened and opened <= len(audit.suspects):
    show_review(audit, view, opened - 1)
else:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        tab = url_tabs({"suspects": tr("Suspects"), "effect": tr("Effect and export")})
    if tab == "suspects":
        show_suspects(audit, view, toolbar)
    else:
        show_effect(audit, view)
