"""The ROC curve as a walk over the grid of pairs, and what prevalence does to it and to PR."""

from __future__ import annotations

from dataclasses import replace

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import first_points, pr_plot, roc_plot
from dashboard.lessons.drawing.samples import strip
from dashboard.lessons.examples.scored import Ranked
from metrics.core.arrays import ratio

ITEMS = Ranked("+-+++-++--+-+---")
CONTROLS = (
    Slider("walked", later("Items taken from the top"), 0, len(ITEMS), 1, 7),
    Slider("rarity", later("Prevalence: negatives for each positive"), 1, 50, 1, 1),
)


def ordered_pairs(items: Ranked) -> tuple[int, int]:
    """How many pairs of a positive and a negative have the positive first, and how many there are."""
    pairs = items.sweep.positives * items.sweep.negatives
    return round(items.sweep.roc_auc * pairs), pairs


def draw(walked: float, rarity: float) -> Node:
    count, items = round(walked), replace(ITEMS, copies=round(rarity))
    sweep, counts = items.sweep, items.first(count)
    roc, pr = roc_plot(), pr_plot()
    so_far, side = first_points(sweep.roc_curve, count + 1), sweep.positives
    edges = [step / side for step in range(side + 1)]
    cells = [
        line for at in edges for line in (roc.rule(at, 0, at, 1, "pairs"), roc.rule(0, at, 1, at, "pairs"))
    ]
    roc_panel = roc.draw(
        *cells,
        roc.area(so_far, "model-0"),
        roc.rule(0, 0, 1, 1, "guide"),
        roc.steps(sweep.roc_curve, "model-0.ghost"),
        roc.line(so_far.x, so_far.y, "model-0"),
        roc.dot(counts.false_positive_rate, counts.recall, "model-0"),
    )
    prevalence = ratio(sweep.positives, sweep.positives + sweep.negatives)
    pr_panel = pr.draw(
        pr.area(first_points(sweep.pr_curve, count), "model-1"),
        pr.rule(0, prevalence, 1, prevalence, "guide"),
        pr.steps(sweep.pr_curve, "model-1.ghost"),
        pr.steps(first_points(sweep.pr_curve, count), "model-1"),
        pr.dot(counts.recall, counts.precision, "model-1"),
    )
    ordered, pairs = ordered_pairs(items)
    area = layout.formula(
        "AUC",
        layout.fraction(tr("pairs in the right order"), tr("all pairs")),
        layout.fraction(str(ordered), str(pairs)),
        value=sweep.roc_auc,
    )
    pr_title = tr(
        "PR: area {area}, prevalence {share}",
        area=rounded(sweep.average_precision),
        share=f"{prevalence:.0%}",
    )
    return node(
        "div",
        layout.panel(
            tr("From the highest score down; each ■ counts × {copies}", copies=items.copies),
            strip(items, count),
        ),
        layout.row(
            layout.panel(tr("ROC: area {area}", area=rounded(sweep.roc_auc)), roc_panel),
            layout.panel(pr_title, pr_panel, style="rarity"),
        ),
        layout.formulas(area.named("auc"), layout.false_positive_rate_formula(counts)),
    )
