"""The Export tab of classifiers."""

from __future__ import annotations

from dashboard.output.report.classification import classification_report
from dashboard.output.write_ups.classification import classification_write_up
from dashboard.paper.views import show_export
from metrics.classification.evaluation import ClassificationResult, Thresholds


def show_classifiers_export(result: ClassificationResult, thresholds: Thresholds) -> None:
    show_export(
        "classification",
        lambda models: classification_write_up(result, thresholds, models),
        lambda cover: classification_report(result, thresholds, cover=cover),
    )
