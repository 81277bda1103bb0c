"""Navigation, and the controls that the detection pages share."""

from pathlib import Path

import streamlit as st

from dashboard.detection.controls import show_controls
from dashboard.detection.data_line import show_data_line
from dashboard.frontend import FRONTEND, asset
from dashboard.i18n.language import tr
from dashboard.state.housekeeping import tidy_for_new_visitor
from dashboard.widgets.builtin_texts import builtin_texts_css
from dashboard.widgets.history import keep_one_history_entry_per_action
from dashboard.widgets.language_switch import settle_language, show_language_switch
from dashboard.widgets.slider import finish_page

tidy_for_new_visitor()
settle_language()
DETECTION_PAGES = {
    "overview": tr("Overview"),
    "confusion": tr("Confusion"),
    "curves": tr("Curves"),
    "classes": tr("Classes"),
    "errors": tr("Errors"),
    "images": tr("Images"),
    "threshold": tr("Threshold"),
    "compare": tr("Compare"),
}
OTHER_PAGES = {
    "data": tr("Data"),
    "classification": tr("Classification"),
    "retrieval": tr("Retrieval"),
    "learn": tr("Learn"),
}

pages = [
    st.Page(Path("app_pages", f"{name}.py"), title=title, url_path=name)
    for name, title in (DETECTION_PAGES | OTHER_PAGES).items()
]
page = st.navigation(pages, position="top")
st.set_page_config(page_title=f"{page.title} · Boxscore", page_icon=FRONTEND / "icon.svg", layout="wide")
st.logo(asset("icon.svg"))
st.html(f"<style>{asset('page.css')}{builtin_texts_css()}</style>")
show_language_switch()

if page.url_path not in OTHER_PAGES:
    data_line = st.container(horizontal=True, vertical_alignment="center", gap="medium", key="data_line")
    view = show_controls()
    with data_line:
        show_data_line(view)
page.run()
keep_one_history_entry_per_action()
finish_page()
