"""Places to drop files. Streamlit's own uploader loses what is on its way when the page changes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import streamlit as st

from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.state.inbox import Inbox
from dashboard.widgets.streamlit_adapter import component, ignore
from metrics.project import limits


def current_inbox() -> Inbox:
    if "inbox" not in st.session_state:
        st.session_state["inbox"] = Inbox()
    inbox: Inbox = st.session_state["inbox"]
    return inbox


def show_dropzone(
    label: str,
    target: Mapping[str, Any],
    *,
    key: str,
    folders: bool = False,
    many: bool = True,
    title: str = "",
) -> None:
    """`label` is plain text for screen readers. The files come to the inbox with `target`."""
    words = {
        "files": title or (tr("Choose files") if many else tr("Choose a file")),
        "folder": tr("Choose a folder") if folders else "",
        "drop": tr("or drop them here") if many and not title else tr("or drop it here"),
    }
    mount = component(
        "dropzone",
        html='<div class="dropzone" role="group"></div>\n',
        js=asset("dropzone.js"),
        isolate_styles=False,
    )
    mount(key=key, data={"label": label, "target": target, "many": many, "words": words})


def show_transfers(done: int, *, has_unsaved: bool) -> None:
    """On every page: the files that are on their way. `done` counts those that have been read."""
    words = {
        "sending": tr("Uploading…"),
        "reading": tr("Reading…"),
        "stuck": tr("Waiting for the server…"),
        "tooLarge": tr(
            "A file may have up to 1 GB, and one upload 4 GB. Score a part of the data at a time."
        ),
        "refused": tr("The server refused the upload. Give fewer files at a time, or a zip."),
        "unreadable": tr("It has been moved or changed. Choose it again."),
        "close": tr("Close"),
        "cancel": tr("Cancel the upload"),
    }
    data = {
        "token": current_inbox().token,
        "done": done,
        "hasUnsaved": has_unsaved,
        "limits": {"file": limits.FILE_BYTES, "all": limits.UNPACKED_BYTES},
        "words": words,
    }
    mount = component(
        "uploads",
        html='<div class="uploads" role="status"></div>\n',
        js=asset("uploads.js"),
        isolate_styles=False,
    )
    mount(key="uploads", data=data, on_arrived_change=ignore, height=1)
