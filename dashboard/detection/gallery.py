"""Cases as a paged gallery of crops, or of whole images."""

from __future__ import annotations

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.detection.selection import Selection
from dashboard.i18n.language import tr
from dashboard.output.pictures.canvas import Canvas
from dashboard.output.pictures.outcomes import case_cards, judged_shapes
from dashboard.output.report.detection import detection_report
from dashboard.state import url
from dashboard.state.session import current_work
from dashboard.widgets.choices import paged
from dashboard.widgets.slider import set_slider
from dashboard.widgets.streamlit_adapter import Container
from dashboard.widgets.tables import csv_download, download
from dashboard.widgets.viewer import PER_PAGE, Action, show_cards
from metrics.detection.analysis.case_filters import images_of
from metrics.detection.analysis.cases import Cases
from metrics.detection.analysis.reasons import Explainer

MOST_ON_A_CARD = 40


def show_gallery(selection: Selection, toolbar: Container) -> None:
    view, cases = selection.view, selection.cases
    explainer, as_misses = Explainer(view.point), url.read("show") == "fn"
    with toolbar:
        st.markdown(tr("**{count:,} case**", "**{count:,} cases**", count=len(cases)), width="stretch")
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
        page = paged(len(selection), PER_PAGE)
    if not len(cases):
        st.info(tr("There are no such cases at these settings."))
        return
    if selection.counts is None:
        cards = case_cards(view, cases[page], as_misses=as_misses)
    else:
        cards = [_image_card(selection, explainer, place) for place in range(len(selection))[page]]
    show_cards(cards, open_image)
    with st.container(horizontal=True, vertical_alignment="center"):
        key = tr("{settings}. Dotted boxes are the truth and solid ones detections.", settings=view.at_both)
        hint = "" if view.cache.project.has_photos else tr("Add photos on the Data page to see them here.")
        st.caption(f"{key} {hint}", width="stretch")
        csv_download(partial(_cases_table, explainer, cases, as_misses=as_misses), key="cases")
        report = partial(detection_report, view, crops=True, decisions=current_work().decisions)
        download(tr("Report with crops"), report, "boxscore-report-with-crops.html")


def open_image(entry: Action) -> None:
    url.write("image", str(entry["image"]))
    url.write("case", str(entry["id"]) or None)


def _cases_table(explainer: Explainer, cases: Cases, *, as_misses: bool) -> pd.DataFrame:
    """`as_misses` gives a mix-up its object's outcome and box, as its card has."""
    table = explainer.table(cases)
    if as_misses:
        own, mixed = ["x1", "y1", "x2", "y2"], table["outcome"] == "fp"
        other = [f"other_{name}" for name in own]
        table.loc[mixed, own + other] = table.loc[mixed, other + own].to_numpy()
        table.loc[mixed, "outcome"] = "fn"
    return table


def _image_card(selection: Selection, explainer: Explainer, place: int) -> dict[str, Any]:
    view, canvas = selection.view, Canvas.of(selection.view, selection.entry(place)[0])
    own = selection.cases[images_of(selection.cases, view.evaluation.matcher) == selection.images[place]]
    boxes = [explainer.case(own, at)[0] for at in range(min(len(own), MOST_ON_A_CARD))]
    names = ", ".join(dict.fromkeys(box.name for box in boxes))
    title = tr("{count:,} case", "{count:,} cases", count=len(own))
    return canvas.card(judged_shapes(view, canvas, boxes), whole=True, id="", title=title, reason=names)
