"""A card for a gap, a ghost, a switch or a fragment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from dashboard.i18n.language import tr
from dashboard.output.figures import style
from dashboard.output.pictures.canvas import Canvas, Look
from dashboard.output.pictures.outcomes import LOOKS, shape_id
from dashboard.state.view import View
from metrics.core.arrays import Ints
from metrics.detection.tracking.timelines import EventKind, Timelines, events, predicted_timelines


@dataclass(frozen=True, eq=False)
class Events:
    """A list of one kind, the longest first."""

    view: View
    kind: EventKind
    lines: Timelines
    first: Ints
    last: Ints

    @classmethod
    def of(cls, view: View, kind: EventKind) -> Events:
        return cls(view, kind, *events(view.point, kind))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def opening(self) -> Ints:
        """The place at which each opens: where a gap begins, and where a switch is counted."""
        return self.first if self.kind in ("gaps", "ghosts") else self.last

    def entry(self, at: int) -> tuple[str, str]:
        return entry_at(self.lines, int(self.opening[at]))

    def place_of(self, case: str) -> int | None:
        ids = (shape_id(row, is_truth=self.lines.is_truth) for row in self.lines.row[self.opening].tolist())
        return next((at for at, each in enumerate(ids) if each == case), None)

    def title(self, at: int) -> str:
        first, last, lines = int(self.first[at]), int(self.last[at]), self.lines
        count = last - first + 1
        if self.kind == "gaps":
            return tr("Missed for {count:,} frame", "Missed for {count:,} frames", count=count)
        if self.kind == "ghosts":
            return tr("Ghost for {count:,} frame", "Ghost for {count:,} frames", count=count)
        if self.kind == "fragments":
            lost = int(lines.frame[last] - lines.frame[first]) - 1
            return tr("Found again after {count:,} frame", "Found again after {count:,} frames", count=lost)
        found = predicted_timelines(self.view.point)
        old, new = (found.name[np.flatnonzero(found.row == lines.partner[each])[0]] for each in (first, last))
        return tr("Track {old} becomes {new}", old=old, new=new)

    def reason(self, at: int) -> str:
        lines, first, last = self.lines, int(self.first[at]), int(self.last[at])
        return tr(
            "{name} {track}, frames {first} to {last}",
            name=lines.dataset.classes[lines.side.label[lines.row[first]]],
            track=lines.name[first],
            first=lines.frame[first],
            last=lines.frame[last],
        )

    def card(self, at: int) -> dict[str, Any]:
        """A gap or a ghost is pictured at its middle, since an object that is just entering shows little."""
        lines, is_run = self.lines, self.kind in ("gaps", "ghosts")
        place = int(self.first[at] + self.last[at]) // 2 if is_run else int(self.last[at])
        row, geometry = int(lines.row[place]), self.view.evaluation.matcher.geometry
        canvas = Canvas.of(self.view, lines.dataset.images[lines.image[place]])
        look = LOOKS["fn" if lines.is_truth else "fp"] if is_run else Look("tp", style.MIXED_UP, True)
        outline = geometry.object_outline(row) if lines.is_truth else geometry.detection_outline(row)
        image, id = self.entry(at)
        shape = canvas.shape(id, lines.side.corners[row], look, outline)
        return canvas.card([shape], title=self.title(at), reason=self.reason(at), image=image)


def entry_at(lines: Timelines, place: int) -> tuple[str, str]:
    """The image and the id of a box, as the URL's `image` and `case` name them."""
    return lines.dataset.images[lines.image[place]], shape_id(int(lines.row[place]), is_truth=lines.is_truth)
