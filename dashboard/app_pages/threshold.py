"""Choose a confidence threshold for a goal, and see whether scores are probabilities."""

from functools import partial

import streamlit as st

from dashboard.data.editor import Editor
from dashboard.detection.controls import current_view
from dashboard.i18n.language import tr
from dashboard.output.figures.calibration import reliability_figure
from dashboard.output.figures.detection import thresholds_of
from dashboard.output.tables.threshold_advice import advice_headings, advice_json, advice_method, advice_table
from dashboard.output.text import markdown_message
from dashboard.state.view import GOALS
from dashboard.widgets.advice import choose_goal, show_advice
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import class_options, url_select
from dashboard.widgets.tables import csv_download, download, show_table
from metrics.core.calibration import reliability
from metrics.tasks.detection.settings import with_thresholds

HEIGHT = "clamp(300px, 100vh - 410px, 520px)"

whole = current_view()
if not whole.evaluation.dataset.has_scores:
    st.info(tr("These detections have no scores, so there is no threshold to choose."))
else:
    with st.container(horizontal=True):
        options = class_options(whole.evaluation.classes, tr("All classes, pooled"))
        name = url_select(tr("Threshold for"), options, key="of")
        goal = choose_goal(GOALS)
    view = whole.only(name) if name else whole
    advice = view.point.advice(goal)
    show_advice(advice, goal, view.point.matches.sweep, slider="confidence")

    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_chart(thresholds_of(view, advised=advice.threshold), key="thresholds", height=HEIGHT)
        csv_download(partial(view.point.curve, "confidence"), key="threshold_curves")
    with right:
        view = view.at_one_confidence()
        bins = reliability(view.point.matches.sweep, lowest=view.confidence)
        if bins is None:
            st.info(tr("A reliability diagram needs scores between 0 and 1."))
        else:
            figure = reliability_figure(view.model, bins, view.index, view.at_both)
            show_chart(figure, key="reliability", height=HEIGHT)
            csv_download(bins.to_frame, key="reliability")
            st.caption(
                tr("On the diagonal, a score of 0.8 is right 80% of the time. ECE is the mean gap from it.")
            )

    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(tr("A threshold for each class"), width="content")
        table = advice_table(whole, goal)
        found = table.dropna(subset="threshold").set_index("name")["threshold"].to_dict()
        st.button(
            tr("Apply to every page"),
            key="apply_thresholds",
            help=tr("They are kept in the project. A class without one follows the slider."),
            disabled=not found,
            on_click=Editor.of("detection").acting(
                with_thresholds, whole.model, whole.point.thresholds | found
            ),
        )
        download(tr("Thresholds as JSON"), partial(advice_json, [whole], goal), "thresholds.json")
    show_table(table, key="class_thresholds", headings=advice_headings(goal))
    if method := advice_method(whole, goal):
        st.caption(" ".join(map(markdown_message, method)))
