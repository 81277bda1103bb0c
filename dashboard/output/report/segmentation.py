"""The HTML report of one or several segmentation models."""

from __future__ import annotations

import math
from collections.abc import Sequence

from dashboard.i18n.language import tr
from dashboard.output.figures import segmentation as figures
from dashboard.output.report.summary import full_report
from dashboard.output.tables import segmentation as tables
from dashboard.output.verdicts import difference_verdict
from dashboard.output.write_ups.segmentation import segmentation_write_up
from dashboard.write_up import NO_COVER, Cover
from metrics.segmentation.result import SegmentationResult

WORST_IMAGES = 10


def segmentation_report(
    result: SegmentationResult, slice_by: Sequence[str] = (), cover: Cover = NO_COVER
) -> str:
    report, pairs = full_report(segmentation_write_up(result), cover), result.pairs()
    for title, table in tables.overview_tables(result, slice_by).items():
        report.heading(title)
        report.table(table, tables.own_headings(pairs if "b" in table else ()))
        if "b" in table:
            measure = tables.measure_name(result.metric)
            report.bullets(
                difference_verdict(pair, measure) for pair in pairs if not math.isnan(pair.p_value)
            )
    report.notices(result.notices)
    if result.is_binary and any(each.has_scores for each in result.models):
        report.heading(tr("Curves"))
        report.figures(*figures.curve_figures(result.models))
    for index, model in enumerate(result.models):
        report.heading(model.name)
        report.bullets(filter(None, [tables.edge_sentence(model)]))
        report.figures(figures.pixel_matrix_figure(model), figures.spread_figure(model, index))
        report.table(model.per_image.head(WORST_IMAGES), tables.own_headings())
    report.heading(tr("Why does my mIoU differ?"))
    report.table(tables.conventions_table(result.models), tables.convention_headings(result.models))
    return report.html()
