"""One whole image, for one model or two side by side."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from dashboard.detection.selection import as_compared
from dashboard.i18n.language import tr
from dashboard.output.figures.outcomes import judged_figure, outcome_code
from dashboard.output.text import for_markdown, plain_message
from dashboard.state import url
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import class_options, url_select
from dashboard.widgets.tables import show_table
from metrics.detection.analysis.reasons import ExplainedBox, Explainer

HEIGHT = "clamp(360px, 100vh - 245px, 900px)"
MOST_BOXES = 200


def show_image(view: View, image: str) -> None:
    others = [name for name in view.cache.project.models if name != view.model]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            tr("Back to the gallery"),
            icon=":material/arrow_back:",
            on_click=url.write,
            args=("image", None),
        )
        options = class_options(others, tr("No second model"))
        rival = url_select(tr("Second model"), options, key="against", hide_label=True) if others else ""
        st.markdown(f"**{for_markdown(image)}**")
        st.caption(
            tr("Drag to zoom, double-click to zoom out, and hover over a box for its reason."),
            width="content",
        )
    if rival:
        for side, (column, each) in enumerate(zip(st.columns(2), (view, view.of(rival)), strict=True)):
            with column:
                boxes = _show_scene(as_compared(each), image, side)
                _show_reasons(boxes, side)
    else:
        picture, reasons = st.columns([4, 3], gap="medium")
        with picture:
            boxes = _show_scene(as_compared(view), image, 0)
        with reasons:
            _show_reasons(boxes, 0)


def _show_scene(view: View, image: str, side: int) -> list[ExplainedBox]:
    """Gives its boxes: the one that was opened, then the mistakes, then the rest."""
    dataset = view.evaluation.dataset
    index = dataset.images.index(image)
    boxes, left_out = Explainer(view.point).image(index, MOST_BOXES)
    opened = [box for box in boxes if (image, box.corners.tolist()) == st.session_state.get("opened_box")]
    size = dataset.extent(index)
    frame = {"title": view.model, "subtitle": view.at_both, "uirevision": image}
    show_chart(
        judged_figure(boxes, size, view.cache.photo(image), marked=opened, **frame),
        key=f"scene_{side}",
        height=HEIGHT,
    )
    if left_out:
        st.caption(tr("Boxes not drawn: {count:,}. Raise the confidence or choose classes.", count=left_out))
    return sorted(boxes, key=lambda box: (box not in opened, box.outcome not in ("fp", "fn")))


def _show_reasons(boxes: list[ExplainedBox], side: int) -> None:
    rows = [
        (outcome_code(box) or tr("ignored"), box.name, box.score, plain_message(box.reason))
        for box in boxes
        if box.outcome != "found"
    ]
    table = pd.DataFrame(rows, columns=["outcome", "name", "score", "reason"]).astype({"score": float})
    show_table(table, key=f"boxes_{side}", most_rows=13)
