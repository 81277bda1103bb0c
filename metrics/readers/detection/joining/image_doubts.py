"""Signs that the two sides are not about the same images, though they join."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from metrics.core.arrays import Ints
from metrics.messages import (
    InputError,
    Message,
    NeedsChoice,
    Notice,
    Repair,
    Settings,
    choose_among,
    examples,
)
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.image_paths import stem_key, value_key
from metrics.readers.detection.joining.frame_links import Frame, frame_of, is_video
from metrics.readers.detection.joining.shared_images import image_links, with_offset

_AS_IT_IS = Message("Score the file as it is.")
_EVERYTHING = Repair({"score_images": "all"}, _AS_IT_IS)
_LABELLED = Repair({"score_images": "labelled"}, Message("Only the images that have labels are scored."))
# Of the mean IoU of the confident detections with their nearest objects.
_SURE_CLOSENESS = 0.5
_LEAST_CLOSENESS = 0.35
_CLEARLY_CLOSER = 0.03
_FEWEST_IMAGES = 5
_SURE_THERE_TOO = 0.3


def check_offset(
    truth: Annotations, model: Annotations, index: Ints, now: float, closeness: Callable[[Ints], float]
) -> None:
    """One tool counts images or frames from 0, and another from 1. `model` has its own images yet.

    `closeness` gives the fit of another index. Frames that are one off still fit well, but one is left over.
    """
    if model.options.image_offset is not None or model.hints.is_unnamed or len(model.images) < 2:
        return
    has_the_same_images = np.array_equal(np.sort(index), np.arange(len(truth.images)))
    if has_the_same_images:
        return
    # Objects move so little in one frame that the fit cannot be relied on to show it.
    by_numbers, by_ends = 0, list[int]()
    if is_video(truth):
        frames = [frame_of(image.title) for image in truth.images]
        by_numbers, by_ends = (
            _offset_by_first_frames(frames, model, index),
            _offsets_by_ends(frames, model, index),
        )
    if now >= _SURE_CLOSENESS and not (by_numbers or by_ends or _is_end_unjoined(model, index)):
        return
    fits = {0: now}
    for offset in (1, -1):
        with suppress(InputError):
            moved = image_links(truth, with_offset(truth, model, offset)).index
            if 2 * np.count_nonzero((moved >= 0) & (moved != index)) > len(index):
                fits[offset] = closeness(moved)
    best = by_numbers if by_numbers and by_numbers in fits else max(fits, key=fits.__getitem__)
    margin = 0 if best in by_ends else _CLEARLY_CLOSER
    if best and (best == by_numbers or fits[best] >= max(now + margin, _LEAST_CLOSENESS)):
        repairs = [
            Repair(
                {"image_offset": offset},
                Message(
                    "Joined so, confident boxes overlap the truth by {iou:.2f} on average.", iou=fits[offset]
                ),
            )
            for offset in (best, 0)
        ]
        raise choose_among(
            Message("Its image numbers seem to be one off the truth's."), repairs, file=model.name
        )


def check_numbering(truth: Annotations, model: Annotations, index: Ints) -> None:
    """For boxes that miss. Some tools number the photos themselves, in whatever order they find them."""
    has_only_ids = not any(image.name for image in model.images) and any(image.id for image in truth.images)
    if model.options.image_offset is None and has_only_ids and (index < 0).any():
        keep = Repair({"image_offset": 0}, _AS_IT_IS)
        raise NeedsChoice(
            Message(
                "Its image ids do not seem to be the truth's: few boxes match, and the truth lacks {names}.",
                names=examples(model.images[at].title for at in np.flatnonzero(index < 0).tolist()),
            ),
            Message(
                "Export again with the truth's ids or with file names, or score it as it is with {keep}.",
                keep=Settings(keep.changes),
            ),
            options=["image_offset"],
            repairs=[keep],
            file=model.name,
        )


def check_coverage(truth: Annotations, model: Annotations, index: Ints) -> list[Notice]:
    """For a model that matches where it can: most images have no labels, or it ran on few of them.

    Both sides are on the shared images. Once all are chosen, the first is still worth a notice.
    """
    is_labelled, is_named = (np.zeros(len(truth.images), dtype=bool) for _ in range(2))
    is_labelled[truth.image] = is_named[index[index >= 0]] = True
    is_open = truth.options.score_images is None
    unnamed = int((is_labelled & ~is_named).sum())
    if is_open and unnamed > max(is_labelled.sum() / 2, 2 * _FEWEST_IMAGES):
        problem = Message(
            "It says nothing of {count:,} of the {total:,} images that have objects, so the model may have "
            "run on a subset.",
            count=unnamed,
            total=int(is_labelled.sum()),
        )
        subset = Message(
            "Right only if the model never saw the others. If it found nothing there, they are misses."
        )
        raise choose_among(
            problem, [_EVERYTHING, Repair({"score_images": "detected"}, subset)], file=model.name
        )
    if 2 * is_labelled.sum() >= len(is_labelled):
        return []
    best = np.full(len(is_labelled), -np.inf)
    np.maximum.at(best, model.image, 1 if model.score is None else model.score)
    seen = best[is_labelled & np.isfinite(best)]
    is_sure = best >= (np.median(seen) if len(seen) else np.inf)
    with_labels, without = is_sure[is_labelled], is_sure[~is_labelled]
    if (
        without.sum() < max(with_labels.sum(), _FEWEST_IMAGES)
        or without.mean() < _SURE_THERE_TOO * with_labels.mean()
    ):
        return []
    problem = Message(
        "{count:,} of its {total:,} images have no labels, and a model is sure of objects on {sure:,} of "
        "those. They may never have been labelled.",
        count=len(without),
        total=len(is_labelled),
        sure=int(without.sum()),
    )
    if is_open:
        raise unlabelled_question(problem, truth.name)
    notice = Notice(
        "images_unlabelled",
        "{file}: {problem} To score the others alone, set {option}.",
        file=truth.name,
        problem=problem,
        option=Settings(_LABELLED.changes),
    )
    return [notice]


def unlabelled_question(problem: Message, truth: str) -> NeedsChoice:
    return choose_among(problem, [_LABELLED, _EVERYTHING], file=truth)


def _offset_by_first_frames(frames: Sequence[Frame | None], model: Annotations, index: Ints) -> int:
    """1 where only the model has a frame 0; -1 where it has nothing there, and one frame too many."""
    has_boxes = np.bincount(model.image, minlength=len(index)) > 0
    ours = [frame_of(model.images[at].title) for at in np.flatnonzero(has_boxes).tolist()]
    left = [frame_of(model.images[at].title) for at in np.flatnonzero(has_boxes & (index < 0)).tolist()]
    if not (left and all(ours)):
        return 0
    theirs = {frame.number for frame in frames if frame}
    has_zero = any(frame and not frame.number for frame in ours)
    if has_zero and 0 not in theirs and 1 in theirs:
        return 1
    videos = [frame.video for frame in left if frame]
    return -1 if 0 in theirs and not has_zero and len(set(videos)) == len(videos) else 0


def _offsets_by_ends(frames: Sequence[Frame | None], model: Annotations, index: Ints) -> list[int]:
    """Those that the videos' ends hint at. Many trackers write nothing for their first frames."""
    last = {frame.video: frame for frame in sorted(filter(None, frames))}
    used = index[np.unique(model.image)]
    found = {frames[at] for at in used[(used >= 0) & (used < len(frames))].tolist()}
    counts_from_zero = any(frame and not frame.number for frame in frames)
    has_one_over = 0 < np.count_nonzero(used < 0) <= len(last)
    starts_late = all(frame and frame.number for frame in found)
    ends_early = found.isdisjoint(last.values())
    hints = {1: ends_early and not counts_from_zero, -1: starts_late and (counts_from_zero or has_one_over)}
    return [offset for offset, is_hinted in hints.items() if is_hinted]


def _is_end_unjoined(model: Annotations, index: Ints) -> bool:
    """Whether an image numbered 0, or a lone other number, is left over."""
    left = [
        value_key(stem_key(model.images[at].id or model.images[at].title))
        for at in np.flatnonzero(index < 0).tolist()
    ]
    return "0" in left or (0 < len(left) <= len(index) / 2 and None not in left)
