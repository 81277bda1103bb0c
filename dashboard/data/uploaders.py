"""The two places to give files, and the examples to take."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from dashboard.data.draft import Draft
from dashboard.data.intake import take_detections, take_truth
from dashboard.data.state import PageState
from dashboard.i18n.language import tr
from dashboard.state.session import is_sample, set_project
from dashboard.state.startup import SAMPLE_MODELS, STREET
from dashboard.widgets.tables import download
from metrics.readers.files.sources import Upload

_CODE_FENCE = re.compile(r"^```\w*\s*$", re.MULTILINE)
Taker = Callable[[Draft, Sequence[Upload]], None]


def as_uploads(files: Any) -> list[Upload]:
    return [Upload(file.name, file.getvalue()) for file in files or ()]


def show_uploaders(state: PageState) -> None:
    sides: dict[str, tuple[Taker, str, str]] = {
        "truth": (
            take_truth,
            tr("Ground truth"),
            tr("COCO JSON, a table, YOLO, VOC, CVAT, LabelMe, Label Studio, KITTI, or a zip of any."),
        ),
        "detections": (
            take_detections,
            tr("Detections"),
            tr("COCO results, predictions.json, a table, text files or a zip. Each upload adds a model."),
        ),
    }
    boxes = {}
    for column, (side, (take, label, formats)) in zip(st.columns(2), sides.items(), strict=True):
        boxes[side] = column.container(border=True, gap="xsmall", height="stretch", key=f"upload_{side}")
        with boxes[side]:
            _uploader(state, side, take, f"**{label}**", True)
            boxes[side] = st.container(horizontal=True, vertical_alignment="center", gap="small")
            boxes[side].caption(formats)
    for side, (take, _, _) in sides.items():
        with boxes[side].popover(tr("Folder"), type="tertiary", key=state.key(side, "folder_popover")):
            _uploader(
                state, f"{side}_folder", take, tr("A folder. Zip it if it has over 1,000 files."), "directory"
            )
        with boxes[side].popover(tr("Paste"), type="tertiary", key=state.key(side, "paste_popover")):
            _paste_box(state, side, take)


def _uploader(state: PageState, name: str, take: Taker, label: str, many: Any) -> None:
    def receive(files: Any) -> None:
        if files:
            take(state.draft, as_uploads(files))

    st.file_uploader(label, accept_multiple_files=many, **state.with_value(state.key(name), receive))


def _paste_box(state: PageState, side: str, take: Taker) -> None:
    key = state.key(side, "text")

    def receive() -> None:
        if text := _CODE_FENCE.sub("", st.session_state[key]).strip("\r\n "):
            take(state.draft, [Upload(tr("pasted text"), text.encode(errors="replace"))])

    example = "image,label,x1,y1,x2,y2\na.jpg,cat,10,20,110,90"
    if side == "detections":
        example = "image,label,x1,y1,x2,y2,score\na.jpg,cat,12,18,108,95,0.93"
    with st.form(state.key(side, "form"), border=False, width=460):
        st.text_area(tr("Cells from a spreadsheet, CSV or JSON"), placeholder=example, height=180, key=key)
        st.form_submit_button(tr("Read the text"), on_click=state.acting(receive), type="primary")


def show_header(state: PageState) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.subheader(tr("Your data"), anchor=False, width="content")
        st.caption(
            tr("Formats are found from the content. Uploads stay in your session, and are never saved.")
        )
        with st.popover(tr("Example files"), icon=":material/download:"):
            for name in ("ground_truth.json", *SAMPLE_MODELS):
                download(f"`{name}`", (STREET / name).read_bytes, name)
        if not is_sample():
            st.button(tr("Back to the sample"), on_click=set_project, args=(None,), icon=":material/undo:")
