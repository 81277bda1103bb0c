"""The views of multi-label classifiers. One label's views are a binary model's."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from dashboard.classification import binary
from dashboard.classification.export import show_classifiers_export
from dashboard.classification.parts import accuracy_tile, mean_tiles, show_curves, show_families
from dashboard.classification.slices import show_slices, slices_tab
from dashboard.classification.thresholds import label_slider, show_own_thresholds
from dashboard.i18n.language import tr, translate
from dashboard.output.figures import classification as figures
from dashboard.output.tables.classification import (
    label_headings,
    means_table,
    measure_heading,
    measure_name,
    models_table,
    own_headings,
    pairs_title,
    ranking_pairs,
)
from dashboard.tasks.classification import label_key
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_select, url_tabs
from dashboard.widgets.headline import show_headline
from dashboard.widgets.pairs import choose_pair
from dashboard.widgets.tables import show_table
from metrics.classification.evaluation import ClassificationResult, Thresholds, threshold_of
from metrics.classification.multilabel import MultilabelEvaluation


def show_multilabel(
    whole: ClassificationResult, result: ClassificationResult, index: int, thresholds: Thresholds
) -> None:
    """`result` is the slice of `whole` that is shown."""
    model = result.models[index]
    assert isinstance(model, MultilabelEvaluation)
    own = threshold_of(model, thresholds)
    accuracy = accuracy_tile(model.summary(own)["accuracy"], model.baseline_accuracy, tr("All labels right"))
    *means, ap = mean_tiles(model.class_scores(own).macro, has_scores=model.has_scores)
    show_headline([accuracy, *means, replace(ap, label=measure_heading(result, ap.term))])
    views = {
        "labels": tr("All labels"),
        "label": tr("One label"),
        "advice": tr("Choose a threshold"),
        "curves": tr("Curves"),
        "compare": tr("Compare models"),
    }
    view = url_tabs(views | slices_tab(result) | {"export": tr("Export")})
    if view == "labels":
        _all_labels(model, own)
    elif view == "compare":
        _compare(result, thresholds)
    elif view == "export":
        show_classifiers_export(result, thresholds)
    elif view == "slices":
        show_slices(result, thresholds)
    elif view == "curves":
        show_curves(model, own)
    else:
        _one_label(whole, model, index, own, is_advice=view == "advice")


def _all_labels(model: MultilabelEvaluation, own: dict[str, float]) -> None:
    if model.has_scores:
        show_own_thresholds(model)
    show_table(model.per_label(own), key="per_label", headings=label_headings(), bars=["f1"])
    show_table(means_table(model, own), key="means", headings=own_headings())
    st.caption(tr("Macro weighs every class the same, weighted by its rows, and micro pools the counts."))


def _one_label(
    whole: ClassificationResult,
    model: MultilabelEvaluation,
    index: int,
    own: dict[str, float],
    *,
    is_advice: bool,
) -> None:
    picker, slider, _ = st.columns([3, 6, 4], gap="medium", vertical_alignment="bottom")
    with picker:
        label = url_select(label_headings()["name"], {each: each for each in own}, key="of_label", width=420)
    at, one = model.predictions.classes.index(label), model.labels[label]
    if model.has_scores:
        with slider:
            label_slider(whole, at, own[label])
    if not is_advice:
        binary.show_overview(one, index, own[label])
        show_headline(binary.tiles(one, own[label]))
    elif model.has_scores:
        binary.show_threshold_advice(one, own[label], label_key(at))
    else:
        st.info(tr("This needs scores, and the model has predicted labels only."))


def _compare(result: ClassificationResult, thresholds: Thresholds) -> None:
    show_table(models_table(result, thresholds), key="models", headings=own_headings())
    if len(result.models) == 1:
        st.caption(tr("Load several files to compare their models."))
        return
    show_families(result, thresholds)
    intervals, bars = st.columns(2, gap="medium")
    with intervals:
        show_chart(figures.ranking_figure(result, thresholds), key="ranking")
    with bars:
        show_chart(figures.class_f1_figure(result.models, thresholds), key="class_f1")
    st.subheader(pairs_title(result))
    choose_pair(ranking_pairs(result, thresholds), measure_name(result).render(translate), own_headings())
