"""Every term, with its formula and its name in each language."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import LANGUAGES, current_language, tr
from dashboard.lessons.prose import Prose, read_prose
from dashboard.lessons.views.navigation import go_to
from dashboard.widgets.choices import url_text


def show_glossary(prose: Prose) -> None:
    others = [read_prose("glossary", code).sections for code in LANGUAGES if code != current_language.get()]
    wanted = url_text(tr("Find a term"), key="search", icon=":material/search:", width=420).strip().casefold()
    entries = [
        (at, term, " · ".join(other[at].heading for other in others if at < len(other)))
        for at, term in enumerate(prose.sections)
    ]
    found = [
        (at, term, names) for at, term, names in entries if wanted in f"{term.heading} {names}".casefold()
    ]
    if not found:
        st.info(tr("No term has that in its name."))
    with st.container(key="glossary_terms", gap="xsmall"):
        for at, term, other_names in found:
            formula, *meaning = term.paragraphs
            with st.container(border=True):
                names, maths, words, link = st.columns([5, 5, 6, 2], vertical_alignment="center")
            names.markdown(f"**{term.heading}**  \n{other_names}")
            maths.markdown(formula)
            words.markdown("\n\n".join(meaning))
            link.button(
                tr("Lesson"),
                key=f"term_{at}",
                icon=":material/school:",
                type="tertiary",
                on_click=go_to,
                args=(term.lesson,),
            )
