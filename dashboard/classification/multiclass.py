"""The views of multiclass classifiers."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st

from dashboard.classification.export import show_classifiers_export
from dashboard.classification.parts import accuracy_tile, mean_tiles, show_curves, show_families, show_rows
from dashboard.classification.slices import show_slices, slices_tab
from dashboard.i18n.language import tr
from dashboard.output.figures import classification as figures
from dashboard.output.figures.matrix import difference_figure
from dashboard.output.tables.classification import means_table, models_table, own_headings, top_k_table
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_tabs
from dashboard.widgets.headline import show_headline
from dashboard.widgets.matrix import explore_matrix
from dashboard.widgets.tables import show_table
from metrics.classification.binary import DEFAULT_THRESHOLD
from metrics.classification.evaluation import ClassificationResult
from metrics.classification.multiclass import MulticlassEvaluation

MOST_DIFFERENCES = 15


def show_multiclass(result: ClassificationResult, index: int) -> None:
    models = [model for model in result.models if isinstance(model, MulticlassEvaluation)]
    model = models[index]
    accuracy = accuracy_tile(model.accuracy, model.baseline_accuracy)
    show_headline([accuracy, *mean_tiles(model.macro, has_scores=model.has_scores)])
    views = {
        "matrix": tr("Confusion matrix"),
        "classes": tr("Classes"),
        "curves": tr("Curves"),
        "compare": tr("Compare models"),
    }
    view = url_tabs(views | slices_tab(result) | {"export": tr("Export")})
    if view == "compare":
        show_table(models_table(result, DEFAULT_THRESHOLD), key="models")
        show_families(result, DEFAULT_THRESHOLD)
        _compare(models, model)
    elif view == "export":
        show_classifiers_export(result, DEFAULT_THRESHOLD)
    elif view == "slices":
        show_slices(result, DEFAULT_THRESHOLD)
    elif view == "curves":
        show_curves(model)
    else:
        {"matrix": _matrix, "classes": _classes}[view](model)


def _matrix(model: MulticlassEvaluation) -> None:
    cell = explore_matrix(
        model.confusion(), key="classes_matrix", subtitle=tr("Click a cell for its rows."), pixels_above=380
    )
    if cell:
        show_rows(model, cell, DEFAULT_THRESHOLD)


def _classes(model: MulticlassEvaluation) -> None:
    show_table(model.per_class, key="per_class", headings=own_headings(), bars=["f1"])
    means, top_k = st.columns([3, 1], gap="medium")
    with means:
        show_table(means_table(model), key="means", headings=own_headings())
        st.caption(tr("Macro weighs every class the same, weighted by its rows, and micro pools the counts."))
    if model.has_scores:
        with top_k:
            show_table(top_k_table(model), key="top_k", downloads=False)


def _compare(models: Sequence[MulticlassEvaluation], chosen: MulticlassEvaluation) -> None:
    if len(models) == 1:
        st.caption(tr("Load several files to compare their models."))
        return
    baseline = models[1] if chosen is models[0] else models[0]
    bars, matrix = st.columns(2, gap="medium")
    with bars:
        show_chart(figures.class_f1_figure(models), key="class_f1")
    with matrix:
        classes = list(dict.fromkeys((*chosen.predictions.classes, *baseline.predictions.classes)))
        change = chosen.confusion().with_classes(classes).minus(baseline.confusion().with_classes(classes))
        figure = difference_figure(
            change,
            change.most_confused(MOST_DIFFERENCES),
            title=tr("Difference of the matrices"),
            subtitle=f"{chosen.name} − {baseline.name}",
        )
        show_chart(figure, key="matrix_difference")
