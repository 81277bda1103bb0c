"""The browser's Back button."""

from __future__ import annotations

from dashboard.components.frontend import asset, component


def keep_one_history_entry_per_action() -> None:
    component("history", js=asset("history.js"))(key="history", data={}, height=1)
