"""Axes that stretch to any size while their text and dots keep theirs: every position is a percentage."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dashboard.i18n.language import tr
from dashboard.lessons.drawing.nodes import Node, node
from metrics.core.arrays import run_starts
from metrics.core.curves import Curve

UNIT_TICKS = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class Plot:
    """y runs from 0 to 1. A `style` is a class of `stage.css`."""

    x_title: str
    y_title: str = ""
    x_range: tuple[float, float] = (0, 1)
    x_ticks: Sequence[float] = UNIT_TICKS
    y_ticks: Sequence[float] = UNIT_TICKS

    def draw(self, *marks: Node | None, style: str = "") -> Node:
        left, right = self.x_range
        axes = []
        for x in self.x_ticks:
            axes += [self.rule(x, 0, x, 1, "grid"), self.label(x, 0, f"{round(x, 2):g}", "tick.under")]
        for y in self.y_ticks:
            axes += [self.rule(left, y, right, y, "grid"), self.label(left, y, f"{y:g}", "tick.before")]
        return node(
            f"div.plot.{style}",
            node("span.y-title", self.y_title),
            node("svg", *axes, *marks, role="img", aria_label=f"{self.y_title} / {self.x_title}"),
            node("span.x-title", self.x_title),
        )

    def line(self, xs: Iterable[float], ys: Iterable[float], style: str) -> Node:
        return self._stretched(f"polyline.line.{style}", zip(xs, ys, strict=True))

    def steps(self, curve: Curve, style: str) -> Node:
        """Each height holds back to the x before it, as the step sum counts it."""
        return self._stretched(f"polyline.line.{style}", _staircase(curve))

    def area(self, curve: Curve, style: str) -> Node:
        """The region under `steps`."""
        corners = _staircase(curve)
        floor = [(corners[-1][0], 0.0), (0.0, 0.0)] if corners else []
        return self._stretched(f"polygon.wash.{style}", [*corners, *floor])

    def rule(self, x1: float, y1: float, x2: float, y2: float, style: str) -> Node:
        return node(f"line.{style}", **self._at(x1, y1, "x1", "y1"), **self._at(x2, y2, "x2", "y2"))

    def block(self, x1: float, y1: float, x2: float, y2: float, style: str) -> Node:
        size = {"width": f"{self._across(x2) - self._across(x1):.2f}%", "height": f"{100 * (y2 - y1):.2f}%"}
        return node(f"rect.{style}", **self._at(x1, y2), **size)

    def dot(self, x: float, y: float, style: str) -> Node | None:
        """Nothing where the point is undefined."""
        return None if math.isnan(x + y) else node(f"circle.dot.{style}", **self._at(x, y, "cx", "cy"))

    def square(self, x: float, y: float, style: str) -> Node:
        return node(f"rect.square.{style}", **self._at(x, y))

    def label(self, x: float, y: float, text: str, style: str = "") -> Node:
        return node(f"text.{style}", text, **self._at(x, y))

    def _across(self, x: float) -> float:
        left, right = self.x_range
        return 100 * (x - left) / (right - left)

    def _at(self, x: float, y: float, x_name: str = "x", y_name: str = "y") -> dict[str, str]:
        return {x_name: f"{self._across(x):.2f}%", y_name: f"{100 * (1 - y):.2f}%"}

    def _stretched(self, selector: str, points: Iterable[tuple[float, float]]) -> Node:
        listed = (f"{self._across(x):.2f},{100 * (1 - y):.2f}" for x, y in points if not math.isnan(x + y))
        shape = node(selector, points=" ".join(listed))
        return node("svg", shape, viewBox="0 0 100 100", preserveAspectRatio="none")


def pr_plot() -> Plot:
    return Plot(tr("Recall"), tr("Precision"))


def roc_plot() -> Plot:
    return Plot(tr("False positive rate"), tr("True positive rate"))


def first_points(curve: Curve, count: int) -> Curve:
    return Curve(curve.x[:count], curve.y[:count], curve.scores[:count])


def without_dips(curve: Curve) -> Curve:
    """The same steps and the same end, without the spikes that clutter several curves on one plot."""
    kept = run_starts(curve.x)
    kept[-1:] = True
    return Curve(curve.x[kept], curve.y[kept], curve.scores[kept])


def _staircase(curve: Curve) -> list[tuple[float, float]]:
    xs = np.repeat(np.append(0, curve.x), 2)[1:-1]
    return list(zip(xs.tolist(), np.repeat(curve.y, 2).tolist(), strict=True))
