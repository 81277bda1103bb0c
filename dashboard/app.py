"""Navigation, and the controls that the detection pages share."""

import streamlit as st

from dashboard.data.catching_up import catch_up
from dashboard.data.project_list import show_recent_projects
from dashboard.detection.controls import show_controls
from dashboard.detection.data_line import show_data_line
from dashboard.frontend import FRONTEND, asset
from dashboard.i18n.language import tr, translate
from dashboard.output.figures.style import colours_of, model_colours
from dashboard.output.option_titles import as_control_text
from dashboard.state import url
from dashboard.state.housekeeping import tidy_for_new_visitor
from dashboard.state.session import NothingToScore, current_draft, open_at_saved_view
from dashboard.widgets.charts import library_url
from dashboard.widgets.help import show_help
from dashboard.widgets.history import keep_history
from dashboard.widgets.language_switch import settle_language, show_language_switch
from dashboard.widgets.live import live_page
from dashboard.widgets.navigation import PAGES, SECTIONS, script, show_pages, show_top_line
from dashboard.widgets.notices import show_error, show_warnings
from dashboard.widgets.streamlit_adapter import came_by_history
from metrics.messages import InputError, option_wording
from metrics.project.task import TASKS

WITHOUT_CONTROLS = ("data",)

tidy_for_new_visitor()
settle_language()
option_wording.set(as_control_text)
scripts = [st.Page(script(name), title=translate(each.title), url_path=name) for name, each in PAGES.items()]
page = st.navigation(scripts, position="hidden")
current = page.url_path or next(iter(PAGES))
task = next(key for key, section in SECTIONS.items() if current in section)
url.arrive(page.url_path, task, by_history=came_by_history())

st.set_page_config(page_title=f"{page.title} · Boxscore", page_icon=FRONTEND / "icon.svg", layout="wide")
st.html(
    f"<style>{asset('page.css')}{asset('navigation.css')}{asset('table.css')}{asset('uploads.css')}</style>"
)
show_top_line(task, current)
keep_history(task)


def show_page() -> None:
    # Decided once, or the offer would go with the first move of a slider.
    st.session_state.setdefault("offers_projects", not (page.url_path or url.current_query()))
    catch_up(task, by_history=came_by_history())
    open_at_saved_view(task)
    model_colours.set([*colours_of(current_draft(task)).values()] if task in TASKS else ())
    with st.container(key="offer"):
        if st.session_state["offers_projects"] and not (page.url_path or url.read("project")):
            show_recent_projects()
    if task == "detection":
        page_bar = st.container(horizontal=True, vertical_alignment="center", key="page_bar")
        with page_bar:
            show_pages(task, current)
        if page.url_path not in WITHOUT_CONTROLS:
            view = show_controls()
            with page_bar:
                show_data_line(view)
            show_warnings(view.point.notices)
    page.run()


with live_page(library_url()):
    show_help(task, current)
    show_language_switch()
    try:
        show_page()
    except InputError as error:
        # Shapes are checked when they are first scored. The controls above it lead back to the boxes.
        show_error(error)
    except NothingToScore:
        if task == "detection":
            text = tr("Your files cannot be scored yet. The Data page says what is missing.")
            st.info(text, icon=":material/pending:")
            st.page_link(script("data"), label=tr("Go to the Data page"), icon=":material/arrow_forward:")
