"""Downloads that hold what has only just been typed. A download button would give the run before's."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Callable
from typing import Any

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.widgets.streamlit_adapter import component


def save_button(
    label: str, make_content: Callable[[], bytes], file_name: str, key: str = ""
) -> list[dict[str, Any]]:
    """After a click, the file for `send_files`. Give a `key` where what is typed changes the file's name."""
    if not st.button(label, key=key or f"save_{file_name}", icon=":material/download:"):
        return []
    content = base64.b64encode(make_content()).decode()
    return [{"serial": uuid.uuid4().hex, "name": file_name, "base64": content}]


def print_button(label: str, make_page: Callable[[], str], key: str) -> list[dict[str, Any]]:
    hint = tr("Opens the print dialog: choose “Save as PDF”.")
    if not st.button(label, key=f"print_{key}", icon=":material/print:", help=hint):
        return []
    return [{"serial": uuid.uuid4().hex, "text": make_page(), "prints": True}]


def send_files(files: list[dict[str, Any]]) -> None:
    component("save", js=asset("files.js") + asset("save.js"))(
        key="save_files", data=files, height=1, width=1
    )
