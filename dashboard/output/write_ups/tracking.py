"""What a write-up of detectors gains where they are trackers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dashboard.output.column_titles import heading
from dashboard.output.figures.style import Figure
from dashboard.output.figures.tracking import finding_and_following_of, hota_by_iou_of
from dashboard.state.view import View
from dashboard.write_up import Quantity
from metrics.messages import Message

_SHARES = ("deta", "assa", "loca", "motp")
_COUNTS: dict[str, Any] = {"id_switches": -1, "fragments": -1, "mostly_tracked": 1, "mostly_lost": -1}


def quantities(view: View) -> dict[str, Quantity]:
    """Beside HOTA, MOTA and IDF1, which are metrics with intervals."""
    if "hota" not in view.metrics:
        return {}
    counts = {key: Quantity(heading(key), better, is_share=False) for key, better in _COUNTS.items()}
    return {key: Quantity(heading(key)) for key in _SHARES} | counts


def figures(views: Sequence[View]) -> dict[str, Callable[[bool], Figure]]:
    if "hota" not in views[0].metrics:
        return {}
    return {"hota": lambda _: hota_by_iou_of(views), "deta_assa": lambda _: finding_and_following_of(views)}


def methods(view: View) -> list[Message]:
    if "hota" not in view.metrics:
        return []
    text = Message(
        "HOTA is averaged over the 19 thresholds from 0.05 to 0.95, and MOTA and IDF1 are taken at {overlap} "
        "{iou:g}, as in TrackEval and with no cap on the boxes. Videos are combined by their counts, and "
        "classes by their mean.",
        overlap=view.protocol.overlap_name,
        iou=view.iou,
    )
    return [text]
