"""The trade-off, and two ways to average it."""

from __future__ import annotations

import numpy as np

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import exact, fraction, joined, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import Plot
from dashboard.lessons.drawing.samples import score_line
from dashboard.lessons.examples.scored import ScoredSamples
from metrics.core.curves import Counts

SAMPLES = ScoredSamples(
    positives=(0.97, 0.91, 0.86, 0.81, 0.73, 0.68, 0.61, 0.54, 0.42, 0.27),
    negatives=(
        0.77, 0.64, 0.57, 0.51, 0.48, 0.45, 0.39, 0.36, 0.33, 0.30,
        0.25, 0.22, 0.19, 0.16, 0.13, 0.11, 0.08, 0.06, 0.03, 0.01,
    ),
)  # fmt: skip
CONTROLS = (Slider("strictness", later("Score threshold"), 0, 1, 0.01, 0.7),)
_STYLES = {"precision": "fp.dashed", "recall": "fn.dotted", "f1": "tp"}


def plain_mean(counts: Counts) -> float:
    return float(np.mean([counts.precision, counts.recall]))


def draw(strictness: float) -> Node:
    counts = SAMPLES.sweep.at(strictness)
    plot, thresholds = Plot(tr("Score threshold"), y_ticks=(0, 0.5, 1)), np.arange(101) / 100
    marks: list[Node | None] = [plot.rule(strictness, 0, strictness, 1, "threshold")]
    for measure, style in _STYLES.items():
        values = [getattr(SAMPLES.sweep.at(each), measure) for each in thresholds]
        style += ".mean" * (measure == "f1")
        marks += [plot.line(thresholds, values, style), plot.dot(strictness, getattr(counts, measure), style)]
    marks += [
        plot.label(0.02, 0.84, tr("Recall"), "term.fn"),
        plot.label(0.02, 0.6, "F1", "term.tp.mean"),
        plot.label(0.02, 0.17, tr("Precision"), "term.fp"),
    ]
    means = layout.meters(
        (tr("Precision"), counts.precision, "fp"),
        (tr("Recall"), counts.recall, "fn"),
        (tr("Plain mean"), plain_mean(counts), "tn"),
        ("F1", counts.f1, "tp"),
    )
    precision, recall = term(exact(counts.precision), "fp"), term(exact(counts.recall), "fn")
    harmonic = fraction(joined("×", "2", precision, recall), joined("+", precision, recall))
    # Without a precision, F1 still follows from the counts.
    f1 = layout.formula("F1", harmonic, value=counts.f1) if counts.tp else layout.counted_f1_formula(counts)
    return node(
        "div",
        layout.panel(tr("● positive, ■ negative"), score_line(SAMPLES, strictness, "low")),
        layout.row(plot.draw(*marks, style="short"), means.named("mean")),
        layout.formulas(
            layout.precision_formula(counts),
            layout.recall_formula(counts),
            f1.named("mean"),
        ),
    )
