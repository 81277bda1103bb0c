"""Which frame of which video each image is, and which track each box belongs to."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core.arrays import Ints, Values, run_starts, stable_order
from metrics.core.fields import name_of
from metrics.core.groups import is_video
from metrics.core.natural_order import natural_key
from metrics.detection.dataset import ALL_CLASSES, Boxes, Dataset
from metrics.messages import InputError, Message, examples

NO_TRACK = -1
_TRACK = re.compile(r"track(er|ing)?[-_ ]?(id|no|number|index)?|轨迹(编号|id)?|跟踪(编号|id)", re.IGNORECASE)
_FRAME = re.compile(r"frame[-_ ]?(id|no|number|index|idx)?|帧(号|编号)?", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)(\d{1,15})(\.[a-z]\w{1,4})?", re.IGNORECASE | re.DOTALL)
_UNTRACKED = frozenset({"", "-1", "nan", "None"})


@dataclass(frozen=True, eq=False)
class Videos:
    """By image: its video, its frame's number, and its place in time."""

    names: tuple[str, ...]
    video: Ints
    frame: Ints

    @cached_property
    def in_order(self) -> Ints:
        """The images, video by video and frame by frame."""
        return np.lexsort((self.frame, self.video))

    @cached_property
    def place(self) -> Ints:
        return np.argsort(self.in_order)

    def images_of(self, video: int) -> Ints:
        return self.in_order[self.video[self.in_order] == video]


@dataclass(frozen=True, eq=False)
class Tracks:
    """One side's. A track has one video and one class, since classes are scored apart."""

    of_row: Ints
    """By box, its track, or `NO_TRACK`."""
    names: Values
    """By track, the id that the file gives it."""
    repeats: Ints
    """The boxes whose track is in their frame already."""


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def videos_of(dataset: Dataset) -> Videos | None:
    """None unless the truth has tracks, and every image is a numbered frame."""
    if _track_ids(dataset.objects) is None:
        return None
    numbers = _frame_numbers(dataset)
    if not all(numbers):
        return None
    column = next((column for name, column in dataset.image_fields.items() if is_video(name)), None)
    numbered = map(_NUMBERED.fullmatch, dataset.images)
    stems = (each[1].rstrip("/\\-_. ") if each else "" for each in numbered)
    keys = [each or "video" for each in (stems if column is None else map(name_of, column))]
    names = sorted(set(keys), key=natural_key)
    code = {name: at for at, name in enumerate(names)}
    videos = Videos(tuple(names), np.array([code[key] for key in keys]), np.array(numbers, dtype=np.int64))
    order = videos.in_order
    are_frames = (run_starts(videos.video[order]) | run_starts(videos.frame[order])).all()
    return videos if are_frames else None


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def true_tracks(dataset: Dataset) -> Tracks | None:
    return _tracks(dataset.objects, videos_of(dataset))


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def predicted_tracks(dataset: Dataset) -> Tracks | None:
    if not true_tracks(dataset):
        return None
    if not len(dataset.predictions):
        nothing = np.zeros(0, dtype=int)
        return Tracks(nothing, nothing.astype(object), nothing)
    return _tracks(dataset.predictions, videos_of(dataset))


def has_tracks(dataset: Dataset) -> bool:
    """Whether the truth's objects can be followed."""
    truth = true_tracks(dataset)
    return truth is not None and not len(truth.repeats)


def is_tracker(dataset: Dataset) -> bool:
    """Whether both sides' can."""
    found = predicted_tracks(dataset)
    return has_tracks(dataset) and found is not None and not len(found.repeats)


def are_trackers(datasets: Iterable[Dataset]) -> bool:
    """A model without a box may be either, and goes with the others."""
    listed = list(datasets)
    return all(map(is_tracker, listed)) and any(len(each.predictions) for each in listed)


def checked_tracks(dataset: Dataset, *, is_truth: bool) -> Tracks:
    """Detection needs no tracks, so their faults are raised only where they are asked for."""
    side = dataset.objects if is_truth else dataset.predictions
    tracks = true_tracks(dataset) if is_truth else predicted_tracks(dataset)
    if tracks is None and _track_ids(side) is not None and videos_of(dataset) is None:
        lacking = [name for name, n in zip(dataset.images, _frame_numbers(dataset), strict=True) if not n]
        raise InputError(
            Message(
                "It has track ids, but these images have no frame number: {names}.", names=examples(lacking)
            )
            if lacking
            else Message("It has track ids, but its images are not the numbered frames of videos."),
            Message("Give each image a video and a frame, or end its name in the frame's number."),
            file=side.origin.name,
        )
    if tracks is None:
        raise InputError(
            Message("It has no track ids, so it cannot be scored as tracking."),
            Message("Give files with a track id for each box, or score these as detections."),
            file=side.origin.name,
        )
    for row in tracks.repeats[:1].tolist():
        file, place = side.origin.of(row)
        raise InputError(
            Message(
                "Track {track} is in frame {frame} twice.",
                track=tracks.names[tracks.of_row[row]],
                frame=dataset.images[side.image[row]],
            ),
            Message("Give each box of a frame its own track id."),
            file=file,
            place=place,
        )
    return tracks


def is_track_field(name: str) -> bool:
    return bool(_TRACK.fullmatch(name))


def is_frame_field(name: str) -> bool:
    return bool(_FRAME.fullmatch(name))


def _frame_numbers(dataset: Dataset) -> list[str]:
    """By image, from a field or else from the end of its name. Empty where it has none."""
    stated = next((column for name, column in dataset.image_fields.items() if is_frame_field(name)), None)
    if stated is None:
        return [each[2] if each else "" for each in map(_NUMBERED.fullmatch, dataset.images)]
    return [each if each and each.isdecimal() else "" for each in map(name_of, stated)]


def _track_ids(side: Boxes) -> Values | None:
    return next((column for name, column in side.fields.items() if is_track_field(name)), None)


def _tracks(side: Boxes, videos: Videos | None) -> Tracks | None:
    if videos is None or (column := _track_ids(side)) is None:
        return None
    cells = [each if isinstance(each, int | float | str) else None for each in column.tolist()]
    spelled = {cell: name_of(cell) for cell in set(cells)}
    names = sorted(set(spelled.values()) - _UNTRACKED, key=natural_key)
    number = {name: at for at, name in enumerate(names)}
    code = {cell: number.get(name, NO_TRACK) for cell, name in spelled.items()}
    ids = np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))
    rows = np.flatnonzero((ids != NO_TRACK) & (side.label != ALL_CLASSES))
    if not len(rows):
        return None
    image, classes = side.image[rows], int(side.label.max()) + 1
    keys, track = np.unique(
        (videos.video[image] * classes + side.label[rows]) * len(names) + ids[rows], return_inverse=True
    )
    sightings = track * len(videos.frame) + image
    order = stable_order(sightings)
    repeats = np.sort(rows[order[~run_starts(sightings[order])]])
    # A detector that has to fill the column writes one number throughout.
    if len(names) == 1 and len(repeats) > len(rows) / 10:
        return None
    of_row = np.full(len(side), NO_TRACK)
    of_row[rows] = track
    return Tracks(of_row, np.array(names, dtype=object)[keys % len(names)], repeats)
