"""A model that joins others: the options that an earlier one needed, and the way to what has changed."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.option_titles import option_title
from dashboard.output.text import for_markdown
from dashboard.task_pages import pages_of
from metrics.messages import InputError, Settings
from metrics.options import OPTIONS
from metrics.project.draft import Draft
from metrics.project.entry import Entry

_offers: WeakKeyDictionary[Draft[Any], tuple[int, dict[str, Any]] | None] = WeakKeyDictionary()


def earlier_options(draft: Draft[Any]) -> tuple[int, dict[str, Any]] | None:
    """The place and the options of an earlier model, if the newest does better with them."""
    if len(draft.with_role("model")) < 2 or draft.with_role("model")[-1].options:
        return None
    *earlier, newest = draft.with_role("model")
    scored = [each for each in earlier if each.options and each not in draft.scored.waiting]
    if not scored:
        return None
    try:
        tried = draft.changed([newest], scored[-1].options)
    except InputError:
        return None
    place = draft.entries.index(newest)
    now, then = (_best(each, each.entries[place]) for each in (draft, tried))
    return (draft.entries.index(scored[-1]), dict(scored[-1].options)) if then > now else None


def show_earlier_options(editor: Editor) -> None:
    draft = editor.draft
    if draft not in _offers:
        _offers[draft] = earlier_options(draft)
    if not (offer := _offers[draft]):
        return
    place, options = offer
    newest = draft.with_role("model")[-1]
    listed = ", ".join(
        option_title(name) if OPTIONS[name].kind.holds else Settings({name: value}).render(for_markdown)
        for name, value in options.items()
    )
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="earlier_options"):
        st.markdown(
            tr(
                "**{new}** fits better when it is read as **{old}** was: {options}.",
                new=for_markdown(newest.title),
                old=for_markdown(draft.entries[place].title),
                options=listed,
            )
        )
        accept = editor.acting(Draft.changed, [newest], options)
        st.button(tr("Read it the same way"), key=editor.key("same_way"), on_click=accept, type="primary")


def show_changes_button(editor: Editor) -> None:
    draft = editor.draft
    names = list(draft.scored.result.models) if draft.scored.result and not draft.is_sample else []
    if len(names) < 2:
        return
    hint = tr("{new} against {old}", new=for_markdown(names[-1]), old=for_markdown(names[-2]))
    if st.button(tr("See what changed"), key="see_changes", icon=":material/compare_arrows:", help=hint):
        page, query = pages_of(editor.task).changes(*names[-2:])
        st.switch_page(f"app_pages/{page}.py", query_params=query)


def _best(draft: Draft[Any], entry: Entry) -> float:
    """-1 while it waits, and 0 where its number is undefined."""
    if entry in draft.scored.waiting or draft.scored.result is None:
        return -1
    scores = pages_of(draft.task.key).scores_of(draft)
    return max([0, *(scores.get(name, 0) for name in entry.models)])
