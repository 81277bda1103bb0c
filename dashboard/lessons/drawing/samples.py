"""Positives as discs and negatives as squares: on a score line, in rank order and in the 2×2 table."""

from __future__ import annotations

from collections.abc import Sequence

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import Plot
from dashboard.lessons.examples.scored import Ranked, ScoredSamples
from metrics.core.curves import Counts

OUTCOME_NAMES = {
    "tp": later("true positive"),
    "fn": later("false negative"),
    "fp": later("false positive"),
    "tn": later("true negative"),
}


def outcome(positive: bool, flagged: bool) -> str:
    return ("tp" if flagged else "fn") if positive else ("fp" if flagged else "tn")


def chip(kind: str, text: str = "", style: str = "") -> Node:
    shape = "disc" if kind in ("tp", "fn") else "square"
    return node(f"i.chip.{shape}.{kind}.{style}", text)


def score_line(samples: ScoredSamples, threshold: float, style: str = "") -> Node:
    """The positives above the negatives, so that the threshold cuts the picture into the four outcomes."""
    plot = Plot(tr("Score"), x_ticks=[tenth / 10 for tenth in range(11)], y_ticks=(), x_range=(-0.04, 1.04))
    counts, (left, right) = samples.sweep.at(threshold), plot.x_range
    marks: list[Node | None] = []
    for positive, low in ((True, 0.5), (False, 0.0)):
        for flagged, start, end in ((False, left, threshold), (True, threshold, right)):
            kind = outcome(positive, flagged)
            caption = f"{kind.upper()} {getattr(counts, kind)}"
            place = f"corner.{'end' if flagged else 'start'}"
            marks.append(plot.block(start, low, end, low + 0.5, f"wash.faint.{kind}"))
            marks.append(plot.label(right if flagged else left, low + 0.5, caption, f"{place}.term.{kind}"))
    for scores, positive, height in ((samples.positives, True, 0.68), (samples.negatives, False, 0.18)):
        for score in scores:
            kind = outcome(positive, score >= threshold)
            mark = plot.dot if positive else plot.square
            marks.append(mark(score, height, f"sample.{kind}"))
    marks.append(plot.rule(threshold, 0, threshold, 1, "threshold"))
    return plot.draw(*marks, style=f"band.{style}")


def strip(ranked: Ranked, taken: int | None = None, name: Node | None = None) -> Node:
    """The items from the highest score down. Those not yet taken are faded."""
    chips = (
        chip("tp" if hit else "fp", "+" if hit else "−", "" if taken is None else _progress(rank, taken))
        for rank, hit in enumerate(ranked.hits, start=1)
    )
    return node("div.strip", name, *chips)


def _progress(rank: int, taken: int) -> str:
    return "later" if rank > taken else "current" if rank == taken else ""


def two_by_two(counts: Counts) -> Node:
    def cells(*kinds: str) -> Sequence[Node]:
        return [_cell(kind, getattr(counts, kind)) for kind in kinds]

    return node(
        "div.two-by-two",
        node("span"),
        node("span", tr("Predicted negative")),
        node("span", tr("Predicted positive")),
        node("span", tr("Really positive")),
        *cells("fn", "tp"),
        node("span", tr("Really negative")),
        *cells("tn", "fp"),
    )


def _cell(kind: str, count: int) -> Node:
    heading = node(
        "p", node(f"b.term.{kind}", f"{kind.upper()} {count}"), " ", translate(OUTCOME_NAMES[kind])
    )
    return node(f"div.cell.{kind}", heading, heap(kind, count))


def heap(kind: str, count: int) -> Node:
    return node("div.heap", *[chip(kind)] * count)
