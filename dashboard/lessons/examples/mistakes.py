"""Six claims, each beside the example that refutes it. `CASES` are in the order of the Markdown's."""

from __future__ import annotations

from dataclasses import replace

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Example, Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import fraction, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import pr_plot, roc_plot
from dashboard.lessons.drawing.samples import heap, score_line
from dashboard.lessons.examples import ap, pr_curve, retrieval, roc
from dashboard.lessons.examples.outcomes import MESSAGES
from dashboard.lessons.examples.scored import ScoredSamples
from metrics.core.arrays import ratio
from metrics.core.curves import Counts

FIXED_CUT = 0.5


def with_more_negatives(copies: int) -> Counts:
    return replace(roc.ITEMS, copies=copies).first(len(roc.ITEMS) // 2)


def separated(gap: float) -> ScoredSamples:
    """The same five scores for both classes, pulled apart around the threshold."""
    scores = (0.3, 0.4, 0.5, 0.6, 0.7)
    positives, negatives = (tuple(round(score + side * gap / 2, 3) for score in scores) for side in (1, -1))
    return ScoredSamples(positives, negatives)


def union_share(k: int) -> tuple[int, float]:
    """The size of X ∪ Y, and what dividing it by |X| gives."""
    counts = retrieval.DOCUMENTS.first(k)
    union = counts.tp + counts.fp + counts.fn
    return union, ratio(union, k)


def _fpr_is_precision(crowd: float) -> Node:
    counts = with_more_negatives(round(crowd))
    heaps = (
        node(
            f"div.cell.{kind}",
            term(f"{kind.upper()} {getattr(counts, kind)}", kind),
            heap(kind, getattr(counts, kind)),
        )
        for kind in ("fn", "tp", "tn", "fp")
    )
    return node(
        "div",
        layout.meters(("FPR", counts.false_positive_rate, "tn"), (tr("Precision"), counts.precision, "tp")),
        layout.formulas(layout.false_positive_rate_formula(counts), layout.precision_formula(counts)),
        node("div.heaps", *heaps),
    )


def _high_tpr_and_fpr(lenience: float) -> Node:
    counts, plot, curve = MESSAGES.sweep.at(lenience), roc_plot(), MESSAGES.sweep.roc_curve
    drawn = plot.draw(
        plot.rule(0, 0, 1, 1, "guide"),
        plot.line(curve.x, curve.y, "model-0"),
        plot.dot(0, 1, "tp.small"),
        plot.label(0.03, 0.91, tr("perfect"), "term.tp"),
        plot.dot(counts.false_positive_rate, counts.recall, "model-0"),
        style="medium",
    )
    rates = layout.formulas(
        layout.share_formula("TPR", counts, "tp", "fn", counts.recall),
        layout.false_positive_rate_formula(counts),
    )
    return node("div", score_line(MESSAGES, lenience, "low"), layout.row(drawn, rates))


def _union_for_intersection(returned: float) -> Node:
    k = round(returned)
    counts, (union, wrong) = retrieval.DOCUMENTS.first(k), union_share(k)
    both = layout.formulas(
        layout.formula(
            tr("✗ With the union"),
            fraction(term("|X ∪ Y|", "fp"), "|X|"),
            fraction(term(union, "fp"), str(k)),
            value=wrong,
        ),
        layout.formula(
            tr("✓ Precision"),
            fraction(term("|X ∩ Y|", "tp"), "|X|"),
            fraction(term(counts.tp, "tp"), str(k)),
            value=counts.precision,
        ),
    )
    return layout.row(retrieval.two_sets(k), both)


def _never_both_one(gap: float) -> Node:
    samples = separated(gap)
    counts = samples.sweep.at(FIXED_CUT)
    return node(
        "div",
        layout.panel(tr("● positive, ■ negative"), score_line(samples, FIXED_CUT)),
        layout.meters((tr("Precision"), counts.precision, "fp"), (tr("Recall"), counts.recall, "fn")),
        layout.formulas(layout.precision_formula(counts), layout.recall_formula(counts)),
    )


def _f1_and_area(depth: float) -> Node:
    plot, names = pr_plot(), ["A", "B"]
    marks: list[Node | None] = []
    here = []
    for name in names:
        model, style = pr_curve.MODELS[name], pr_curve.STYLES[name]
        counts = model.first(round(depth))
        marks += [plot.steps(model.sweep.pr_curve, style), plot.dot(counts.recall, counts.precision, style)]
        here.append((tr("F1 of {model} here", model=name), counts.f1, style))
    return layout.row(plot.draw(*marks), node("div", pr_curve.scoreboard(names), layout.meters(*here)))


def _ap_and_confidence(floor: float) -> Node:
    point = ap.evaluated("A", "voc").at(confidence=floor)
    values = layout.meters(
        (tr("Precision"), point.counts.precision, "fp"),
        (tr("Recall"), point.counts.recall, "fn"),
        ("AP", point.map, "model-0"),
        (tr("AP of a filtered file"), point.map_of_kept, "tn"),
    )
    return layout.row(ap.curve("A", floor), values)


CASES = {
    "fpr": Example((Slider("crowd", later("Negatives for each positive"), 1, 20, 1, 1),), _fpr_is_precision),
    "corner": Example((Slider("lenience", later("Score threshold"), 0, 1, 0.01, 0),), _high_tpr_and_fpr),
    "union": Example(
        (Slider("returned", later("Cut-off k"), 1, len(retrieval.DOCUMENTS), 1, 5),), _union_for_intersection
    ),
    "both": Example((Slider("gap", later("Gap between the classes"), 0, 0.6, 0.02, 0.1),), _never_both_one),
    "area": Example((Slider("depth", later("Items taken from the top"), 1, 20, 1, 13),), _f1_and_area),
    "confidence": Example(
        (Slider("floor", later("Confidence threshold"), 0, 1, 0.05, 0.5),), _ap_and_confidence
    ),
}
