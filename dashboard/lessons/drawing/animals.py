"""A cat and a dog, drawn here because emoji differ from one computer to the next."""

from __future__ import annotations

from dashboard.lessons.controls import Corners
from dashboard.lessons.drawing.nodes import Node, node

_EYES = "M37 52v4M63 52v4"
_HEADS = {
    "cat": "M18 48L17 14L39 29Q50 26 61 29L83 14L82 48Q90 88 50 88Q10 88 18 48Z",
    "dog": "M30 24Q50 14 70 24Q92 22 95 58Q92 72 79 62Q78 90 50 90Q22 90 21 62Q8 72 5 58Q8 22 30 24Z",
}
_FEATURES = {
    "cat": "M47 65h6l-3 4zM50 69q-3 7-9 4M50 69q3 7 9 4M28 66L6 62M28 72L8 78M72 66L94 62M72 72L92 78",
    "dog": "M30 24Q20 44 21 62M70 24Q80 44 79 62M44 65h12l-6 6zM50 71v5M39 76q11 7 22 0",
}


def face(animal: str, corners: Corners, style: str) -> Node:
    x1, y1, x2, y2 = corners
    return node(
        f"svg.animal.{style}",
        node("path.head", d=_HEADS[animal]),
        node("path", d=_EYES + _FEATURES[animal]),
        x=x1,
        y=y1,
        width=x2 - x1,
        height=y2 - y1,
        viewBox="-12 -22 124 124",
    )
