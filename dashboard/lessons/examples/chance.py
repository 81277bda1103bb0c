"""Two synthetic models on test sets that are drawn at random."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import Plot
from metrics.core.uncertainty import Gap, mean_gap

SETS, MOST_OBJECTS = 20, 2000
RECALL_A, RECALL_B = 0.75, 0.70
_REACH = 0.4
CONTROLS = (
    Slider("drawn", later("Test sets drawn"), 1, SETS, 1, 5),
    Slider("objects", later("Objects in each"), 50, MOST_OBJECTS, 50, 50),
)


@lru_cache(64)
def gaps(objects: int) -> list[Gap]:
    """A's recall minus B's, on each test set. An object that is hard for one tends to be hard for both."""
    hardness, own, is_shared = np.random.default_rng(1).random((3, SETS, MOST_OBJECTS))[..., :objects]
    found_a, found_b = hardness < RECALL_A, np.where(is_shared < 0.5, hardness, own) < RECALL_B
    return [mean_gap(each) for each in found_a.astype(float) - found_b]


def draw(drawn: float, objects: float) -> Node:
    shown, truth = gaps(round(objects))[: round(drawn)], RECALL_A - RECALL_B
    plot = Plot(
        tr("Recall of A minus recall of B"),
        x_range=(-_REACH, _REACH),
        x_ticks=(-0.4, -0.2, 0, 0.2, 0.4),
        y_ticks=(),
    )
    marks: list[Node | None] = [
        plot.rule(0, 0, 0, 1, "threshold"),
        plot.line([truth, truth], [0, 1], "model-0.dashed.thin"),
    ]
    for at, gap in enumerate(shown):
        height, (low, high) = 1 - (at + 0.5) / SETS, gap.interval()
        style = "tp" if low > 0 else "fp" if high < 0 else "tn"
        marks += [
            plot.line([low, high], [height, height], style),
            plot.dot(gap.value, height, f"{style}.small"),
        ]
    low, high = shown[-1].interval()
    rows = [
        [tr("A scores higher"), sum(gap.value > 0 for gap in shown)],
        [tr("B scores as high, or higher"), sum(gap.value <= 0 for gap in shown)],
        [
            tr("The interval excludes 0"),
            sum(not gap.interval()[0] <= 0 <= gap.interval()[1] for gap in shown),
        ],
        [
            tr("The interval holds the true gap"),
            sum(gap.interval()[0] <= truth <= gap.interval()[1] for gap in shown),
        ],
    ]
    latest = tr(
        "Latest: {gap}, from {low} to {high}",
        gap=rounded(shown[-1].value),
        low=rounded(low),
        high=rounded(high),
    )
    legend = layout.legend(
        (tr("True gap"), "model-0.stroke.dashed"), (tr("Clear"), "tp.disc"), (tr("May be chance"), "tn.disc")
    )
    return layout.row(
        layout.panel(tr("Each test set's gap, with its 95% interval"), plot.draw(*marks), legend),
        node(
            "div",
            layout.table(
                ["", tr("Test sets")],
                ([str(name), f"{count} / {len(shown)}"] for name, count in rows),
                ["", "", "clear", "held"],
            ),
            layout.verdict(latest, "tp" if low > 0 else "tn"),
        ),
        style="wide-first",
    )
