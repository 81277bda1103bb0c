"""A mask to paint, scored by IoU, Dice and pixel accuracy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.controls import Choice, Mask
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import formula, fraction, joined, term
from dashboard.lessons.drawing.masks import paintable
from dashboard.lessons.drawing.nodes import Node, node
from metrics.core.arrays import Flags, ratio
from metrics.core.curves import Counts

WIDTH, HEIGHT = 24, 16
RADII = {"large": (7, 5), "small": (2, 2)}
MASK = Mask("paint", (WIDTH, HEIGHT), replaces="start")
SIZE = Choice("size", later("Object"), {"large": later("Large"), "small": later("Small")}, clears=(MASK.key,))
START = Choice(
    "start",
    later("Start from"),
    {
        "fat": later("Too fat"),
        "shifted": later("Shifted"),
        "exact": later("Exact"),
        "nothing": later("Nothing"),
    },
    clears=(MASK.key,),
)
CONTROLS = (SIZE, START, MASK)


def _fattened(mask: Flags) -> Flags:
    """With every pixel that shares an edge with it."""
    neighbours = [np.roll(mask, shift, axis) for shift in (-1, 1) for axis in (0, 1)]
    return np.asarray(np.any([mask, *neighbours], axis=0))


READY_MADE: dict[str, Callable[[Flags], Flags]] = {
    "fat": _fattened,
    "shifted": lambda truth: np.roll(truth, 2, axis=1),
    "exact": np.copy,
    "nothing": np.zeros_like,
}


def true_mask(size: str) -> Flags:
    """An ellipse in the middle."""
    (rows, columns), (across, down) = np.indices((HEIGHT, WIDTH)) + 0.5, RADII[size]
    return np.asarray(np.hypot((columns - WIDTH / 2) / across, (rows - HEIGHT / 2) / down) <= 1)


def count(truth: Flags, painted: Flags) -> Counts:
    tn, fp, fn, tp = np.bincount((2 * truth + painted).ravel(), minlength=4).tolist()
    return Counts(tp, fp, fn, tn)


def ready_counts(size: str, start: str) -> Counts:
    truth = true_mask(size)
    return count(truth, READY_MADE[start](truth))


def iou_of(counts: Counts) -> float:
    return ratio(counts.tp, counts.tp + counts.fp + counts.fn)


def draw(size: str, start: str, paint: Flags | None) -> Node:
    truth = true_mask(size)
    painted = READY_MADE[start](truth) if paint is None else paint
    counts = count(truth, painted)
    outcomes = layout.legend(
        (tr("TP {count}: painted inside", count=counts.tp), "tp"),
        (tr("FP {count}: painted outside", count=counts.fp), "fp"),
        (tr("FN {count}: left unpainted", count=counts.fn), "fn.unpainted"),
        (tr("TN {count}: background", count=counts.tn), "tn.background"),
    )
    scores = layout.meters(
        ("IoU", iou_of(counts), "model-0"),
        (tr("Dice"), counts.f1, "model-1"),
        (tr("Pixel accuracy"), counts.accuracy, "model-2"),
    )
    return node(
        "div",
        layout.row(
            layout.panel(
                tr("Paint the outlined object. Start on paint to erase."), paintable(MASK, truth, painted)
            ),
            node("div", scores.named("scores"), outcomes.named("stacked"), _by_size()),
            style="wide-first",
        ),
        _formulas(counts),
    )


def _by_size() -> Node:
    rows: list[list[layout.Part]] = [
        [
            translate(START.options[start]),
            *(layout.rounded(iou_of(ready_counts(size, start))) for size in RADII),
        ]
        for start in ("fat", "shifted")
    ]
    return layout.table(["IoU", *map(translate, SIZE.options.values())], rows).named("sizes")


def _formulas(counts: Counts) -> Node:
    tp, fp, fn, tn = (term(getattr(counts, key), key) for key in ("tp", "fp", "fn", "tn"))
    doubled, right = joined("×", "2", tp), joined("+", tp, tn)
    return layout.formulas(
        formula("IoU", fraction(tp, joined("+", tp, fp, fn)), value=iou_of(counts)),
        formula(tr("Dice"), fraction(doubled, joined("+", doubled, fp, fn)), value=counts.f1).named("dice"),
        formula(tr("Accuracy"), fraction(right, str(WIDTH * HEIGHT)), value=counts.accuracy).named("scores"),
    )
