"""What a box hides, and a protocol's own summary, as pages and reports word them."""

from __future__ import annotations

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output.figures.bars import bars_figure
from dashboard.output.figures.style import Figure
from dashboard.output.standings import setting_of
from dashboard.output.text import number
from dashboard.state.view import View


def summary_table(view: View) -> pd.DataFrame:
    """As the protocol's tool prints it. Where that is mAP alone, COCO's twelve by the same rules."""
    own = view.evaluation.protocol_summary
    return pd.DataFrame([own if len(own) > 1 else view.evaluation.averages])


def summary_note(view: View) -> str:
    rates = view.evaluation.printed_rates
    if rates is None:
        return ""
    return tr(
        "P and R are class means at confidence {value}, where the smoothed F1 peaks.",
        value=number(rates.confidence),
    )


def box_only_sentence(view: View, count: int) -> str:
    return tr(
        "{count:,} missed object has the right box and the wrong shape, out of {missed:,}. Scoring the "
        "boxes alone would give {boxes} in place of {shapes} for {metric}.",
        "{count:,} missed objects have the right box and the wrong shape, out of {missed:,}. Scoring the "
        "boxes alone would give {boxes} in place of {shapes} for {metric}.",
        missed=view.point.counts.fn,
        count=count,
        metric=view.map_title,
        boxes=number(view.evaluation.as_boxes.matches(view.iou).map),
        shapes=number(view.point.map),
    )


def shape_headings(view: View) -> dict[str, str]:
    return {
        "box_iou": tr("IoU of the boxes"),
        "iou": tr("{overlap} of the shapes", overlap=view.protocol.overlap_name),
        "keypoint": tr("Keypoint"),
        "labelled": tr("Labelled"),
        "distance": tr("Median error, pixels"),
        "similarity": tr("Mean similarity"),
        "found": tr("Share with similarity ≥ 0.5"),
    }


def keypoint_figure(views: list[View], name: str) -> Figure:
    """The mean similarity of each keypoint of one class, for every model."""
    tables = {view.model: view.point.keypoint_errors() for view in views}
    own = {model: table[table["name"] == name] for model, table in tables.items()}
    return bars_figure(
        list(own[views[0].model]["keypoint"]),
        {model: table["similarity"] for model, table in own.items()},
        tr("Mean similarity"),
        first_index=views[0].index,
        title=tr("How near each keypoint is found"),
        subtitle=setting_of(views),
    )
