"""The views of binary classifiers."""

from __future__ import annotations

import math
from collections.abc import Sequence

import streamlit as st

from dashboard.classification.export import show_classifiers_export
from dashboard.classification.parts import accuracy_tile, show_families, show_rows
from dashboard.classification.slices import show_slices, slices_tab
from dashboard.i18n.language import tr
from dashboard.output.figures import classification as figures
from dashboard.output.figures.calibration import reliability_figure
from dashboard.output.figures.curves import threshold_figure
from dashboard.output.figures.matrix import Cell
from dashboard.output.paired_tests import interval_text
from dashboard.output.tables.classification import comparison_verdicts, models_table, own_headings
from dashboard.output.text import markdown_message, number
from dashboard.widgets.advice import choose_goal, own_best_toggle, show_advice
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_tabs
from dashboard.widgets.headline import Tile, show_headline
from dashboard.widgets.pairs import choose_pair
from dashboard.widgets.tables import csv_download, show_table
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.evaluation import ClassificationResult, Thresholds, threshold_of
from metrics.core.calibration import reliability

CHART_HEIGHT = "clamp(290px, 100vh - 410px, 26vw)"


def show_binary(result: ClassificationResult, index: int, thresholds: Thresholds, slider: str) -> None:
    """`slider` is the key of the shown model's threshold."""
    models = [model for model in result.models if isinstance(model, BinaryEvaluation)]
    model = models[index]
    threshold = threshold_of(model, thresholds)
    show_headline(tiles(model, threshold))
    views = {
        "overview": tr("Overview"),
        "compare": tr("Compare models"),
        "advice": tr("Choose a threshold"),
        "calibration": tr("Calibration"),
    }
    view = url_tabs(views | slices_tab(result) | {"export": tr("Export")})
    if view == "overview":
        show_overview(model, index, threshold)
    elif view == "compare":
        _compare(result, models, thresholds)
    elif view == "export":
        show_classifiers_export(result, thresholds)
    elif view == "slices":
        show_slices(result, thresholds)
    elif not model.has_scores:
        st.info(tr("This needs scores, and the model has predicted labels only."))
    elif view == "advice":
        show_threshold_advice(model, threshold, slider)
    else:
        _calibration(model, index)


def tiles(model: BinaryEvaluation, threshold: float) -> list[Tile]:
    counts = model.at(threshold)
    no_area = tr("needs both classes") if model.has_scores else tr("needs scores")

    def tile(term: str, value: float, why_undefined: str, note: str = "", wide: bool = False) -> Tile:
        return Tile(term, number(value), why_undefined if math.isnan(value) else note, wide=wide)

    return [
        accuracy_tile(counts.accuracy, model.baseline_accuracy),
        tile("precision", counts.precision, tr("none predicted")),
        tile("recall", counts.recall, tr("no positives")),
        tile("specificity", counts.specificity, tr("no negatives")),
        tile("f1", counts.f1, tr("no positives")),
        tile("mcc", counts.mcc, tr("one class only")),
        tile(
            "roc_auc",
            model.roc_auc,
            no_area,
            tr("95%: {interval}", interval=interval_text(model.roc_auc_interval)),
            wide=True,
        ),
        tile(
            "average_precision",
            model.average_precision,
            no_area,
            tr("guessing gets {value}", value=number(model.prevalence)),
        ),
    ]


def show_overview(model: BinaryEvaluation, index: int, threshold: float) -> None:
    widths = [5, 4.4, 5, 5] if model.has_scores else [2, 3]
    columns = st.columns(widths)
    with columns[1 if model.has_scores else 0]:
        figure = figures.two_by_two_figure(model, threshold)
        click = show_chart(figure, key="two_by_two", clickable=True, height=CHART_HEIGHT)
        st.caption(tr("Click a cell for its rows."))
    if model.has_scores:
        pr_figure, roc_figure = figures.binary_curve_figures([model], threshold, index)
        with columns[0]:
            show_chart(figures.distributions_figure(model, threshold), key="scores", height=CHART_HEIGHT)
        with columns[2]:
            show_chart(pr_figure, key="pr", height=CHART_HEIGHT)
            csv_download(lambda: model.sweep.pr_curve.to_frame("recall", "precision"), key="pr_curve")
        with columns[3]:
            show_chart(roc_figure, key="roc", height=CHART_HEIGHT)
            csv_download(lambda: model.sweep.roc_curve.to_frame("fpr", "tpr"), key="roc_curve")
    for notice in model.notices(threshold):
        if notice.code == "accuracy_below_baseline":
            st.warning(markdown_message(notice), icon=":material/warning:")
    # The figure puts the positive class first, and the data puts it second.
    if click is not None:
        show_rows(model, Cell([1 - click.index[0]], [1 - click.index[1]]), threshold)


def _compare(
    result: ClassificationResult, models: Sequence[BinaryEvaluation], thresholds: Thresholds
) -> None:
    has_scores = any(model.has_scores for model in models)
    shared = None if has_scores and own_best_toggle() else thresholds
    show_table(models_table(result, shared), key="models", headings=own_headings())
    show_families(result, shared)
    if has_scores:
        charts = (*figures.binary_curve_figures(models, shared), figures.auc_figure(models))
        for column, figure, key in zip(st.columns(3), charts, ("all_pr", "all_roc", "auc"), strict=True):
            with column:
                show_chart(figure, key=key, height="420px")
    if not result.pairs:
        st.caption(tr("Load two or more models with scores to test their difference."))
        return
    st.subheader(tr("Differences in AUC (DeLong's paired test)"))
    pair = choose_pair(result.pairs, "AUC", own_headings())
    by_name = {model.name: model for model in models}
    for verdict in comparison_verdicts(by_name[pair.a], by_name[pair.b]):
        st.markdown(markdown_message(verdict))


def show_threshold_advice(model: BinaryEvaluation, threshold: float, slider: str) -> None:
    choice, chart = st.columns(2, gap="medium")
    with choice:
        goal = choose_goal(("f_beta", "youden", "precision", "recall", "cost"))
        advice = model.advice(goal)
        show_advice(advice, goal, model.sweep, slider=slider)
    with chart:
        figure = threshold_figure(
            model.sweep, threshold, advised=advice.threshold, x_title=tr("Score threshold")
        )
        show_chart(figure, key="by_threshold", height=CHART_HEIGHT)


def _calibration(model: BinaryEvaluation, index: int) -> None:
    bins = reliability(model.sweep)
    if bins is None:
        st.info(tr("These scores lie outside 0 to 1, so they cannot be read as probabilities."))
        return
    chart, words = st.columns(2, gap="medium")
    with chart:
        show_chart(reliability_figure(model.name, bins, index), key="bins", height=CHART_HEIGHT)
    words.markdown(
        tr(
            "A score is calibrated when it can be read as a probability: of the rows that score about 0.8, "
            "about 80% are positive. Points under the diagonal are scores that promise too much. ECE is the "
            "mean distance from the diagonal, weighted by the rows in each of ten bins."
        )
    )
