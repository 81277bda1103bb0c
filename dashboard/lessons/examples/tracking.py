"""One person and two trackers: one changes her id, and the other loses sight of her."""

from __future__ import annotations

from functools import cache

import metrics
from dashboard.i18n.language import later, tr
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.nodes import Node, node

FRAMES = 20
CONTROLS = (
    Slider("switches", later("New ids that A gives her"), 0, 9, 1, 1),
    Slider("missed", later("Frames that B misses"), 0, FRAMES - 1, 1, 6),
)
Ids = tuple[int | None, ...]
"""By frame, the id of the box that is on her, if there is one."""


def ids_of(switches: int, missed: int) -> dict[str, Ids]:
    start = (FRAMES - missed + 1) // 2
    return {
        "A": tuple(1 + frame * (switches + 1) // FRAMES for frame in range(FRAMES)),
        "B": tuple(None if start <= frame < start + missed else 1 for frame in range(FRAMES)),
    }


@cache
def scores_of(ids: Ids) -> dict[str, float]:
    def frames(own: Ids) -> list[dict[str, list[object]]]:
        seen = [[] if each is None else [each] for each in own]
        return [
            {"boxes": [[0, 0, 20, 50]] * len(each), "labels": [1] * len(each), "track_ids": [*each]}
            for each in seen
        ]

    return metrics.evaluate_tracks(frames((1,) * FRAMES), {"tracker": frames(ids)})["tracker"].summary


def draw(switches: float, missed: float) -> Node:
    trackers = ids_of(round(switches), round(missed))
    scores = [scores_of(ids) for ids in trackers.values()]

    def compared(*names: str, style: str) -> Node:
        rows: list[list[layout.Part]] = [
            [name, *layout.best_marked([each[name.lower()] for each in scores])] for name in names
        ]
        return layout.table(["", *(tr("Tracker {name}", name=name) for name in trackers)], rows).named(style)

    return node(
        "div",
        layout.panel(tr("The truth: one person, in {count} frames", count=FRAMES), _strip((0,) * FRAMES)),
        *(layout.panel(tr("Tracker {name}", name=name), _strip(ids)) for name, ids in trackers.items()),
        layout.legend((tr("A box on her, with its id"), "model-0"), (tr("Missed"), "fn")),
        layout.row(
            compared("MOTA", "IDF1", style="extremes"), compared("DetA", "AssA", "HOTA", style="balance")
        ),
    )


def _strip(ids: Ids) -> Node:
    def frame(at: int, id: int | None) -> Node:
        style = "fn" if id is None else f"model-{(id - 1) % 3}" if id else "tp"
        height = 4 if id is None else 22
        shape = node("rect", x=-9, y=-height / 2, width=18, height=height, rx=3)
        label = node("text", str(id)) if id else None
        return node(f"g.document.{style}", shape, label, style=f"transform:translate({10 + 20 * at}px,12px)")

    return node("svg.canvas.bare", *map(frame, range(FRAMES), ids), viewBox=f"0 0 {20 * FRAMES} 24")
