"""Frames are the same by their video and number, whether a tool writes clip/7, clip_7.txt or 000007.jpg."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Ints
from metrics.detection.tracking.tracks import is_track_field
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.image_paths import folders, stem
from metrics.readers.files.file import File
from metrics.readers.files.sources import VIDEO_FORMATS

_NUMBERED = re.compile(r"(.*?)[-_ .]?(?:frame[-_ ]?)?(\d{1,15})", re.DOTALL)


class Frame(NamedTuple):
    video: str
    """Empty where its name does not say."""
    number: int


def frame_of(name: str) -> Frame | None:
    found = _NUMBERED.fullmatch(stem(name).casefold())
    return found and Frame(found[1] or "".join(folders(name)[-1:]), int(found[2]))


def is_video(truth: Annotations) -> bool:
    return any(map(is_track_field, truth.fields))


def link_frames(truth: Sequence[Image], others: Sequence[str]) -> Ints:
    """For each of these names, the truth's frame or -1. A lone video on both sides need not share a name."""
    ours, theirs = [frame_of(each.title) for each in truth], list(map(frame_of, others))
    videos = [{each.video for each in side if each} for side in (ours, theirs)]
    if all(len(each) == 1 for each in videos):
        ours, theirs = ([each and each._replace(video="") for each in side] for side in (ours, theirs))
    places: list[dict[Frame | None, list[int]]] = [defaultdict(list), defaultdict(list)]
    for place, side in zip(places, (ours, theirs), strict=True):
        for at, frame in enumerate(side):
            place[frame].append(at)
    is_clear = (each and len(places[0][each]) == len(places[1][each]) == 1 for each in theirs)
    return np.array(
        [places[0][f][0] if clear else -1 for f, clear in zip(theirs, is_clear, strict=True)], int
    )


def frames_in_files(images: Sequence[Image], files: Sequence[File]) -> dict[int, tuple[File, int]]:
    """By image: the video file that is named after its video, and its place there, from 0."""
    videos = {file.stem.casefold(): file for file in files if file.suffix in VIDEO_FORMATS}
    frames = {
        at: each for at, image in enumerate(images if videos else ()) if (each := frame_of(image.title))
    }
    if len(videos) == len(named := {each.video for each in frames.values()}) == 1:
        videos = dict(zip(named, videos.values(), strict=True))
    first = int(all(each.number for each in frames.values()))
    return {
        at: (videos[each.video], each.number - first) for at, each in frames.items() if each.video in videos
    }
