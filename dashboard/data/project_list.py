"""The visitor's own projects: to open, rename, add a model to, or delete."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import msgspec
import streamlit as st
from babel.dates import format_datetime

from dashboard.data.project_bar import PROJECTS_PAGE
from dashboard.i18n.language import current_language, tr, translate
from dashboard.output.text import for_markdown, number
from dashboard.state.session import current_editing
from dashboard.store.edits import Target
from dashboard.store.projects import Listed
from dashboard.task_pages import pages_of
from dashboard.widgets.uploads import show_dropzone
from metrics.messages import examples

RECENT = 3
_LONGEST_NAME = 80


def own_projects() -> list[Listed]:
    editing = current_editing()
    return editing.store.listed(editing.visitor.owner)


def show_recent_projects() -> None:
    """Above the sample, for someone who comes back to the bare address."""
    if not (projects := own_projects()):
        return
    with st.container(border=True, gap="xsmall", key="recent_projects"):
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.markdown(f"**{tr('Your recent projects')}**", width="stretch")
            st.page_link(PROJECTS_PAGE, label=tr("All projects ({count})", count=len(projects)))
            hide = partial(st.session_state.update, offers_projects=False)
            st.button(
                tr("Hide"), key="hide_projects", type="tertiary", icon=":material/close:", on_click=hide
            )
        show_projects(projects[:RECENT])


def show_projects(projects: Sequence[Listed], *, can_delete: bool = False) -> None:
    editing = current_editing()
    for project in projects:
        with st.container(
            horizontal=True, vertical_alignment="center", gap="small", key=f"listed_{project.id}"
        ):
            key = f"name_{project.id}_{project.title}"
            st.text_input(
                tr("Project's name"),
                project.title,
                _LONGEST_NAME,
                key,
                label_visibility="collapsed",
                width=230,
                on_change=partial(_rename, project, key),
            )
            st.markdown(_description(project), width="stretch")
            task = next(iter(project.tasks), "detection")
            target = msgspec.structs.asdict(Target(task, "model", project=project.head))
            with st.container(width=230):
                show_dropzone(tr("Add a model"), target, key=f"drop_{project.id}", title=tr("Add a model"))
            opening = partial(editing.ask, partial(editing.open, project.head))
            st.button(tr("Open"), key=f"open_{project.id}", type="primary", on_click=opening)
            if can_delete:
                asking = partial(st.session_state.update, deleting=project.id)
                st.button(tr("Delete"), key=f"delete_{project.id}", type="tertiary", on_click=asking)
        if can_delete and st.session_state.get("deleting") == project.id:
            _ask_before_deleting(project)


def _ask_before_deleting(project: Listed) -> None:
    editing = current_editing()
    (whole,) = editing.store.listed(editing.visitor.owner, project.id) or [project]
    models = [name for task in project.tasks.values() for name in task.models]
    with st.container(border=True, gap="xsmall", key="confirm_delete"):
        question = tr(
            "Delete **{name}** for good? Its files, photos and decisions go, with its {count:,} version.",
            "Delete **{name}** for good? Its files, photos and decisions go, with all {count:,} versions.",
            name=for_markdown(project.title or tr("Empty project")),
            count=whole.versions,
        )
        listed = tr("Its models: {names}.", names=for_markdown(examples(models, 8))) if models else ""
        st.warning(
            f"{question} {listed} {tr('Links to it stop working. Copies that others have made stay.')}"
        )
        with st.container(horizontal=True, gap="small"):
            deleting = partial(editing.ask, partial(editing.delete, project.id))
            st.button(
                tr("Delete for good"),
                key="delete",
                type="primary",
                icon=":material/delete:",
                on_click=deleting,
            )
            st.button(tr("Keep it"), key="keep", on_click=partial(st.session_state.update, deleting=None))


def _rename(project: Listed, key: str) -> None:
    editing = current_editing()
    editing.ask(
        partial(editing.store.rename, project.id, editing.visitor.owner, st.session_state[key].strip())
    )


def _description(project: Listed) -> str:
    lines = []
    for task, summary in project.tasks.items():
        models = for_markdown(examples(summary.models, 4)) or tr("no model yet")
        best = (
            ""
            if summary.best is None
            else f" · {translate(pages_of(task).headline)}: **{number(summary.best)}**"
        )
        lines.append(models + best)
    return "  \n".join([*(lines or [tr("Empty project")]), f":gray[:small[{_date(project.changed)}]]"])


def _date(seconds: float) -> str:
    """In the browser's time zone and the page's language."""
    moment = datetime.fromtimestamp(seconds, UTC)
    with suppress(TypeError, OverflowError):
        moment -= timedelta(minutes=st.context.timezone_offset or 0)
    return format_datetime(moment, "yyyy-MM-dd HH:mm", locale=current_language.get())
