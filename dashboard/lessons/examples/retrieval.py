"""One query: the returned and the relevant documents as two sets."""

from __future__ import annotations

from functools import cache

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import fraction, rounded, term
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import first_points, pr_plot
from dashboard.lessons.drawing.samples import outcome, strip
from dashboard.lessons.examples.scored import Ranked
from metrics.retrieval.data import Qrels, Run
from metrics.retrieval.evaluation import evaluate_runs
from metrics.retrieval.measures import RunEvaluation

DOCUMENTS = Ranked("++-+-+--+--+----+---")
CONTROLS = (Slider("cutoff", later("Cut-off k"), 0, len(DOCUMENTS), 1, 5),)
# Where each region's documents start, and how many fit on a line.
_REGIONS = {"fp": (42, 66, 3), "tp": (138, 66, 2), "fn": (208, 66, 3), "tn": (22, 210, 13)}
_SPACING = 23


@cache
def evaluate_list(ranked: Ranked, missed: int = 0) -> RunEvaluation:
    """One query, with `missed` more relevant documents that the list lacks."""
    returned, judged = range(len(ranked)), range(len(ranked) + missed)
    run = Run.from_arrays(["query"] * len(returned), returned, [-rank for rank in returned])
    qrels = Qrels.from_arrays(["query"] * len(judged), judged, ranked.hits + [True] * missed)
    return evaluate_runs(qrels, run).runs[0]


def draw(cutoff: float) -> Node:
    k, run, plot = round(cutoff), evaluate_list(DOCUMENTS), pr_plot()
    counts, so_far = DOCUMENTS.first(k), first_points(run.pr_curve, k)
    curve = plot.draw(
        plot.area(so_far, "model-0"),
        plot.steps(run.pr_curve, "model-0.ghost"),
        plot.steps(so_far, "model-0"),
        plot.dot(counts.recall, counts.precision, "model-0"),
    )
    both = term("|X ∩ Y|", "tp")

    def share(name: str, symbol: str, size: int, style: str, value: float) -> Node:
        steps = fraction(both, term(symbol, style)), fraction(term(counts.tp, "tp"), term(size, style))
        return layout.formula(name, *steps, value=value)

    return node(
        "div",
        strip(DOCUMENTS, k),
        layout.row(
            two_sets(k),
            layout.panel(tr("PR curve: AUPR {area}", area=rounded(run.aupr)), curve, style="aupr"),
        ),
        layout.formulas(
            share(tr("Precision"), "|X|", k, "model-0", counts.precision),
            share(tr("Recall"), "|Y|", DOCUMENTS.sweep.positives, "model-1", counts.recall),
        ),
    )


def two_sets(k: int) -> Node:
    """Each document keeps its place in the tree, so the browser slides it from one region to the next."""
    filled = dict.fromkeys(_REGIONS, 0)
    documents = []
    for rank, relevant in enumerate(DOCUMENTS.hits, start=1):
        kind = outcome(relevant, rank <= k)
        left, top, across = _REGIONS[kind]
        line, column = divmod(filled[kind], across)
        filled[kind] += 1
        shape = node("rect", x=-10, y=-10, width=20, height=20, rx=10 if relevant else 3)
        place = f"transform:translate({left + column * _SPACING}px,{top + line * _SPACING}px)"
        documents.append(node(f"g.document.{kind}", shape, node("text", str(rank)), style=place))
    picture = node(
        "svg.canvas.bare.sets",
        node("rect.frame.model-0", x=16, y=30, width=166, height=150, rx=34),
        node("rect.frame.model-1.dashed", x=116, y=38, width=166, height=134, rx=34),
        node("text.term.model-0", tr("X: returned"), x=20, y=20),
        node("text.term.model-1.end", tr("Y: relevant"), x=280, y=28),
        *documents,
        viewBox="0 0 310 226",
    )
    return layout.panel(tr("Documents, numbered by rank"), picture)
