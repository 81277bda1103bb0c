"""Panels, tables and formulas. A `style` is a class of `stage.css`, such as `tp` or `model-0`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from dashboard.i18n.language import tr
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.output.text import number
from metrics.core.curves import Counts

Part = Node | str


def rounded(value: float, digits: int = 2) -> str:
    """Halves go up, as they do by hand: 5/8 is 0.63."""
    return number(value + 1e-9, digits)


def exact(share: float) -> str:
    """A ratio of small counts as a fraction, so that a printed formula gives the printed result."""
    return rounded(share) if math.isnan(share) else str(Fraction(share).limit_denominator(1000))


def row(*parts: Node, style: str = "") -> Node:
    """Side by side, or stacked on a phone."""
    return node(f"div.row.{style}", *parts)


def panel(title: str, *parts: Node | None, style: str = "") -> Node:
    return node(f"figure.panel.{style}", node("figcaption", title), *parts)


def term(value: object, style: str) -> Node:
    """A word or a number in the colour of the thing that it counts."""
    return node(f"span.term.{style}", str(value))


def verdict(text: str, style: str) -> Node:
    return node(f"p.verdict.{style}", text, role="status")


def match_verdict(iou: float, threshold: float) -> Node:
    if iou >= threshold:
        return verdict(tr("✓ A match at {threshold:g}", threshold=threshold), "tp")
    return verdict(tr("✗ No match at {threshold:g}", threshold=threshold), "fp")


def legend(*entries: tuple[str, str]) -> Node:
    """Each entry is a name and a style."""
    return node("p.legend", *(node("span", node(f"i.{style}"), name) for name, style in entries))


def table(header: Sequence[Part], rows: Iterable[Sequence[Part]], styles: Sequence[str] = ()) -> Node:
    body = [
        node(f"tr.{styles[at] if styles else ''}", *(node("td", cell) for cell in cells))
        for at, cells in enumerate(rows)
    ]
    return node("table", node("thead", node("tr", *(node("th", c) for c in header))), node("tbody", *body))


def best_marked(values: Sequence[float], digits: int = 2) -> list[Node]:
    """A column of numbers in which the largest stands out."""
    best = max((value for value in values if not math.isnan(value)), default=None)
    return [node("span.best" if value == best else "span", rounded(value, digits)) for value in values]


def fraction(top: Part, bottom: Part) -> Node:
    return node("span.fraction", node("span", top), node("span.spoken", " / "), node("span", bottom))


def joined(sign: str, *parts: Part) -> Node:
    spaced = [piece for part in parts for piece in (f" {sign} ", part)]
    return node("span", *spaced[1:])


def formula(name: str, *steps: Part, value: float, digits: int = 2) -> Node:
    """Name = each step = the value."""
    shown = tr("undefined") if math.isnan(value) else rounded(value, digits)
    equal = (node("span.step", " = ", step) for step in (*steps, node("output", shown)))
    return node("div.formula", node("b", name), *equal)


def formulas(*parts: Node) -> Node:
    return node("div.formulas", *parts)


def share_formula(name: str, counts: Counts, part: str, rest: str, value: float) -> Node:
    """A rate of the form TP / (TP + FP), in symbols and then in counts."""
    symbols = [term(key.upper(), key) for key in (part, rest)]
    counted = [term(getattr(counts, key), key) for key in (part, rest)]
    steps = (fraction(terms[0], joined("+", *terms)) for terms in (symbols, counted))
    return formula(name, *steps, value=value)


def precision_formula(counts: Counts) -> Node:
    return share_formula(tr("Precision"), counts, "tp", "fp", counts.precision)


def recall_formula(counts: Counts) -> Node:
    return share_formula(tr("Recall"), counts, "tp", "fn", counts.recall)


def false_positive_rate_formula(counts: Counts) -> Node:
    return share_formula("FPR", counts, "fp", "tn", counts.false_positive_rate)


def counted_f1_formula(counts: Counts) -> Node:
    doubled = joined("×", "2", term(counts.tp, "tp"))
    whole = joined("+", doubled, term(counts.fp, "fp"), term(counts.fn, "fn"))
    return formula("F1", fraction(doubled, whole), value=counts.f1)


def meters(*entries: tuple[str, float, str], style: str = "") -> Node:
    """Horizontal bars from 0 to 1. Each entry is a name, a value and a style."""
    cells = []
    for name, value, colour in entries:
        bar = node(f"i.{colour}", style=f"width:{0 if math.isnan(value) else value:.1%}")
        cells += [node("span", name), node("span.track", bar), node("b", rounded(value))]
    return node(f"div.meters.{style}", *cells)
