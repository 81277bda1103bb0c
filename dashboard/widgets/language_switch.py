"""The language: from the URL, else from this visit, else from the browser."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import LANGUAGES, current_language


def settle_language() -> None:
    in_browser = (st.context.locale or "en").split("-")[0].lower()
    default = in_browser if in_browser in LANGUAGES else "en"
    in_url = st.query_params.get("lang")
    if in_url in LANGUAGES:
        st.session_state["language"] = in_url
    language = st.session_state.get("language", default)
    if in_url != language and "language" in st.session_state:
        st.query_params["lang"] = language
    current_language.set(language)


def show_language_switch() -> None:
    codes = list(LANGUAGES)
    following = codes[(codes.index(current_language.get()) + 1) % len(codes)]
    st.button(
        LANGUAGES[following],
        key="language_switch",
        type="tertiary",
        icon=":material/translate:",
        on_click=st.query_params.__setitem__,
        args=("lang", following),
    )
