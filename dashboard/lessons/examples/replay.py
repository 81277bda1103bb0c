"""Matching and AP on the loaded data, one detection at a time."""

from __future__ import annotations

import numpy as np

from dashboard.i18n.language import tr
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.boxes import rectangle
from dashboard.lessons.drawing.layout import fraction, rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import pr_plot
from dashboard.output.pictures.canvas import Canvas
from dashboard.output.text import plain_message
from metrics.core.arrays import Ints
from metrics.core.curves import Curve
from metrics.detection.analysis.reasons import Explainer
from metrics.detection.matching.matcher import HIT, IGNORED
from metrics.detection.operating_point import OperatingPoint

_ROWS = 8
_MOST_POINTS = 500
_STYLES = {"tp": "tp", "fp": "fp"}


def of_image(point: OperatingPoint, image: int) -> Ints:
    """Its detections' ranks, the most confident first."""
    return np.flatnonzero(point.evaluation.matcher.image == image)


def of_class(point: OperatingPoint, label: int) -> Ints:
    """Without the ignored ones, which are no point of a curve."""
    return np.flatnonzero(
        (point.evaluation.matcher.ranking.label == label) & (point.matches.outcome != IGNORED)
    )


def draw_matching(point: OperatingPoint, image: int, count: int, canvas: Canvas) -> Node:
    """`point` keeps every detection."""
    dataset, ranks, explain = point.evaluation.dataset, of_image(point, image), Explainer(point)
    objects = np.flatnonzero((dataset.objects.image == image) & point.evaluation.matcher.counted)
    taken = set(point.hit_objects[np.isin(point.hits, ranks[:count])].tolist())
    boxes = [explain.detection(rank) for rank in ranks[:count].tolist()]
    (width, height), scale = canvas.size, np.tile(canvas.scale, 2)
    marks = [
        rectangle(
            (dataset.objects.corners[at] * scale).tolist(), f"frame.dashed.{'tp' if at in taken else 'fn'}"
        )
        for at in objects.tolist()
    ]
    marks += [
        rectangle(
            (box.corners * scale).tolist(),
            f"frame.{_STYLES.get(box.outcome, 'tn')}.{'latest' if box is boxes[-1] else ''}",
        )
        for box in boxes
    ]
    picture = node(
        "svg.canvas.replayed",
        node("image", href=canvas.photo.data_url(), width=width, height=height, preserveAspectRatio="none")
        if canvas.photo
        else rectangle((0, 0, width, height), "frame.tn.ghost"),
        *marks,
        viewBox=f"0 0 {width} {height}",
    )
    rows: list[list[layout.Part]] = [
        [
            rounded(box.score or 0),
            box.name,
            layout.term(
                box.outcome.upper() if box.outcome in _STYLES else tr("ignored"),
                _STYLES.get(box.outcome, "tn"),
            ),
            "–" if box.iou is None else rounded(box.iou),
        ]
        for box in boxes[-_ROWS:]
    ]
    legend = layout.legend(
        (tr("Object, still free"), "fn.stroke.dashed"), ("TP", "tp.stroke"), ("FP", "fp.stroke")
    )
    return layout.row(
        layout.panel(
            tr(
                "{found} of {count} object found",
                "{found} of {count} objects found",
                found=len(taken),
                count=len(objects),
            ),
            picture,
            legend,
        ),
        node(
            "div",
            layout.table(
                [tr("Score"), tr("Class"), "", point.evaluation.protocol.overlap_name],
                rows,
                _last_marked(len(rows)),
            ),
            node("p", plain_message(boxes[-1].reason), role="status") if boxes else None,
        ),
        style="wide-first",
    )


def draw_curve(point: OperatingPoint, label: int, count: int) -> Node:
    matcher, ranks, plot = point.evaluation.matcher, of_class(point, label)[:count], pr_plot()
    objects, is_hit = int(matcher.object_counts[label]), point.matches.outcome[ranks] == HIT
    hits = np.cumsum(is_hit)
    curve = Curve(hits / objects, hits / np.arange(1, len(ranks) + 1), matcher.ranking.score[ranks])
    envelope, thin = curve.envelope(), slice(None, None, len(ranks) // _MOST_POINTS + 1)
    envelope = Curve(envelope.x[thin], envelope.y[thin], envelope.scores[thin])
    rows: list[list[layout.Part]] = [
        [
            rounded(curve.scores[at], 3),
            layout.term(*(("TP", "tp") if is_hit[at] else ("FP", "fp"))),
            rounded(curve.y[at], 3),
            rounded(curve.x[at], 3),
        ]
        for at in range(max(len(ranks) - _ROWS, 0), len(ranks))
    ]
    table = layout.table([tr("Score"), "", tr("Precision"), tr("Recall")], rows, _last_marked(len(rows)))
    if not len(ranks):
        return layout.row(table, plot.draw())
    picture = plot.draw(
        plot.area(envelope, "model-0"),
        plot.line(curve.x[thin], curve.y[thin], "tn.thin"),
        plot.steps(envelope, "model-0"),
        plot.dot(curve.x[-1], curve.y[-1], "model-0"),
    )
    formulas = layout.formulas(
        layout.formula(
            tr("Precision"), fraction(str(hits[-1]), str(len(ranks))), value=curve.y[-1], digits=3
        ),
        layout.formula(tr("Recall"), fraction(str(hits[-1]), str(objects)), value=curve.x[-1], digits=3),
        layout.formula(tr("AP so far"), value=point.matches.ap_within(int(ranks[-1]) + 1)[label], digits=3),
    )
    return node("div", layout.row(table, picture), formulas)


def _last_marked(count: int) -> list[str]:
    return [""] * (count - 1) + ["current"]
