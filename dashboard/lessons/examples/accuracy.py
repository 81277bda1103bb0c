"""The screening sample as a grid of people."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import numpy as np

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.controls import Choice
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import fraction, joined, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.samples import outcome
from metrics import read_predictions
from metrics.classification.binary import BinaryEvaluation

COLUMNS = 40
MODELS = {
    "everyone healthy": later("Everyone healthy"),
    "everyone ill": later("Everyone ill"),
    "cautious": later("Cautious"),
    "balanced": later("Balanced"),
    "eager": later("Eager"),
}
MEASURES = {
    "accuracy": later("Accuracy"),
    "precision": later("Precision"),
    "recall": later("Recall"),
    "f1": "F1",
}
CONTROLS = (Choice("test", later("Model"), MODELS), Choice("order", later("Rank by"), MEASURES))


@cache
def screening() -> dict[str, BinaryEvaluation]:
    path = files("sample_data") / "classification" / "screening.csv"
    return {each.name: BinaryEvaluation(each) for each in read_predictions(str(path))}


def ranking(measure: str) -> list[str]:
    """The best first, and an undefined value last."""
    values = {name: getattr(screening()[name].at(), measure) for name in MODELS}
    return sorted(MODELS, key=lambda name: -np.nan_to_num(values[name], nan=-1))


def draw(test: str, order: str) -> Node:
    model, names = screening()[test], ranking(order)
    counts = model.at()
    key = layout.legend(
        (tr("ill, found: {count}", count=counts.tp), "tp.disc"),
        (tr("ill, missed: {count}", count=counts.fn), "fn.disc"),
        (tr("false alarms: {count}", count=counts.fp), "fp"),
        (tr("healthy, cleared: {count}", count=counts.tn), "tn"),
    )
    columns = [layout.best_marked([getattr(screening()[n].at(), m) for n in names], 3) for m in MEASURES]
    ranked = layout.table(
        ["", *(translate(name) + " ↓" * (measure == order) for measure, name in MEASURES.items())],
        zip((translate(MODELS[name]) for name in names), *columns, strict=True),
        ["current" * (name == test) for name in names],
    )
    right = joined("+", term(counts.tp, "tp"), term(counts.tn, "tn"))
    accuracy = layout.formula(
        tr("Accuracy"),
        fraction(joined("+", term("TP", "tp"), term("TN", "tn")), tr("everyone")),
        fraction(right, str(len(model.predictions.truth))),
        value=counts.accuracy,
        digits=3,
    )
    return node(
        "div",
        layout.row(
            layout.panel(tr("1,000 synthetic people, 10 of them ill"), _people(model)),
            node("div", layout.panel(tr("The five models, ranked"), ranked, style="order"), key),
        ),
        layout.formulas(
            accuracy,
            layout.precision_formula(counts).named("rate"),
            layout.recall_formula(counts).named("rate"),
        ),
    )


def _people(model: BinaryEvaluation) -> Node:
    """One path for each outcome, of strokes without length whose caps are the dots."""
    spots: dict[str, list[str]] = {"tn": [], "fp": [], "fn": [], "tp": []}
    for person, (ill, flagged) in enumerate(zip(model.predictions.truth, model.predicted(), strict=True)):
        spots[outcome(ill, flagged)].append(f"M{person % COLUMNS + 1} {person // COLUMNS + 1}h0")
    return node(
        "svg.canvas.bare.people",
        *(node(f"path.{kind}", d="".join(each)) for kind, each in spots.items()),
        viewBox=f"0 0 {COLUMNS + 1} {len(model.predictions.truth) // COLUMNS + 1}",
    )
