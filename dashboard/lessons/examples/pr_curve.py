"""Three rankings of the same items, and their PR curves."""

from __future__ import annotations

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Choice, Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import first_points, pr_plot, without_dips
from dashboard.lessons.drawing.samples import strip
from dashboard.lessons.examples.scored import Ranked

MODELS = {
    "A": Ranked("++++++-+--+--+--+---"),
    "B": Ranked("++-++-++++-++-------"),
    "C": Ranked("+-+-+--+-+-+--+-+-++"),
}
STYLES = {"A": "model-0", "B": "model-1.dashed", "C": "model-2.dotted"}
CONTROLS = (
    Slider("taken", later("Items taken from the top"), 0, len(MODELS["A"]), 1, 8),
    Choice("ranker", later("Model"), {name: name for name in MODELS}),
)


def draw(taken: float, ranker: str) -> Node:
    plot, count = pr_plot(), round(taken)
    marks: list[Node | None] = [plot.rule(0, 0, 1, 1, "guide")]
    strips = []
    for name, model in MODELS.items():
        curve, counts = first_points(model.sweep.pr_curve, count), model.first(count)
        trail = curve if name == ranker else without_dips(curve)
        rival = "" if name == ranker else "rival"
        style = f"{STYLES[name]}.{rival}"
        marks += [
            None if rival else plot.area(curve, style),
            plot.steps(without_dips(model.sweep.pr_curve), f"{style}.ghost"),
            plot.steps(trail, style),
            plot.dot(counts.recall, counts.precision, style),
        ]
        strips.append(strip(model, count, layout.term(name, STYLES[name])).named(rival))
    counts = MODELS[ranker].first(count)
    return node(
        "div",
        layout.panel(tr("Each model's ranking, from its highest score down"), *strips),
        layout.row(
            plot.draw(*marks),
            node(
                "div",
                scoreboard(list(MODELS)).named("scoreboard"),
                layout.formulas(layout.precision_formula(counts), layout.recall_formula(counts)),
            ),
        ),
    )


def scoreboard(names: list[str]) -> Node:
    models = [MODELS[name] for name in names]
    return layout.table(
        ["", tr("Area"), tr("Best F1"), tr("Break-even")],
        zip(
            (layout.legend((name, f"stroke.{STYLES[name]}")) for name in names),
            layout.best_marked([model.sweep.average_precision for model in models]),
            layout.best_marked([model.best_f1 for model in models]),
            layout.best_marked([model.break_even for model in models]),
            strict=True,
        ),
    )
