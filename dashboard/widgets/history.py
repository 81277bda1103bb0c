"""The browser's Back button."""

from __future__ import annotations

from dashboard.frontend import asset
from dashboard.widgets.streamlit_adapter import component


def keep_one_history_entry_per_action() -> None:
    component("history", js=asset("history.js"))(key="history", data={}, height=1)
