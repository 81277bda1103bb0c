"""What a write-up of detectors gains where they are trackers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dashboard.output.column_titles import heading
from dashboard.output.figures.style import Figure
from dashboard.output.figures.tracking import finding_and_following_of, hota_by_iou_of
from dashboard.state.view import View
from dashboard.write_up import Quantity
from metrics.detection.subsets.scorers import TRACK_METRICS
from metrics.detection.tracking.timelines import true_timelines
from metrics.detection.tracking.tracks import has_tracks
from metrics.messages import Message

_SHARES = ("deta", "assa", "loca", "motp")
_COUNTS: dict[str, Any] = {"id_switches": -1, "fragments": -1}
_COUNTS |= {"mostly_tracked": 1, "partly_tracked": 0, "mostly_lost": -1}
_MATCHES: dict[str, Any] = {"tp": 1, "fp": -1, "fn": -1}
"""A detector has these too, from another matching. Beside MOTA they must be the ones that it is made of."""


def quantities(view: View) -> dict[str, Quantity]:
    """Beside HOTA, MOTA and IDF1, which are metrics with intervals."""
    if "hota" not in view.metrics:
        return {}
    own = _COUNTS | (_MATCHES if view.metric in TRACK_METRICS else {})
    counts = {key: Quantity(heading(key), better, is_share=False) for key, better in own.items()}
    return {key: Quantity(heading(key)) for key in _SHARES} | counts


def figures(views: Sequence[View]) -> dict[str, Callable[[bool], Figure]]:
    if "hota" not in views[0].metrics:
        return {}
    return {"hota": lambda _: hota_by_iou_of(views), "deta_assa": lambda _: finding_and_following_of(views)}


def meaning(view: View) -> list[Message]:
    """For the summary. In a video an object is a track, and its boxes are counted apart."""
    if not has_tracks(view.evaluation.dataset):
        return []
    is_tracked = view.metric in TRACK_METRICS
    tp, fp, fn = (
        view.point.tracking[key] if is_tracked else getattr(view.point.counts, key) for key in _MATCHES
    )
    lines = [
        Message(
            "Frame by frame, it finds {tp:,} of the {boxes:,} true boxes and misses {fn:,}. "
            "False alarms: {fp:,}.",
            tp=tp,
            fp=fp,
            fn=fn,
            boxes=tp + fn,
        )
    ]
    if "hota" in view.metrics:
        followed = Message(
            "It follows {followed:,} of the {tracks:,} objects for over 80% of their frames. Identity "
            "switches: {switches:,}.",
            followed=view.point.tracking["mostly_tracked"],
            tracks=len(true_timelines(view.point).spans[0]),
            switches=view.point.tracking["id_switches"],
        )
        lines.append(followed)
    return lines


def sizes(view: View) -> list[Message]:
    if not has_tracks(view.evaluation.dataset):
        return []
    lines = true_timelines(view.point)
    text = Message(
        "The images are the frames of {count:,} video, in which the objects form {tracks:,} tracks.",
        "The images are the frames of {count:,} videos, in which the objects form {tracks:,} tracks.",
        count=len(lines.videos.names),
        tracks=len(lines.spans[0]),
    )
    return [text]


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
    lines = [text]
    if view.evaluation.dataset.has_scores:
        lines.append(
            Message("They use the boxes that score at least {confidence:g}.", confidence=view.confidence)
        )
    if view.metric in TRACK_METRICS:
        lines.append(Message("TP, FP and FN are those of MOTA's matching."))
    return lines
