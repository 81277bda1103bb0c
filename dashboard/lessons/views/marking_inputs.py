"""The files and settings of the Marking page, and the marks that follow from them."""

from __future__ import annotations

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.marking import rules_text
from dashboard.state import query, url
from dashboard.widgets.choices import url_number, url_select
from dashboard.widgets.notices import show_doubts
from metrics.detection.protocols import PROTOCOLS
from metrics.project import ReadingOptions, Upload
from metrics.project.marking.graders import ClassificationGrader, DetectionGrader, Grader, RetrievalGrader
from metrics.project.marking.marks import Marking, mark_all
from sample_data.submissions import STREET, sample_submissions


def marked_class() -> tuple[Marking, str] | None:
    """The marks, and the settings in words. The sample stands in until there are files."""
    settings, truth_place, class_place = st.columns([2, 3, 3], gap="medium")
    with settings:
        tasks = {
            "detection": tr("Detection"),
            "classification": tr("Classification"),
            "retrieval": tr("Retrieval"),
        }
        task, protocol, iou = url_select(tr("Task"), tasks, key="task", width=270), "coco", 0.5
        if task == "detection":
            with st.container(horizontal=True):
                protocol = url_select(
                    tr("Protocol"), {name: name for name in PROTOCOLS}, key="protocol", width=130
                )
                iou = query.number(url.parameters(), "iou", 0.5, 0.05, 0.95)
                url_number("IoU", iou, key="iou", min_value=0.05, max_value=0.95, step=0.05, width=120)
    with truth_place:
        truth = _kept_uploads(tr("Ground truth"), "marking_truth")
    with class_place:
        handed_in = _kept_uploads(
            tr("Submissions: a zip of all, or a file or zip for each student"), "marking_class"
        )
    if not (truth or handed_in) and task == "detection":
        st.caption(tr("Until you add files, this is a synthetic class on the street sample."))
        truth = [Upload("ground_truth.json", (STREET / "ground_truth.json").read_bytes())]
        handed_in = [Upload(*each) for each in sample_submissions().items()]
    if not (truth and handed_in):
        st.info(
            tr("Add the ground truth and the submissions. Students see neither."), icon=":material/pending:"
        )
        return None
    wanted = task, protocol, iou, truth, handed_in
    if st.session_state.get("marked", (None,))[0] != wanted:
        grader, bar = _grader(task, truth, protocol, iou), st.empty()
        marking = mark_all(grader, handed_in, progress=lambda share: bar.progress(share, tr("Marking…")))
        bar.empty()
        st.session_state["marked"] = wanted, grader, marking
    _, grader, marking = st.session_state["marked"]
    show_doubts(grader.notices)
    return marking, rules_text(grader) if isinstance(grader, DetectionGrader) else ""


def _grader(task: str, truth: list[Upload], protocol: str, iou: float) -> Grader:
    if task == "detection":
        return DetectionGrader(truth, ReadingOptions(), (protocol, None, None, None), iou=iou)
    return (ClassificationGrader if task == "classification" else RetrievalGrader)(truth, ReadingOptions())


def _kept_uploads(label: str, key: str) -> list[Upload]:
    """An uploader forgets its files when its page is left, so they are kept beside it."""
    state = st.session_state

    def keep() -> None:
        state[f"{key}_kept"] = [Upload(each.name, each.getvalue()) for each in state[key]]

    shown = st.file_uploader(label, accept_multiple_files=True, key=key, on_change=keep)
    kept: list[Upload] = state.get(f"{key}_kept", [])
    if kept and not shown:
        st.caption(tr("In use: {count} from before. New files replace them.", count=len(kept)))
    return kept
