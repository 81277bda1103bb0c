"""What the Data page asks for, where no file is at fault."""

from __future__ import annotations

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.i18n.language import tr
from dashboard.output.text import for_markdown
from metrics.messages import examples
from metrics.project.drafts.draft import Entry


def show_next_step(editor: Editor) -> None:
    draft = editor.draft
    for number, names in enumerate(each for each in draft.with_role("class_names") if not each.error):
        with st.container(border=True, gap="xsmall", key=f"names_{number}"):
            _ask_whose_names(editor, names, f"names{number}")
    if not (draft.awaits_truth or not draft.with_role("model")):
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="small", key="next_step"):
        wanted = tr("Now add the ground truth.") if draft.awaits_truth else tr("Now add the detections.")
        st.info(wanted, icon=":material/arrow_upward:")
        if draft.awaits_truth and draft.truth:
            st.button(tr("Use the sample's truth"), on_click=editor.acting(draft.against_sample))


def _ask_whose_names(editor: Editor, names: Entry, place: str) -> None:
    draft = editor.draft
    question = tr(
        "{file} holds class names ({names}), and is not used yet. Whose class ids do they name?",
        file=for_markdown(names.name),
        names=for_markdown(examples(names.found[""].values())),
    )
    st.warning(question, icon=":material/help:")
    models = [each for each in draft.with_role("model") if not each.is_sample]
    answers = {for_markdown(each.title): [each] for each in models[:8]}
    answers |= {tr("All models'"): models} if len(models) > 1 else {}
    answers |= {tr("The truth's"): [draft.truth]} if draft.truth and not draft.truth.is_sample else {}
    with st.container(horizontal=True, gap="small"):
        for number, (label, owners) in enumerate(answers.items()):
            st.button(
                label, key=editor.key(place, number), on_click=editor.acting(draft.named_by, names, owners)
            )
        st.button(tr("Remove"), key=editor.key(place, "remove"), on_click=editor.acting(draft.removed, names))
