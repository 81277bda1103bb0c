"""Of an export with train, valid and test, the part that the detections were made on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from metrics.messages import Message, NeedsChoice, Notice, Repair, examples
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.boxes.image_paths import split_of
from metrics.readers.detection.joining.image_links import link_images

ALL_SPLITS = "all"


def splits_in(truth: Annotations) -> list[str]:
    return sorted({split for image in truth.images for split in image.splits})


def choose_split(truth: Annotations, models: Sequence[Annotations], wanted: str | None) -> Annotations:
    splits = splits_in(truth)
    if wanted == ALL_SPLITS or (
        wanted is None and all(len(image.splits) == len(splits) for image in truth.images)
    ):
        return truth
    if wanted is not None and wanted.lower() not in splits:
        raise NeedsChoice(
            Message("It has no split “{split}”.", split=wanted),
            Message("Choose among: {choices}.", choices=", ".join([*splits, ALL_SPLITS])),
            options=["split"],
            file=truth.name,
        )
    chosen = [wanted.lower()] if wanted else _joined_splits(truth, models, splits)
    keep = np.array([any(split in chosen for split in image.splits) for image in truth.images], dtype=bool)
    if keep.all() or not keep.any():
        return truth
    notice = Notice(
        "split_chosen",
        "{file}: only the {count:,} image of “{split}” is scored, out of {total:,}. Choose another split, "
        "or all, with --split.",
        "{file}: only the {count:,} images of “{split}” are scored, out of {total:,}. Choose another split, "
        "or all, with --split.",
        file=truth.name,
        count=int(keep.sum()),
        total=len(keep),
        split=", ".join(chosen),
    )
    images = [image for image, is_kept in zip(truth.images, keep, strict=True) if is_kept]
    others = [image for image, is_kept in zip(truth.images, keep, strict=True) if not is_kept]
    return (
        truth.on_images(images, np.where(keep, np.cumsum(keep) - 1, -1))
        .hinted(other_splits=others)
        .noting(notice)
    )


def _joined_splits(truth: Annotations, models: Sequence[Annotations], splits: list[str]) -> list[str]:
    """The split that holds every image that the detections join, or none where no one split does."""
    members = {split: [image for image in truth.images if split in image.splits] for split in splits}
    joined = {
        split: np.concatenate([link_images(images, model.images).index >= 0 for model in models])
        for split, images in members.items()
    }
    anywhere = np.logical_or.reduce(
        [*joined.values(), np.concatenate([link_images(truth.images, m.images).index >= 0 for m in models])]
    )
    if not anywhere.any():
        return []
    whole = [split for split in splits if (joined[split] == anywhere).all()]
    if not whole:
        is_covered = (np.logical_or.reduce(list(joined.values())) == anywhere).all()
        return [split for split in splits if joined[split].any()] if is_covered else []
    smallest = min(whole, key=lambda split: (len(members[split]), -len(split)))
    # VOC's trainval holds val, so both fit and mean the same images.
    rivals = [split for split in whole if split not in members[smallest][0].splits]
    if not rivals:
        return [smallest]
    hinted = {split for model in models for image in model.images for split in split_of(image.title)}
    if len(hinted & set(whole)) == 1:
        return list(hinted & set(whole))
    raise NeedsChoice(
        Message("The detections' images are in more than one split: {splits}.", splits=examples(whole)),
        Message("Choose one with --split."),
        options=["split"],
        repairs=[
            Repair(
                {"split": split},
                Message(
                    "“{split}” has {count:,} image.",
                    "“{split}” has {count:,} images.",
                    split=split,
                    count=len(members[split]),
                ),
            )
            for split in whole
        ],
        file=truth.name,
    )
