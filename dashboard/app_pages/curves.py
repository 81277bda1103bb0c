"""PR curves, the three ROC views, and the rates against the confidence."""

from functools import partial

import streamlit as st

from dashboard.detection.controls import current_view
from dashboard.i18n.language import tr
from dashboard.output.figures import detection as figures
from dashboard.output.figures.matrix import counts_figure
from dashboard.output.figures.style import Figure
from dashboard.output.tables import curves as curve_tables
from dashboard.output.text import number
from dashboard.state.query import number_text
from dashboard.state.view import View
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import class_options, url_select, url_tabs
from dashboard.widgets.headline import Tile, lesson_link, show_headline
from dashboard.widgets.slider import set_slider
from dashboard.widgets.tables import csv_download

HEIGHT = "clamp(340px, 100vh - 330px, 700px)"
MOST_LINES = 8

whole = current_view()
with st.container(horizontal=True, vertical_alignment="center"):
    tab = url_tabs(
        {
            "pr": tr("Precision–recall"),
            "roc": tr("ROC"),
            "miss_rate": tr("Miss rate"),
            "confidence": tr("By confidence threshold"),
        }
    )
    options = class_options(whole.evaluation.classes, tr("All classes, pooled"))
    name = url_select(tr("Curve of"), options, key="of", hide_label=True)
    lesson_link({"pr": "ap", "roc": "roc_auc", "miss_rate": "recall", "confidence": "f1"}[tab])


def chosen(at: View) -> View:
    return at.only(name) if name else at


def roc(kind: str, at: View) -> Figure:
    return figures.roc_of(chosen(at), kind)


def image_counts(at: View) -> Figure:
    names, title = [tr("present"), tr("absent")], tr("Is the class in the image?")
    return counts_figure(chosen(at).point.image_counts, names, title=title, subtitle=at.at_both)


def image_rates(at: View) -> list[Tile]:
    counts, terms = chosen(at).point.image_counts, ("accuracy", "specificity", "precision", "recall")
    return [Tile(term, number(getattr(counts, term))) for term in terms]


view = chosen(whole)

if tab == "pr":
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(lambda at: figures.pr_of(chosen(at)), key="pr", height=HEIGHT)
        csv_download(partial(view.point.curve, "pr"), key="pr_curve")
    with right:
        names = whole.evaluation.largest_classes(MOST_LINES)
        show_chart(partial(figures.class_pr_of, names=names), key="class_pr", height=HEIGHT)
        csv_download(partial(curve_tables.class_pr_table, whole), key="class_pr_curves")
        if len(names) == MOST_LINES:
            st.caption(tr("The classes with the most objects. Choose others under Classes, above."))
elif tab == "roc":
    for column, kind in zip(st.columns(3, gap="medium"), figures.ROC_VIEWS, strict=True):
        with column:
            show_chart(partial(roc, kind), key=kind, height="clamp(300px, 46vh, 520px)")
            st.caption(figures.roc_explanation(kind))
            csv_download(partial(view.point.curve, kind), key=f"{kind}_curve")
    left, right = st.columns([1, 2], gap="medium", vertical_alignment="center")
    with left:
        show_chart(image_counts, key="image_counts", height="260px")
    with right:
        show_headline(image_rates)
elif tab == "miss_rate":
    show_chart(figures.miss_rate_of(view.every_model()), key="miss_rate", height=HEIGHT)
    st.caption(
        tr(
            "The share of objects that are missed, against the false alarms that are allowed. Lower is "
            "better. The log-average is the geometric mean at nine rates across the shaded range."
        )
    )
    csv_download(partial(view.point.curve, "miss_rate"), key="miss_rate_curve")
elif not view.evaluation.dataset.has_scores:
    st.info(tr("Curves need scores"))
else:
    best = view.point.matches.best_f1
    threshold = view.point.matches.sweep.shortest_threshold(best.threshold)
    show_chart(lambda at: figures.thresholds_of(chosen(at)), key="thresholds", height=HEIGHT)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            tr(
                "Set the confidence to {threshold}, for the best F1 ({f1})",
                threshold=number_text(threshold),
                f1=number(best.f1),
            )
            if best.met
            else tr("No confidence gives an F1 above 0"),
            key="best_f1",
            type="primary",
            disabled=not best.met,
            on_click=set_slider,
            args=("confidence", threshold),
        )
        csv_download(partial(view.point.curve, "confidence"), key="threshold_curves")
