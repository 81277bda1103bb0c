"""Upload ground truth and detections, and see what was understood of them."""

import streamlit as st

from dashboard.data.class_editor import show_class_editor
from dashboard.data.controls import show_control
from dashboard.data.file_cards import show_understood
from dashboard.data.preview import show_preview
from dashboard.data.problems import show_problems
from dashboard.data.state import load_changes, page_state
from dashboard.data.uploaders import show_header, show_uploaders
from dashboard.i18n.language import tr
from dashboard.widgets.notices import show_notices

state = page_state()
header = st.container()
show_uploaders(state)
with st.container():
    load_changes(state)
    show_problems(state)
with header:
    show_header(state)

is_ready = state.draft.is_loaded and not state.draft.awaits_truth
with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.markdown(tr("**What was understood**"), width="stretch")
    if is_ready:
        with st.popover(tr("Classes"), icon=":material/edit:"), st.container(width=520):
            show_class_editor(state)
        with st.popover(tr("Photos"), icon=":material/image:"), st.container(width=420):
            show_control(state, state.draft.sides, "images", "photos")
        if st.button(tr("See the results"), type="primary", icon=":material/arrow_forward:"):
            st.switch_page("app_pages/overview.py")
show_understood(state)
if is_ready:
    show_notices(state.project.notices, expanded=len(state.project.notices) <= 3)
    show_preview(state.project)
