"""Upload ground truth and detections, and see what was understood of them."""

import streamlit as st

from dashboard.data.class_editor import show_class_editor
from dashboard.data.controls import side_file_labels
from dashboard.data.editor import Editor
from dashboard.data.file_cards import show_file_cards
from dashboard.data.next_model import show_changes_button
from dashboard.data.next_step import show_next_step
from dashboard.data.preview import show_choice_preview, show_preview
from dashboard.data.problems import show_problems
from dashboard.data.project_bar import show_project_actions, where_work_is_kept
from dashboard.data.uploaders import show_uploader, show_uploaders
from dashboard.i18n.language import tr
from dashboard.state import url
from dashboard.state.startup import FOLDER, cache_of
from dashboard.state.view import notices_in_force
from dashboard.task_pages import pages_of
from dashboard.widgets.notices import show_notices, show_warnings
from dashboard.widgets.tables import download

header = st.container(horizontal=True, vertical_alignment="center", gap="small")
editor = Editor.of("detection")
project = editor.draft.scored.result
notices = notices_in_force(cache_of(project), url.parameters()) if project else ()

with header:
    st.subheader(tr("Your data"), anchor=False, width="content")
    st.caption(where_work_is_kept())
    show_project_actions(editor)
    with st.popover(tr("Example files"), icon=":material/download:"):
        for path in (FOLDER / each for each in pages_of("detection").samples["street"].files):
            download(f"`{path.name}`", path.read_bytes, path.name)

show_uploaders(editor)
with st.container():
    show_problems(editor)
    show_next_step(editor)
    show_warnings(notices)

with st.container(horizontal=True, vertical_alignment="center", gap="small"):
    st.markdown(
        tr("**A sample**, until you add your own files")
        if editor.draft.is_sample
        else tr("**What was understood**"),
        width="stretch",
    )
    if project:
        with st.popover(tr("Classes"), icon=":material/edit:"), st.container(width=520):
            show_class_editor(editor, project)
        with st.popover(tr("Photos and metadata"), icon=":material/image:"), st.container(width=440):
            show_uploader(editor, "images", side_file_labels()["images"], "extras")
            show_uploader(editor, "metadata", side_file_labels()["metadata"], "extras")
        show_changes_button(editor)
        if st.button(tr("See the results"), type="primary", icon=":material/arrow_forward:"):
            st.switch_page("app_pages/overview.py")
show_file_cards(editor)
show_notices((each for each in notices if not each.casts_doubt), expanded=True)
if not show_choice_preview(editor) and project:
    show_preview(project)
