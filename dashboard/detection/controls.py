"""The controls above every detection page."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.output.glossary import explain
from dashboard.state.session import current_cache
from dashboard.state.view import View
from dashboard.widgets.slider import live_slider, score_range
from metrics.detection.protocols import PROTOCOLS, protocol_named

_KEPT: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def show_controls() -> View:
    cache = current_cache()
    models = cache.project.models
    if "next_model" in st.session_state:
        st.session_state["model"] = st.session_state.pop("next_model")
    names = dict.fromkeys(name for dataset in models.values() for name in dataset.classes)
    _forget_what_is_gone(list(models), names)
    with st.container(horizontal=True, key="controls", vertical_alignment="bottom"):
        model = st.selectbox(tr("Model"), list(models), key="model", width=170, **_KEPT)
        protocol = st.selectbox(tr("Protocol"), list(PROTOCOLS), key="protocol", width=95, **_KEPT)
        chosen = len(st.session_state.get("classes", st.query_params.get_all("classes")))
        label = tr("Classes ({count})", count=chosen) if chosen > 1 else tr("Classes")
        classes = st.multiselect(
            label, list(names), key="classes", placeholder=tr("All"), width=200, wrap=False, **_KEPT
        )
        iou = live_slider(tr("IoU threshold"), key="iou", low=0.05, high=0.95, help=explain("iou"))
        extremes = [end for dataset in models.values() for end in dataset.score_extremes]
        low, high, step = score_range(min(extremes), max(extremes))
        confidence = live_slider(
            tr("Confidence threshold"),
            key="confidence",
            low=low,
            high=high,
            step=step,
            default=0.25,
            help=tr("Detections that score this or more are kept."),
            disabled=not any(dataset.has_scores for dataset in models.values()),
        )
        cap = st.number_input(
            tr("Cap"),
            min_value=0,
            value=None,
            step=50,
            placeholder=str(PROTOCOLS[protocol].max_detections or tr("none")),
            help=tr("The most detections scored per image and class. 0 keeps them all."),
            key="max_detections",
            width=85,
            **_KEPT,
        )
    view = View(cache, model, protocol_named(protocol, cap), iou, confidence, tuple(classes))
    st.session_state["view"] = view
    return view


def _forget_what_is_gone(models: list[str], classes: Collection[str]) -> None:
    """After an upload, so that the URL does not keep the names of the data before it."""
    if st.session_state.get("model", models[0]) not in models:
        st.session_state["model"] = models[0]
    if any(name not in classes for name in st.session_state.get("classes", ())):
        st.session_state["classes"] = []


def current_view() -> View:
    """What the controls say in this run."""
    view: View = st.session_state["view"]
    return view
