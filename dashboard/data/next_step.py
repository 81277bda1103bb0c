"""What the Data page asks for, where no file is at fault."""

from __future__ import annotations

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from metrics.messages import examples
from metrics.project.draft import Draft
from metrics.project.entry import Entry
from metrics.tasks.detection.dropped import named_by


def show_next_step(editor: Editor) -> None:
    draft = editor.draft
    for number, names in enumerate(each for each in draft.with_role("class_names") if not each.error):
        with st.container(border=True, gap="xsmall", key=f"names_{number}"):
            _ask_whose_names(editor, names, f"names{number}")
    if not (draft.truth and draft.with_role("model")):
        with st.container(key="next_step"):
            wanted = tr("Now add the detections.") if draft.truth else tr("Now add the ground truth.")
            st.info(wanted, icon=":material/arrow_upward:")


def _ask_whose_names(editor: Editor, names: Entry, place: str) -> None:
    draft = editor.draft
    question = tr(
        "{file} holds class names ({names}), and is not used yet. Whose class ids do they name?",
        file=for_markdown(names.name),
        names=for_markdown(examples(names.found[""].values())),
    )
    st.warning(question, icon=":material/help:")
    models = draft.with_role("model")
    answers = {for_markdown(each.title): [each] for each in models[:8]}
    answers |= {tr("All models'"): models} if len(models) > 1 else {}
    answers |= {tr("The truth's"): [draft.truth]} if draft.truth else {}
    with st.container(horizontal=True, gap="small"):
        for number, (label, owners) in enumerate(answers.items()):
            st.button(label, key=editor.key(place, number), on_click=editor.acting(named_by, names, owners))
        st.button(tr("Remove"), key=editor.key(place, "remove"), on_click=editor.acting(Draft.removed, names))
