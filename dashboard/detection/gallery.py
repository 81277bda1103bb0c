"""Cases as a paged gallery of crops."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from dashboard.detection.selection import Selection
from dashboard.frontend import asset
from dashboard.i18n.language import tr
from dashboard.output.figures.outcomes import LOOKS, box_title, crop_window
from dashboard.output.figures.scene import canvas_size
from dashboard.output.photos import crop_url
from dashboard.output.text import plain_message
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.choices import paged
from dashboard.widgets.slider import set_slider
from dashboard.widgets.streamlit_adapter import Container, component, ignore
from dashboard.widgets.tables import csv_download
from metrics.detection.analysis.reasons import ExplainedBox, Explainer

PER_PAGE = 18


def show_gallery(selection: Selection, toolbar: Container) -> None:
    view, cases = selection.view, selection.cases
    explainer = Explainer(view.point)
    with toolbar:
        st.markdown(tr("**Cases: {count:,}**, worst first", count=len(cases)), width="stretch")
        if selection.not_kept:
            st.button(
                tr("{count:,} more under the threshold", count=selection.not_kept),
                key="lower_confidence",
                help=tr(
                    "The cost of an error type counts these too. Click to lower the confidence threshold."
                ),
                on_click=set_slider,
                args=("confidence", min(0.0, view.evaluation.dataset.score_extremes[0])),
            )
        page = paged(len(cases), PER_PAGE)
    if not len(cases):
        st.info(tr("There are no such cases at these settings."))
        return
    cards = [_card(view, explainer.case(cases, index)) for index in range(len(cases))[page]]
    mount = component(
        "gallery", html='<div class="gallery"></div>\n', css=asset("gallery.css"), js=asset("gallery.js")
    )
    if opened := mount(key="gallery", data={"cards": cards}, on_open_change=ignore).open:
        url.write("image", opened["image"])
        st.session_state["opened_box"] = opened["image"], opened["corners"]
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        key = tr("{settings}. Dotted boxes are the truth and solid ones detections.", settings=view.at_both)
        hint = "" if view.cache.project.has_photos else tr("Add photos on the Data page to see them here.")
        st.caption(f"{key} {hint}", width="stretch")
        csv_download(partial(explainer.table, cases), key="cases")


def _card(view: View, boxes: list[ExplainedBox]) -> dict[str, Any]:
    dataset, first = view.evaluation.dataset, boxes[0]
    name = dataset.images[first.image]
    photo = view.cache.photo(name)
    size = canvas_size(dataset.extent(first.image), [np.array([box.corners for box in boxes])], photo)
    if photo and not dataset.in_pixels:
        boxes = [replace(box, corners=box.corners * np.tile(photo.size, 2)) for box in boxes]
        size = photo.size
    window = crop_window(boxes, size)
    return {
        "image": name,
        "corners": first.corners.tolist(),
        "title": box_title(first),
        "reason": plain_message(first.reason),
        "colour": LOOKS[first.outcome].colour,
        "window": window,
        "size": size,
        "photo": photo and crop_url(photo, window, size),
        "boxes": [
            {
                "corners": box.corners.tolist(),
                "colour": LOOKS[box.outcome].colour,
                "dotted": LOOKS[box.outcome].is_truth,
            }
            for box in reversed(boxes)
        ],
    }
