"""Boxes on a grid of whole units, fixed or movable."""

from __future__ import annotations

from collections.abc import Sequence

from dashboard.i18n.language import tr
from dashboard.lessons.controls import Box, Corners
from dashboard.lessons.drawing.nodes import Node, node


def canvas(size: tuple[int, int], *marks: Node | None, style: str = "") -> Node:
    width, height = size
    lines = [f"M{x} 0V{height}" for x in range(width + 1)] + [f"M0 {y}H{width}" for y in range(height + 1)]
    return node(
        f"svg.canvas.{style}",
        node("path.grid", d="".join(lines)),
        *marks,
        viewBox=f"0 0 {width} {height}",
        style=f"--columns:{width}",
    )


def rectangle(corners: Sequence[float], style: str) -> Node:
    x1, y1, x2, y2 = corners
    return node(f"rect.{style}", x=x1, y=y1, width=max(x2 - x1, 0), height=max(y2 - y1, 0))


def shared_region(first: Corners, second: Corners, style: str) -> Node:
    (x1, y1), (x2, y2) = map(max, first[:2], second[:2]), map(min, first[2:], second[2:])
    return rectangle((x1, y1, x2, y2), style)


def movable(box: Box, corners: Corners, name: str, style: str) -> Node:
    """Its parts are placed in percent, so the browser moves it by setting four attributes."""
    x1, y1, x2, y2 = corners
    handles = [
        node(
            f"circle.{part}",
            cx=f"{100 * right}%",
            cy=f"{100 * low}%",
            data_edges=f"{2 * right},{1 + 2 * low}",
        )
        for right in (0, 1)
        for low in (0, 1)
        for part in ("handle", "reach")
    ]
    return node(
        f"svg.movable.{style}",
        node("rect.frame", width="100%", height="100%"),
        node("text.name", name, y="100%" if "under" in style else 0),
        *handles,
        x=x1,
        y=y1,
        width=x2 - x1,
        height=y2 - y1,
        data_box=box.key,
        tabindex=0,
        role="application",
        aria_label=tr("{name}. Arrow keys move it; Shift and arrow keys resize it.", name=name),
    )
