"""Notices and input errors on a page."""

from __future__ import annotations

from collections.abc import Iterable

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.text import markdown_message
from metrics.messages import InputError, Message, Notice

_MOST_WARNINGS = 4


def show_notices(notices: Iterable[Message], *, expanded: bool = False) -> None:
    """One folded list, so that notices never push the charts off the screen."""
    lines = list(dict.fromkeys(map(markdown_message, notices)))
    if lines:
        with st.expander(tr("Notices ({count})", count=len(lines)), expanded, icon=":material/info:"):
            st.markdown("\n".join(f"- {line}" for line in lines))


def notices_popover(notices: Iterable[Message]) -> None:
    """The same list behind a button, for a page's top line."""
    if lines := list(dict.fromkeys(map(markdown_message, notices))):
        label = tr("Notices ({count})", count=len(lines))
        with st.popover(f":orange[{label}]", type="tertiary", icon=":material/info:", key="notices"):
            st.markdown("\n".join(f"- {line}" for line in lines))


def show_warnings(notices: Iterable[Notice]) -> None:
    """A notice that the numbers may be wrong is never folded away."""
    if lines := list(dict.fromkeys(markdown_message(each) for each in notices if each.casts_doubt)):
        st.warning("\n\n".join(lines[:_MOST_WARNINGS]), icon=":material/warning:")


def show_error(error: InputError) -> None:
    st.error(markdown_message(error), icon=":material/error:")
