"""The report on one or more detectors."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.error_names import error_names
from dashboard.output.figures import comparison, detection
from dashboard.output.figures.estimates import cost_figure, history_figure, slices_figure, standings_figure
from dashboard.output.gate_summary import GateSubject, gate_sentences, gate_verdict
from dashboard.output.label_review import suspects_in_view
from dashboard.output.pictures.outcomes import case_cards
from dashboard.output.report.document import Report
from dashboard.output.report.labels import add_labels
from dashboard.output.report.summary import full_report
from dashboard.output.report.tracking import add_tracking
from dashboard.output.standings import Standings, history_sentences, setting_of, standings
from dashboard.output.tables.comparison import family_headings, leaderboard_table, reversals_table
from dashboard.output.tables.detection import class_headings, score_headings
from dashboard.output.tables.shapes import box_only_sentence, shape_headings, summary_note, summary_table
from dashboard.output.tables.slices import attributes_table, readable_slices, slice_headings, slices_table
from dashboard.output.write_ups.detection import detection_write_up
from dashboard.state.view import View, notices_of, points_of
from dashboard.write_up import NO_COVER, Cover
from metrics.core.estimates import Progress
from metrics.core.slice_words import field_words
from metrics.detection.analysis.cases import all_mistakes
from metrics.detection.analysis.findings import findings
from metrics.detection.audit.decisions import Decision
from metrics.detection.comparison.changes import Changes
from metrics.detection.comparison.gate import gate
from metrics.detection.subsets.weak_spots import weak_spots
from metrics.tasks.detection.audit import Audit

MATRIX_CLASSES = 12
CHART_CLASSES = 20
SLICED_FIELDS = 3
DETAILED_PAIRS = 4
WORST_SHAPES = 10
CROPS = 12


def detection_report(
    view: View,
    cover: Cover = NO_COVER,
    *,
    seed: int = 0,
    slice_by: Sequence[str] | None = None,
    crops: bool = False,
    decisions: tuple[Decision, ...] = (),
    progress: Progress | None = None,
) -> str:
    """Of every model in the view's project, at its settings. By default it slices by the first metadata."""
    views, project = view.every_model(), view.cache.project
    # The search takes much memory for a moment, so it goes before the matches that the other parts keep.
    audit = Audit(project, decisions, view.protocol)
    suspects = suspects_in_view(audit, view)
    result = standings(views, seed=seed, progress=progress)
    report = full_report(detection_write_up(result, seed), cover, photos=crops)
    report.heading(tr("Leaderboard") if len(views) > 1 else tr("Results"))
    report.paragraph(setting_of(views))
    if view.classes:
        report.paragraph(tr("Only these classes are scored: {names}.", names=", ".join(view.classes)))
    report.table(leaderboard_table(points_of(views), by=view.metric), score_headings(view))
    report.notices(notices_of(views))
    dataset = view.evaluation.dataset
    fields = (
        slice_by or [name for name in view.evaluation.fields if name in dataset.image_fields][:SLICED_FIELDS]
    )
    if len(views) > 1:
        _add_comparison(report, result, seed, fields)
    add_tracking(report, views)
    _add_slices(report, views, fields)
    for each in views:
        _add_model(report, each)
        if crops and len(mistakes := all_mistakes(each.point, each.evaluation.selected)):
            report.heading(tr("The worst mistakes"), 3)
            report.cards(case_cards(each, mistakes[:CROPS]))
    add_labels(report, view, audit, suspects)
    report.heading(tr("Settings"))
    report.facts(
        {
            tr("Protocol"): view.protocol.name,
            tr("Geometry"): view.protocol.geometry,
            **({tr("Sigmas"): ", ".join(map(str, view.protocol.sigmas))} if view.protocol.sigmas else {}),
            view.threshold_title: view.iou,
            tr("Confidence threshold"): view.confidence,
            tr("Most detections"): view.protocol.max_detections or tr("All"),
            tr("Classes"): ", ".join(view.classes) or tr("All"),
            tr("Slice"): view.slice_title or tr("All"),
            tr("Resample by"): view.groups.field or tr("Single images"),
            tr("Seed"): seed,
        }
    )
    report.heading(tr("Inputs"))
    digests = project.digests
    report.table(pd.DataFrame(digests, columns=[tr("File"), "SHA-256"]))
    return report.html()


def _add_comparison(report: Report, result: Standings, seed: int, fields: Sequence[str]) -> None:
    views = list(result.views)
    report.heading(tr("Comparison"))
    report.paragraph(result.verdict)
    if result.reversals:
        report.heading(result.reversals_title.render(translate), 3)
        report.table(reversals_table(result))
    report.bullets(result.caveats)
    report.bullets([*result.sentences(result.pairs(views[0].baseline)), *result.bootstrap.notices])
    report.paragraph(result.method)
    for cost in result.costs:
        report.heading(tr("By {field}", field=cost), 3)
        limit = views[0].budget_for(cost)
        report.bullets(result.cost_sentences(cost, limit))
        report.figures(cost_figure(result, cost, limit))
    if result.families:
        report.heading(tr("Seeds and folds"), 3)
        report.table(result.families.table, family_headings())
        report.bullets(result.family_sentences())
    if result.history:
        report.heading(tr("Checkpoints"), 3)
        report.bullets(history_sentences(result.history))
        report.figures(history_figure(result.history, views))
    report.figures(standings_figure(result), detection.size_ap_of(views, height=280))
    report.figures(
        comparison.pr_overlay(views, "mean"),
        comparison.roc_overlay(views, "image_roc"),
        detection.map_by_iou_of(views),
    )
    report.figures(detection.errors_of(views, "cost"), detection.errors_of(views, "count"))
    baseline = next((view for view in views if view.model == view.baseline), views[0])
    others = [view for view in views if view is not baseline]
    if len(others) > DETAILED_PAIRS:
        values = np.nan_to_num([result.bootstrap.values[view.model] for view in others])
        others = [others[at] for at in np.argsort(-values, kind="stable")[:DETAILED_PAIRS]]
        report.paragraph(tr("The best {count} are set against the baseline in detail.", count=DETAILED_PAIRS))
    for other in others:
        report.heading(tr("{a} against {b}", a=other.model, b=baseline.model), 3)
        checks = gate(
            baseline.point,
            other.point,
            metric=other.metric,
            by_class=True,
            slice_by=fields,
            seed=seed,
            known=[result.bootstrap.estimates[each.model] for each in (baseline, other)],
        )
        subject = GateSubject.of(baseline, other)
        report.paragraph(gate_verdict(checks, subject))
        spots = weak_spots(other.point, other.metric, baseline=baseline.point)
        report.bullets([*gate_sentences(checks, subject), *(spot.message for spot in spots)])
        changed = Changes(baseline.point, other.point)
        (fixed, broken), (cured, new) = changed.totals, changed.alarm_totals
        changes = tr(
            "It finds {count:,} object that the baseline misses, "
            "and misses {broken:,} that the baseline finds.",
            "It finds {count:,} objects that the baseline misses, "
            "and misses {broken:,} that the baseline finds.",
            count=fixed,
            broken=broken,
        )
        report.bullets(
            [
                comparison.pr_verdict(other, baseline, "mean"),
                comparison.roc_verdict(other, baseline, "image_roc"),
                changes,
                tr("False alarms: {cured:,} gone, and {new:,} new.", cured=cured, new=new),
            ]
        )
        difference = comparison.matrices([baseline, other], baseline, other, height=420)[-1]
        report.figures(comparison.class_gain_bars(baseline, other), difference)


def _add_slices(report: Report, views: list[View], fields: Sequence[str]) -> None:
    for field in fields:
        table = slices_table(views, field)
        report.heading(tr("By {field}", field=field_words(field).render(translate)))
        report.figures(slices_figure(table, views))
        report.table(readable_slices(table, views[0].metric), slice_headings(views[0]))
    if len(attributes := attributes_table(views)):
        report.heading(tr("Recall by the objects' attributes"))
        report.table(attributes, slice_headings(views[0]))


def _add_model(report: Report, view: View) -> None:
    report.heading(view.model)
    report.bullets(finding.message for finding in findings(view.point, view.goal))
    report.table(summary_table(view))
    if own := view.point.thresholds:
        listed = ", ".join(f"{name} {value:g}" for name, value in own.items())
        report.paragraph(tr("These classes have their own confidence: {listed}.", listed=listed))
    if note := summary_note(view):
        report.paragraph(note)
    shown = view.point.confusion.most_confused(MATRIX_CLASSES, view.among)
    report.figures(detection.matrix_of(view, shown, height=440), detection.pr_of(view, height=440))
    report.figures(*(detection.roc_of(view, kind) for kind in detection.ROC_VIEWS))
    weakest = list(view.point.ranked_aps.index[-CHART_CLASSES:])
    part = tr("the weakest")
    report.figures(detection.class_ap_of(view, weakest, part), detection.class_iou_of(view, weakest, part))
    if view.evaluation.dataset.has_scores:
        report.figures(detection.thresholds_of(view), detection.map_by_iou_of([view]))
    report.table(view.point.error_types.assign(type=list(error_names().values())), score_headings(view))
    report.table(view.point.per_class, class_headings())
    if view.protocol.scores_shapes:
        report.heading(tr("Shape errors"), 3)
        box_only = view.point.box_only()
        report.paragraph(box_only_sentence(view, len(box_only)))
        for table in filter(len, (box_only[:WORST_SHAPES], view.point.keypoint_errors())):
            report.table(table, shape_headings(view))
