"""The photos of frames that a file knows only by their video and number, as MOT's does."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.files.file import File

_FRAME = re.compile(r"(?:(.*)/)?(\d+)")
_NUMBER = re.compile(r"\d+$")


def frame_photos(images: Sequence[Image], photos: Sequence[File]) -> dict[int, File]:
    """By image: the one photo whose name ends in its number, in a folder that is named after its video."""
    frames = {
        (found[1] or "", int(found[2])): at
        for at, image in enumerate(images)
        if "video" in (image.fields or {}) and (found := _FRAME.fullmatch(image.name or ""))
    }
    videos, fitting = {video for video, _ in frames}, defaultdict(list)
    for photo in photos if frames else ():
        own = videos if len(videos) == 1 else videos.intersection(photo.path.split("/"))
        if len(own) == 1 and (number := _NUMBER.search(photo.stem)):
            fitting[frames.get((min(own), int(number[0])))].append(photo)
    return {at: each[0] for at, each in fitting.items() if at is not None and len(each) == 1}
