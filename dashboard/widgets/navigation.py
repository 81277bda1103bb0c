"""The product's name and the tasks along the top, and a task's pages under them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from dashboard.frontend import asset


def show_tasks(first_pages: Mapping[str, Any], current: int | None) -> None:
    """`first_pages` maps each task's title to the page that it opens on."""
    st.logo(asset("icon.svg"))
    st.html('<b class="brand">Boxscore</b>')
    with st.container(horizontal=True, gap="xxsmall", key="tasks", width="content"):
        for index, (title, page) in enumerate(first_pages.items()):
            st.page_link(page, label=f"**{title}**" if index == current else title)


def show_pages(pages: Sequence[Any], current: Any) -> None:
    with st.container(horizontal=True, gap=None, key="pages"):
        for page in pages:
            st.page_link(page, label=f"**{page.title}**" if page is current else page.title)
