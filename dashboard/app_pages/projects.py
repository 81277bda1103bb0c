"""The visitor's own projects."""

import streamlit as st

from dashboard.data.project_bar import where_work_is_kept
from dashboard.data.project_list import own_projects, show_projects
from dashboard.i18n.language import tr
from dashboard.widgets.choices import paged

PER_PAGE = 20

projects = own_projects()
st.subheader(tr("Your projects"), anchor=False)
st.caption(
    f"{where_work_is_kept(of_project=False)} {tr('They belong to this browser, and no other lists them.')}"
)
if not projects:
    st.info(tr("You have none yet. Your first upload starts one."))
    st.page_link("app_pages/data.py", label=tr("Upload your own files"), icon=":material/upload:")
show_projects(projects[paged(len(projects), PER_PAGE)], can_delete=True)
