"""The HTML report of one or several classifiers."""

from __future__ import annotations

import math
from collections.abc import Sequence

from dashboard.i18n.language import tr
from dashboard.output.figures import classification as figures
from dashboard.output.figures.calibration import reliability_figure
from dashboard.output.figures.matrix import MOST_LABELLED, matrix_figure
from dashboard.output.report.document import Report
from dashboard.output.report.summary import full_report
from dashboard.output.tables.classification import (
    family_sentences,
    label_headings,
    listed_pairs,
    measure_name,
    model_tables,
    overview_tables,
    own_headings,
)
from dashboard.output.verdicts import difference_verdict
from dashboard.output.write_ups.classification import classification_write_up
from dashboard.write_up import NO_COVER, Cover
from metrics.classification.binary import BinaryEvaluation
from metrics.classification.evaluation import ClassificationResult, Thresholds, threshold_of
from metrics.classification.multiclass import MulticlassEvaluation
from metrics.classification.multilabel import MultilabelEvaluation
from metrics.core.calibration import reliability


def classification_report(
    result: ClassificationResult, threshold: Thresholds, slice_by: Sequence[str] = (), cover: Cover = NO_COVER
) -> str:
    report = full_report(classification_write_up(result, threshold), cover)
    for title, table in overview_tables(result, threshold, slice_by).items():
        report.heading(title)
        report.table(table, own_headings(result.pairs))
    if families := result.families(threshold):
        report.bullets(family_sentences(result, families))
    measure, pairs = measure_name(result) if result.multilabel else "AUC", listed_pairs(result, threshold)
    report.bullets(difference_verdict(pair, measure) for pair in pairs if not math.isnan(pair.p_value))
    report.notices(result.notices(threshold))
    _add_binary(report, [model for model in result.models if isinstance(model, BinaryEvaluation)], threshold)
    for model in result.models:
        if isinstance(model, MulticlassEvaluation):
            _add_multiclass(report, model)
        elif isinstance(model, MultilabelEvaluation):
            _add_multilabel(report, model, threshold)
    return report.html()


def _add_binary(report: Report, models: Sequence[BinaryEvaluation], threshold: Thresholds) -> None:
    if any(model.has_scores for model in models):
        report.heading(tr("Curves"))
        report.figures(*figures.binary_curve_figures(models, threshold), figures.auc_figure(models))
    for index, model in enumerate(models):
        charts = [figures.two_by_two_figure(model, threshold_of(model, threshold))]
        if model.has_scores:
            charts.append(figures.distributions_figure(model, threshold_of(model, threshold)))
            if (bins := reliability(model.sweep)) is not None:
                charts.append(reliability_figure(model.name, bins, index))
        report.heading(model.name)
        report.figures(*charts)


def _add_multilabel(report: Report, model: MultilabelEvaluation, threshold: Thresholds) -> None:
    report.heading(model.name)
    height = 200 + 18 * min(len(model.labels), MOST_LABELLED)
    report.figures(figures.label_counts_figure(model, threshold, MOST_LABELLED, height=height))
    if model.has_scores:
        report.figures(*figures.class_curve_figures(model, figures.weakest_classes(model, 10), threshold))
    for title, table in model_tables(model, threshold).items():
        report.heading(title, level=3)
        report.table(table, label_headings())


def _add_multiclass(report: Report, model: MulticlassEvaluation) -> None:
    report.heading(model.name)
    matrix = model.confusion()
    shown = matrix.most_confused(MOST_LABELLED)
    subtitle = tr("The {count} most confused classes", count=len(shown)) if len(shown) < matrix.size else ""
    report.figures(matrix_figure(matrix, shown, subtitle=subtitle, height=360 + 14 * len(shown)))
    if model.has_scores:
        report.figures(*figures.class_curve_figures(model, figures.weakest_classes(model, 10)))
    for title, table in model_tables(model).items():
        report.heading(title, level=3)
        report.table(table, own_headings())
