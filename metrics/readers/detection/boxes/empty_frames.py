"""A table of tracks has no row for a frame without objects, though a box there is a false alarm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.files import limits


def with_empty_frames(images: Sequence[Image], file: str) -> list[Image]:
    """Those between each video's first and last. Where only every so many is labelled, none are added."""
    videos: defaultdict[str, dict[int, Image]] = defaultdict(dict)
    for image in images:
        video, slash, number = image.title.rpartition("/")
        if not number.isdecimal():
            return list(images)
        videos[video + slash][int(number)] = image
    whole = list(images)
    for video, frames in videos.items():
        if 2 * sum(number + 1 in frames for number in frames) < len(frames):
            continue
        limits.check_unpacked(0, len(whole) + max(frames) - min(frames), file)
        first = frames[min(frames)]
        about = {key: value for key, value in (first.fields or {}).items() if key == "video"}
        absent = (number for number in range(min(frames), max(frames)) if number not in frames)
        whole += [first._replace(name=f"{video}{number}", id=None, fields=about) for number in absent]
    return whole
