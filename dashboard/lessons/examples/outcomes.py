"""Dots on a score line, a threshold and the 2×2 table."""

from __future__ import annotations

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing.layout import formula, formulas, joined, panel, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.samples import score_line, two_by_two
from dashboard.lessons.examples.scored import ScoredSamples

MESSAGES = ScoredSamples(
    positives=(0.96, 0.89, 0.82, 0.74, 0.66, 0.57, 0.44, 0.31),
    negatives=(0.78, 0.62, 0.53, 0.47, 0.41, 0.36, 0.28, 0.23, 0.18, 0.13, 0.08, 0.03),
)
CONTROLS = (Slider("cut", later("Score threshold"), 0, 1, 0.01, 0.5),)


def draw(cut: float) -> Node:
    counts = MESSAGES.sweep.at(cut)

    def total(name: str, kinds: tuple[str, str], value: int) -> Node:
        symbols = joined("+", *(term(kind.upper(), kind) for kind in kinds))
        counted = joined("+", *(term(getattr(counts, kind), kind) for kind in kinds))
        return formula(name, symbols, counted, value=value, digits=0)

    return node(
        "div",
        panel(tr("● spam (positive), ■ ordinary mail (negative)"), score_line(MESSAGES, cut)),
        two_by_two(counts),
        formulas(
            total(tr("Positives"), ("tp", "fn"), MESSAGES.sweep.positives),
            total(tr("Negatives"), ("fp", "tn"), MESSAGES.sweep.negatives),
        ),
    )
