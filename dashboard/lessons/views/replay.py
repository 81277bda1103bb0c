"""A lesson replayed on the loaded detections."""

from __future__ import annotations

import math

import streamlit as st

from dashboard.i18n.language import tr
from dashboard.lessons.examples import replay
from dashboard.lessons.views.stage import show_picture
from dashboard.output.pictures.canvas import Canvas
from dashboard.state import url
from dashboard.state.session import NothingToScore, current_cache, is_sample
from dashboard.state.view import View
from dashboard.widgets.choices import url_select
from dashboard.widgets.slider import live_slider, set_slider

MOST_IMAGES = 1000


def show_replay(kind: str, *, presented: bool) -> None:
    """`kind` is "matching" or "curve"."""
    try:
        cache = current_cache()
    except NothingToScore:
        st.info(tr("Your files cannot be scored yet. The Data page says what is missing."))
        st.page_link("app_pages/data.py", label=tr("Go to the Data page"), icon=":material/arrow_forward:")
        return
    with st.container(horizontal=True, vertical_alignment="bottom", key="lesson_controls"):
        model = url_select(tr("Model"), {name: name for name in cache.project.models}, key="model")
        view = View.from_query(cache, {"model": model})
        point, dataset = view.evaluation.at(confidence=-math.inf), view.evaluation.dataset
        if kind == "matching":
            names = {name: name for name in dataset.images[:MOST_IMAGES]}
            chosen = dataset.images.index(url_select(tr("Image"), names, key="image", resets=["so_far"]))
            ranks = replay.of_image(point, chosen)
        elif classes := view.evaluation.largest_classes():
            name = url_select(tr("Class"), {each: each for each in classes}, key="of", resets=["so_far"])
            chosen = dataset.classes.index(name)
            ranks = replay.of_class(point, chosen)
        else:
            st.info(tr("There is nothing to score."))
            return
        count = live_slider(
            tr("Detections so far"), key="so_far", high=max(len(ranks), 1), step=1, default=1, is_whole=True
        )
        st.button(
            tr("Next detection"),
            key="next_detection",
            type="primary",
            disabled=count >= len(ranks),
            on_click=set_slider,
            args=("so_far", count + 1),
        )
    if kind == "matching":
        picture = replay.draw_matching(point, chosen, round(count), Canvas.of(view, dataset.images[chosen]))
    else:
        picture = replay.draw_curve(point, chosen, round(count))
    show_picture(picture, key="stage_replay", presented=presented)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(tr("Back to the lesson"), key="leave_replay", on_click=url.write, args=("replay", None))
        st.caption(view.at_iou, width="content")
        if is_sample():
            st.page_link(
                "app_pages/data.py",
                label=tr("This is the sample. Upload your own files"),
                icon=":material/upload:",
            )
