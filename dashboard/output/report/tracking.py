"""The report's part on videos: trackers' scores, and who is missed."""

from __future__ import annotations

from collections.abc import Sequence

from dashboard.i18n.language import tr
from dashboard.output.figures import tracking as figures
from dashboard.output.report.document import Report
from dashboard.output.tables.tracking import track_headings, trackers_table, videos_table
from dashboard.state.view import View
from metrics.detection.tracking.missed import who_is_missed
from metrics.detection.tracking.result import tracking_of
from metrics.detection.tracking.timelines import true_timelines
from metrics.detection.tracking.tracks import has_tracks, is_tracker

MOST_TRACKS, MOST_GAPS = 20, 10


def add_tracking(report: Report, views: Sequence[View]) -> None:
    if not has_tracks(views[0].evaluation.dataset):
        return
    report.heading(tr("Video"))
    if trackers := [view for view in views if is_tracker(view.evaluation.dataset)]:
        report.table(trackers_table(trackers))
        report.figures(figures.hota_by_iou_of(trackers), figures.finding_and_following_of(trackers))
    for view in views:
        lines = true_timelines(view.point)
        report.heading(view.model, 3)
        report.bullets(who_is_missed(view.point))
        if view in trackers:
            report.bullets(tracking_of(view.point).notices)
            report.table(videos_table(view))
            if len(view.evaluation.classes) > 1:
                report.table(tracking_of(view.point).per_class)
        report.figures(figures.timelines_figure(view, lines, lines.worst_first()[:MOST_TRACKS]))
        if len(gaps := view.point.events("gaps")):
            report.paragraph(tr("The longest gaps:"))
            report.table(gaps[:MOST_GAPS], track_headings())
