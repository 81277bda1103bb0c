"""The start of every run: do the edits that wait, bring the URL in step, and say how the project stands."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from dashboard.i18n.language import tr, translate
from dashboard.output.text import markdown_message
from dashboard.state import url
from dashboard.state.inbox import Delivery
from dashboard.state.query import NotHere
from dashboard.state.session import current_editing, sample_name
from dashboard.state.startup import sample_draft
from dashboard.store.editing import Change, Editing, NoSuchVersion
from dashboard.store.edits import Target, ask_to_receive
from dashboard.store.projects import Version
from dashboard.task_pages import pages_of
from dashboard.widgets.live import redrawn_after_drag
from dashboard.widgets.notices import show_error
from dashboard.widgets.progress import wait_for
from dashboard.widgets.tables import download
from dashboard.widgets.uploads import current_inbox, show_transfers
from metrics.messages import InputError
from metrics.project.draft import Draft
from metrics.project.loader import MODEL_PARAMETERS
from metrics.project.saved.file import project_bytes
from metrics.project.task import TASKS
from metrics.project.work import Work


def catch_up(task: str, *, by_history: bool) -> None:
    """It raises `NotHere` where the URL's project is gone."""
    editing, status = current_editing(), st.container(key="project_status")
    done = current_inbox().take(lambda each: "task" in each.target, partial(_receive, editing))
    if editing.is_busy:
        with status:
            wait_for(editing.catch_up, lambda: editing.activity, editing.stop)
    show_transfers(done, has_unsaved=bool(editing.unsaved))
    try:
        editing.follow(url.read("project"), by_history=by_history)
        if url.read("project") != editing.link:
            url.write("project", editing.link or None)
    except NoSuchVersion as missing:
        url.write("project", str(missing))
        raise NotHere("project", str(missing)) from None
    finally:
        with status:
            _show_status(editing)
    if change := editing.change:
        page = _follow_change(change, editing.work, task)
        editing.change = None
        if page:
            st.switch_page(f"app_pages/{page}.py")
    with status:
        _follow_move(editing, task)


def _receive(editing: Editing, delivery: Delivery) -> None:
    target = msgspec.convert(delivery.target, Target)
    ask_to_receive(editing, target, delivery.uploads, partial(sample_draft, target.task, target.sample))


def _follow_change(change: Change, work: Work, task: str) -> str | None:
    """Keep the view valid for the new data. Give the page to go to, if this one does not show them."""
    url.let_names_go()
    if not change.is_other_project:
        for key in TASKS:
            _follow_edit(change.before.drafts.get(key), work.drafts.get(key), key)
        return None
    for key in TASKS:
        url.apply_query(work.views.get(key, {}), key)
    if not work.drafts or (task in work.drafts and not change.has_files):
        return None
    task = task if task in work.drafts else next(iter(work.drafts))
    page = pages_of(task).data_page if change.has_files else _page_for(work, task)
    return page if page != url.page() else None


def _page_for(work: Work, task: str) -> str:
    return next(iter(pages_of(task).pages)) if work.joined(task) else pages_of(task).data_page


def _follow_move(editing: Editing, task: str) -> None:
    """Go where dropped files went, and there offer to put them where they were dropped."""
    moved = editing.moved
    if moved is None:
        return
    if editing.work.drafts.get(moved.task) is not moved.draft or (moved.is_followed and task != moved.task):
        editing.moved = None
        return
    if not moved.is_followed:
        moved.is_followed = True
        # The first page would show an earlier model's results as if they were those of the new files.
        page = pages_of(moved.task).data_page if moved.had_files else _page_for(editing.work, moved.task)
        st.switch_page(f"app_pages/{page}.py")
    own, other = (TASKS[key].render(translate) for key in (moved.task, moved.dropped_on))
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="moved"):
        st.info(tr("Your files were read as {task}.", task=own), icon=":material/move_item:")
        if st.button(tr("Put them in {task}", task=other), key="move_back"):
            editing.ask_edit(moved.back)
            st.switch_page(f"app_pages/{pages_of(moved.dropped_on).data_page}.py")


def _follow_edit(before: Draft[Any] | None, after: Draft[Any] | None, task: str) -> None:
    if before is after:
        return
    if any(each and each.is_sample for each in (before, after)):
        # A sample is no part of the work before its first edit, or after that is undone.
        before, after = (each or sample_draft(task, sample_name(task)) for each in (before, after))
    url.rename(task, MODEL_PARAMETERS, dict(_renamed(before, after)) if before and after else {})
    if not (before and after) or before.truth is not after.truth:
        url.move(
            task, {"level": None} if "level" in pages_of(task).lasting else {}
        )  # A grade is the truth's.
    url.move(task, pages_of(task).moves(*(each and each.scored.result for each in (before, after))))


def _renamed(before: Draft[Any], after: Draft[Any]) -> Iterator[tuple[str, str]]:
    names = {(entry.name, inner): name for entry in after.entries for inner, name in entry.names.items()}
    for entry in before.entries:
        for inner, old in entry.names.items():
            if old and (new := names.get((entry.name, inner))):
                yield old, new


def _show_status(editing: Editing) -> None:
    for error in editing.errors:
        show_error(error)
    for version in list(editing.unsaved.values()):
        _show_unsaved(editing, version)
    if editing.copied_from:
        st.info(
            tr("Your change made a copy, since the project has a later version. You have both.")
            if editing.copied_from.owner == editing.visitor.owner
            else tr("Your change made a copy of your own. The shared project stays as it was."),
            icon=":material/content_copy:",
        )
    if (latest := editing.later_version) and not editing.unsaved:
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.info(
                tr("This is an earlier version of your project. A change here makes a copy."),
                icon=":material/history:",
            )
            going = partial(editing.ask, partial(editing.open, latest, is_other_project=False))
            st.button(tr("Go to the latest"), key="to_latest", on_click=going)


def _show_unsaved(editing: Editing, version: Version) -> None:
    assert version.unsaved
    project, name = version.project, version.name
    with st.container(border=True, gap="xsmall", key=f"unsaved_{name}"):
        text = tr(
            "**Your latest changes are not stored.** They end if this tab is closed or reloaded, "
            "or the server restarts. {reason}",
            reason=markdown_message(version.unsaved),
        )
        st.error(text, icon=":material/cloud_off:")
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            file = partial(_whole, version.work), f"project-{project}.boxscore"
            redrawn_after_drag(partial(download, tr("Download the project"), *file), f"rescue_{project}")
            for label, action in (
                (tr("Try again"), editing.store_again),
                (tr("Discard the changes"), editing.give_up),
            ):
                asking = partial(editing.ask, partial(action, name))
                st.button(label, key=f"{action.__name__}_{name}", type="tertiary", on_click=asking)
            st.page_link("app_pages/projects.py", label=tr("Projects"), icon=":material/folder_open:")


def _whole(work: Work) -> bytes:
    """With the photos, unless they make it larger than a project may be."""
    try:
        return project_bytes(work, photos=True)
    except InputError:
        return project_bytes(work)
