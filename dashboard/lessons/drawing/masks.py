"""A true mask on a grid of pixels, and a second that the student paints over it."""

from __future__ import annotations

import numpy as np

from dashboard.i18n.language import tr
from dashboard.lessons.controls import Mask
from dashboard.lessons.drawing.boxes import canvas
from dashboard.lessons.drawing.nodes import Node, node
from metrics.core.arrays import Flags


def paintable(mask: Mask, truth: Flags, painted: Flags) -> Node:
    """A pixel has the outcome that paint would give it, so the browser only switches its class `painted`."""
    pixels = (
        node(
            f"rect.{'tp' if is_true else 'fp'}.{'painted' * bool(painted[y, x])}", x=x, y=y, width=1, height=1
        )
        for (y, x), is_true in np.ndenumerate(truth)
    )
    return node(
        "div.paintable",
        canvas(
            mask.size,
            node("g.pixels.fn", *pixels),
            node("path.outline", d=_outline(truth)),
            node("rect.cursor", width=1, height=1),
        ),
        data_mask=mask.key,
        tabindex=0,
        role="application",
        aria_label=tr("Your mask. Arrow keys move, Space paints or erases, and Shift and arrow keys go on."),
    )


def _outline(mask: Flags) -> str:
    """The edges between a pixel of the mask and one outside it."""
    upright = np.argwhere(np.diff(mask, axis=1, prepend=False, append=False))
    level = np.argwhere(np.diff(mask, axis=0, prepend=False, append=False))
    return "".join([*(f"M{x} {y}v1" for y, x in upright), *(f"M{x} {y}h1" for y, x in level)])
