"""The report on one or more detectors."""

from __future__ import annotations

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.error_names import error_names
from dashboard.output.figures import comparison, detection
from dashboard.output.findings import findings_of
from dashboard.output.report.document import Report
from dashboard.output.verdicts import difference_verdict, ranking_verdict
from dashboard.state.view import View, notices_of, points_of
from metrics.detection.comparison.bootstrap import bootstrap
from metrics.detection.comparison.models import Changes, leaderboard

MATRIX_CLASSES = 12
CHART_CLASSES = 20


def detection_report(view: View, *, seed: int = 0) -> str:
    """Of every model in the view's project, at its settings."""
    views, project = view.every_model(), view.cache.project
    report = Report(tr("Detection report: {truth}", truth=project.truth_name))
    report.heading(tr("Leaderboard") if len(views) > 1 else tr("Results"))
    report.paragraph(view.at_both)
    if view.classes:
        report.paragraph(tr("Only these classes are scored: {names}.", names=", ".join(view.classes)))
    report.table(leaderboard(points_of(views)), {"roc_auc": tr("Box AUC")})
    report.notices(notices_of(views))
    if len(views) > 1:
        _add_comparison(report, views, seed)
    for each in views:
        _add_model(report, each)
    report.heading(tr("Settings"))
    report.facts(
        {
            tr("Protocol"): view.protocol.name,
            tr("IoU threshold"): view.iou,
            tr("Confidence threshold"): view.confidence,
            tr("Cap"): view.protocol.max_detections or tr("none"),
            tr("Classes"): ", ".join(view.classes) or tr("All"),
        }
    )
    report.heading(tr("Inputs"))
    digests = [(each.name, each.sha256) for each in project.inputs]
    report.table(pd.DataFrame(digests, columns=[tr("File"), "SHA-256"]))
    return report.html()


def _add_comparison(report: Report, views: list[View], seed: int) -> None:
    result = bootstrap({view.model: view.evaluation for view in views}, iou=views[0].iou, seed=seed)
    report.heading(tr("Comparison"))
    report.paragraph(ranking_verdict(result.maps, result.pairs, "mAP"))
    report.bullets([*(difference_verdict(pair, "mAP") for pair in result.pairs), *result.notices])
    report.paragraph(
        tr("{count:,} paired resamples of the images, with seed {seed}.", count=result.resamples, seed=seed)
    )
    report.figures(comparison.map_intervals(views, result), detection.size_ap_of(views, height=280))
    report.figures(
        comparison.pr_overlay(views),
        comparison.roc_overlay(views, "image_roc"),
        detection.map_by_iou_of(views),
    )
    report.figures(detection.errors_of(views, "cost"), detection.errors_of(views, "count"))
    baseline = views[0]
    for other in views[1:]:
        report.heading(tr("{a} against {b}", a=other.model, b=baseline.model), 3)
        fixed, broken = Changes(baseline.point, other.point).totals
        changes = tr("Objects fixed: {fixed:,}. Objects broken: {broken:,}.", fixed=fixed, broken=broken)
        report.bullets(
            [
                comparison.pr_verdict(other, baseline),
                comparison.roc_verdict(other, baseline, "image_roc"),
                changes,
            ]
        )
        difference = comparison.matrices([baseline, other], baseline, other, height=420)[-1]
        report.figures(comparison.class_gain_bars(baseline, other), difference)


def _add_model(report: Report, view: View) -> None:
    report.heading(view.model)
    report.bullets(finding.message for finding in findings_of(view))
    report.table(pd.DataFrame([view.evaluation.averages]))
    shown = view.point.confusion.most_confused(MATRIX_CLASSES, view.among)
    report.figures(detection.matrix_of(view, shown, height=440), detection.pr_of(view, height=440))
    report.figures(*(detection.roc_of(view, kind) for kind in detection.ROC_VIEWS))
    weakest = list(view.point.ranked_aps.index[-CHART_CLASSES:])
    part = tr("the weakest")
    report.figures(detection.class_ap_of(view, weakest, part), detection.class_iou_of(view, weakest, part))
    if view.evaluation.dataset.has_scores:
        report.figures(detection.thresholds_of(view), detection.map_by_iou_of([view]))
    report.table(view.point.error_types.assign(type=list(error_names().values())))
    report.table(view.point.per_class, {"roc_auc": tr("Box AUC")})
