"""The browser's Back button, and links that lead nowhere."""

from __future__ import annotations

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import current_language, tr
from dashboard.output.text import markdown_message
from dashboard.state import url
from dashboard.state.query import EVERYWHERE, NotHere
from dashboard.widgets.navigation import SECTIONS, address_of
from dashboard.widgets.streamlit_adapter import component


def keep_history(task: str) -> None:
    data = {
        "language": current_language.get(),
        "everywhere": EVERYWHERE,
        "lasting": url.lasting(task),
        "pages": [address_of(name) for name in SECTIONS[task]],
    }
    component("history", js=asset("history.js"))(key="browser_history", data=data, height=1)


def show_not_here(missing: NotHere) -> None:
    st.warning(markdown_message(missing.message), icon=":material/link_off:")
    rest = [name for name in url.read_all(missing.key) if name != missing.name]
    st.button(tr("Go on without it"), key="go_on", on_click=url.write, args=(missing.key, rest))
