"""Who is missed in a video, as sentences."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from metrics.core.arrays import Flags
from metrics.core.fields import Fields
from metrics.core.slice_words import slice_words
from metrics.detection.point_result import PointResult
from metrics.detection.tracking.timelines import Timelines, true_timelines
from metrics.messages import Message

_VISIBILITY = re.compile("visibility|visible|occlu(ded|sion)", re.IGNORECASE)
_ENOUGH_BOXES, _LEAST_GAP = 30, 0.05


def never_found(point: PointResult) -> Message | None:
    lines = true_timelines(point)
    first, last = lines.unmatched
    if not len(first):
        return None
    values = {"tracks": len(lines.spans[0]), "frames": int(last[0] - first[0] + 1)}
    if not lines.never_found:
        return Message(
            "Every object is found at some time. The longest gap is {count:,} frame.",
            "Every object is found at some time. The longest gap is {count:,} frames.",
            count=values["frames"],
        )
    return Message(
        "Of the {tracks:,} objects in the videos, {count:,} is never found. The longest gap is {frames:,} "
        "frames.",
        "Of the {tracks:,} objects in the videos, {count:,} are never found. The longest gap is {frames:,} "
        "frames.",
        count=lines.never_found,
        **values,
    )


def time_until_found(point: PointResult) -> Message | None:
    columns = true_timelines(point).columns
    if not len(waits := columns["frames_until_found"][columns["found"] > 0]):
        return None
    if not (half := int(np.quantile(waits, 0.5, method="inverted_cdf"))):
        return Message("{share:.0%} of those that it finds are found at once.", share=np.mean(waits == 0))
    return Message(
        "Of those that it finds, half are first found within {count:,} frame.",
        "Of those that it finds, half are first found within {count:,} frames.",
        count=half,
    )


def who_is_missed(point: PointResult) -> list[Message]:
    """Who is never found, how late the others are, and how that goes with size, visibility and video."""
    lines, dataset = true_timelines(point), point.evaluation.dataset
    area, video = dataset.objects.area[lines.row], lines.videos.video[lines.image]
    sizes = {
        Message("{size} objects", size=band.word): (area >= band.low) & (area < band.high)
        for band in (point.evaluation.protocol.size_bands if dataset.in_pixels else ())
    }
    videos = {
        Message("objects in “{name}”", name=name): video == at for at, name in enumerate(lines.videos.names)
    }
    gaps = (_widest_gap(lines, groups) for groups in (sizes, _by_visibility(lines), videos))
    return [each for each in (never_found(point), time_until_found(point), *gaps) if each]


def _by_visibility(lines: Timelines) -> dict[Message, Flags]:
    said = {name: each[lines.row] for name, each in lines.side.fields.items() if _VISIBILITY.fullmatch(name)}
    shares = said.get("visibility", np.array([None])).tolist()
    if all(isinstance(each, int | float) and 0 <= each <= 1 for each in shares):
        is_hidden = np.array(shares) < 0.5
        return {Message("mostly hidden objects"): is_hidden, Message("mostly visible objects"): ~is_hidden}
    return {
        Message("objects with {slice}", slice=slice_words(((each.field, each.value),))): each.chosen
        for each in Fields(len(lines.row), said).slices([*said][:1] if len(lines.row) else ())
    }


def _widest_gap(lines: Timelines, groups: Mapping[Message, Flags]) -> Message | None:
    found = [
        (float(lines.is_matched[chosen].mean()), name)
        for name, chosen in groups.items()
        if np.count_nonzero(chosen) >= _ENOUGH_BOXES
    ]
    found.sort(key=lambda each: each[0])
    if not found or found[-1][0] - found[0][0] < _LEAST_GAP:
        return None
    (low, worst), (high, best) = found[0], found[-1]
    return Message(
        "It finds {worst} in {low:.0%} of their frames, and {best} in {high:.0%}.",
        worst=worst,
        low=low,
        best=best,
        high=high,
    )
