"""The language: from the URL, else from the browser."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import LANGUAGES, current_language
from dashboard.state import url


def settle_language() -> None:
    in_browser = (st.context.locale or "en").split("-")[0].lower()
    wishes = (url.read("lang"), st.session_state.get("language"), in_browser, "en")
    st.session_state["language"] = language = next(wish for wish in wishes if wish in LANGUAGES)
    current_language.set(language)


def show_language_switch() -> None:
    # Written now, a language from the browser would be a step for Back. `history.js` adds it instead.
    url.carry("lang", [current_language.get()])
    codes = list(LANGUAGES)
    following = codes[(codes.index(current_language.get()) + 1) % len(codes)]
    st.button(
        LANGUAGES[following],
        key="language_switch",
        type="tertiary",
        icon=":material/translate:",
        on_click=url.write,
        args=("lang", following),
    )
