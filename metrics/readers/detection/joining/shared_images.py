"""The one list of images that the truth and all models are scored on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Ints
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
from metrics.readers.detection.boxes.annotations import Annotations, Image, Reading
from metrics.readers.detection.boxes.image_paths import (
    base_name,
    folders,
    stem_key,
    value_key,
    without_label_suffix,
)
from metrics.readers.detection.boxes.values import whole_number
from metrics.readers.detection.joining.evidence import Evidence
from metrics.readers.detection.joining.frame_links import frame_of, is_video, link_frames
from metrics.readers.detection.joining.image_links import ImageLinks, link_by, link_images
from metrics.readers.detection.joining.scales import as_fractions

_SUBSET_SHARE = 0.2
_TINY_SHARE = 0.1
_CLEARLY_CLOSER = 0.05


@dataclass(frozen=True)
class SharedImages:
    titles: tuple[str, ...]
    truth: Annotations
    models: list[Annotations]
    indexes: list[Ints]
    """For each model, where each of its images is in the list, or -1."""
    chance_errors: list[InputError | None]
    """For a model that shares so few images that it may be by chance, the error if its boxes miss too."""


def share_images(truth: Annotations, models: Sequence[Annotations]) -> SharedImages:
    images = list(truth.images)
    models = [
        _in_stated_sizes(with_offset(truth, model, model.options.image_offset or 0)) for model in models
    ]
    indexes, notices, chance_errors = [], [], []
    for model in models:
        links = image_links(truth, model)
        index = links.index.copy()
        chance_errors.append(_chance_error(truth, model, int((index >= 0).sum())))
        notices.append(_rule_notices(truth, model, links) + _unjoined_videos(truth, model, index))
        if not truth.hints.lists_empty_images and (index < 0).any():
            notices[-1] += _add_empty_images(images, truth, model, index)
        indexes.append(index)
    is_scored = _scored_images(truth, len(images), indexes)
    order = [at for at in _tie_order(images) if is_scored[at]]
    position = np.full(len(images) + 1, -1)
    position[order] = np.arange(len(order))
    ordered = [images[at] for at in order]
    moved = []
    for model, index, noted in zip(models, indexes, notices, strict=True):
        noted += _unlisted_notices(model, index) + _size_notices(images, model, index)
        moved.append(model.on_images(ordered, position[index]).noting(*noted))
    chosen = Notice(
        "images_chosen",
        "{file}: {count:,} image of {total:,} is scored, as --score-images says.",
        "{file}: {count:,} images of {total:,} are scored, as --score-images says.",
        file=truth.name,
        count=len(order),
        total=len(images),
    )
    placed = truth.on_images(ordered, position[: len(truth.images)]).noting(*[chosen] * (not is_scored.all()))
    moved = [model.noting(*_subset_notices(placed, model)) for model in moved]
    # The list is shared, so every side sees the sizes that any side gave.
    for model, index in zip(models, indexes, strict=True):
        for image, at in zip(model.images, position[index].tolist(), strict=True):
            if at >= 0 and image.width > 0 and not ordered[at].width > 0:
                ordered[at] = ordered[at]._replace(width=image.width, height=image.height)
    return SharedImages(
        _unique_titles(ordered), placed, moved, [position[each] for each in indexes], chance_errors
    )


def with_offset(truth: Annotations, model: Annotations, offset: int) -> Annotations:
    """Added to each image's id, and to a name that is a number. A video's frame need only end in one."""

    def moved(text: str | None) -> str | None:
        if text and are_frames and (frame := frame_of(text)):
            return f"{frame.video}/{frame.number + offset}".lstrip("/")
        if text is None or (number := value_key(stem_key(text))) is None or len(number) > 18:
            return text
        folder, slash, _ = text.replace("\\", "/").rpartition("/")
        return f"{folder}{slash}{int(number) + offset}"

    if not offset:
        return model
    are_frames = is_video(truth)
    return model.changed(
        images=[each._replace(name=moved(each.name), id=moved(each.id)) for each in model.images]
    )


def _in_stated_sizes(model: Annotations) -> Annotations:
    """As fractions of the sizes that its own file gives, which the truth's sizes then replace."""
    if model.options.box_scale != "stated" or model.is_normalised:
        return model
    sizes = np.array([image[2:4] for image in model.images], dtype=float).reshape(-1, 2)
    if np.isnan(sizes[model.image]).any():
        problem = Message("It does not state the size of every image that has boxes.")
        raise NeedsChoice(
            problem, Message("Choose another scale (--box-scale)."), options=["box_scale"], file=model.name
        )
    return as_fractions(model, sizes)


def _scored_images(truth: Annotations, count: int, indexes: Sequence[Ints]) -> Flags:
    which, every = truth.options.score_images, np.arange(count)
    kept = [truth.image] if which == "labelled" else indexes if which == "detected" else []
    is_scored = np.logical_and.reduce([np.ones(count, dtype=bool), *(np.isin(every, each) for each in kept)])
    if count and not is_scored.any():
        problem, remedy = (
            Message("No image is left to score."),
            Message("Choose other images (--score-images)."),
        )
        raise NeedsChoice(problem, remedy, options=["score_images"], file=truth.name)
    return is_scored


def _chance_error(truth: Annotations, model: Annotations, shared: int) -> InputError | None:
    if shared >= _TINY_SHARE * min(len(truth.images), len(model.images)):
        return None
    return InputError(
        Message(
            "It shares only {shared:,} of its {ours:,} images with the truth's {theirs:,}, and its boxes do "
            "not match there, so the two look like different data sets.",
            shared=shared,
            ours=len(model.images),
            theirs=len(truth.images),
        ),
        Message("Check that both are of the same images, under the same names or ids."),
        file=model.name,
    )


def image_links(truth: Annotations, model: Annotations) -> ImageLinks:
    if model.hints.is_unnamed or truth.hints.is_unnamed:
        return _by_position(truth, model)
    rule = model.options.join_by
    links = link_by(rule, truth.images, model.images) if rule else link_images(truth.images, model.images)
    if rule is None and (links.clashes or not links.joined) and is_video(truth):
        frames = ImageLinks(link_frames(truth.images, [image.title for image in model.images]), "name")
        links = frames if frames.joined else links
    if rule is None and links.rule == "id":
        _check_against_names(truth, model, links)
    if links.clashes:
        _check_sequences(truth, model)
        raise InputError(
            Message(
                "Images share a name, and neither ids nor folders tell them apart: {names}.",
                names=examples(links.clashes, 6),
            ),
            Message("Give each image its own name, or use the same folders on both sides."),
            file=model.name,
        )
    if model.images and not links.joined:
        raise InputError(
            Message(
                "None of its images is in the ground truth. It has {ours}; the truth has {theirs}.",
                ours=examples((image.title for image in model.images), 3),
                theirs=examples((image.title for image in truth.images), 3) or "–",
            ),
            Message("Check that both are of the same images, under the same names or ids."),
            file=model.name,
        )
    return links


def _check_sequences(truth: Annotations, model: Annotations) -> None:
    """Frame numbers start again in each sequence, so only the sequences' names can join several."""
    theirs, ours = (
        {str(image.fields["video"]) for image in side.images if image.fields and "video" in image.fields}
        for side in (truth, model)
    )
    if ours and theirs and ours.isdisjoint(theirs):
        raise InputError(
            Message(
                "None of its sequences is in the ground truth. It has {ours}; the truth has {theirs}.",
                ours=examples(sorted(ours), 3),
                theirs=examples(sorted(theirs), 3),
            ),
            Message(
                "Give the same sequences on both sides, and name each file or folder after its sequence."
            ),
            file=model.name,
        )


def _unjoined_videos(truth: Annotations, model: Annotations, index: Ints) -> list[Notice]:
    """A video that is left over on each side is likely one video under two names."""
    if not is_video(truth) or truth.options.score_images == "detected":
        return []

    def left_over(side: Annotations, joined: Ints) -> list[str]:
        videos = [str((image.fields or {}).get("video", "")) for image in side.images]
        return sorted({*videos} - {"", *(videos[at] for at in joined.tolist())})

    theirs, ours = left_over(truth, index[index >= 0]), left_over(model, np.flatnonzero(index >= 0))
    if ours and theirs and model.options.image_offset is None:
        keep = Repair({"image_offset": 0}, Message("Score the file as it is."))
        raise NeedsChoice(
            Message(
                "The truth has no video {ours}, and it has nothing for the truth's {theirs}.",
                ours=examples(ours, 3),
                theirs=examples(theirs, 3),
            ),
            Message(
                "Name each file after its video, or score it as it is with {keep}.",
                keep=Settings(keep.changes),
            ),
            options=["image_offset"],
            repairs=[keep],
            file=model.name,
        )
    notice = Notice(
        "videos_missing",
        "{file} has nothing for these videos, whose objects count as misses: {names}.",
        file=model.name,
        names=examples(theirs),
    )
    return [notice] if theirs else []


def _check_against_names(truth: Annotations, model: Annotations, by_id: ImageLinks) -> None:
    """YOLOv5 writes a file's stem as its id, which may also be the id of another image."""
    numbered = [image for image in truth.images[:: len(truth.images) // 50 + 1] if image.name]
    if all(value_key(stem_key(image.title)) in (None, image.id) for image in numbered):
        return
    by_name = link_by("name", truth.images, model.images)
    if by_name.clashes or not by_name.joined or truth.is_normalised != model.is_normalised:
        return
    readings = [Reading(side.options.box_format or side.hints.layouts[0], "last") for side in (truth, model)]
    fit = {
        rule: Evidence(truth, model.on_images(truth.images, links.index), None).overlaps(*readings).closeness
        for rule, links in (("name", by_name), ("id", by_id))
    }
    if fit["name"] > fit["id"] + _CLEARLY_CLOSER:
        repairs = [
            Repair(
                {"join_by": rule},
                Message(
                    "Joined so, confident boxes overlap the truth by {iou:.2f} on average.", iou=closeness
                ),
            )
            for rule, closeness in fit.items()
        ]
        problem = Message("Its image ids fit the truth's ids, and the truth's file names better.")
        raise choose_among(problem, repairs, file=model.name)


def _by_position(truth: Annotations, model: Annotations) -> ImageLinks:
    if not (truth.hints.is_list and model.hints.is_list):
        raise InputError(
            Message("Entries without an “image_id” join by position, and the other side is not a list."),
            Message("Add “image_id” or “file_name” to each entry."),
        )
    if len(truth.images) != len(model.images):
        raise InputError(
            Message(
                "Entries without an “image_id” join by position, which needs two lists of one length. "
                "The truth's length is {truth:,} and the detections' is {detections:,}.",
                truth=len(truth.images),
                detections=len(model.images),
            ),
            Message("Give an entry for every image on both sides, or add “image_id” to each."),
        )
    return ImageLinks(np.arange(len(model.images)), "id")


def _add_empty_images(
    images: list[Image], truth: Annotations, model: Annotations, index: Ints
) -> list[Notice]:
    """Append the images that have no label file, once for all models."""
    listed = len(truth.images)
    added = {(stem_key(image.title), folders(image.title)[-1:]): at for at, image in enumerate(images)}
    by_stem = {stem_key(image.title): at for at, image in enumerate(images[listed:], listed)}
    missing = np.flatnonzero(
        (index < 0) & (link_images(truth.hints.other_splits, model.images).index < 0)
    ).tolist()
    repeats = Counter(stem_key(model.images[at].title) for at in missing)
    for at in missing:
        image = model.images[at]
        key = stem_key(image.title)
        known = by_stem.get(key) if repeats[key] == 1 else added.get((key, folders(image.title)[-1:]))
        index[at] = len(images) if known is None else known
        if known is None:
            images.append(Image(image.title, None, image.width, image.height))
    count = int(np.isin(model.image, missing).sum())
    notice = Notice(
        "images_without_labels",
        "{file}: an image with no label file counts as empty, as in YOLO, so {count:,} detection is a false "
        "positive. It is on {images}: {names}.",
        "{file}: an image with no label file counts as empty, as in YOLO, so {count:,} detections are false "
        "positives. They are on {images}: {names}.",
        file=model.name,
        count=count,
        images=Message("{count:,} image", "{count:,} images", count=len(missing)),
        names=examples(model.images[at].title for at in missing),
    )
    return [notice] if count else []


def _tie_order(images: Sequence[Image]) -> list[int]:
    ids = [whole_number(image.id or image.title) for image in images]
    if None in ids:
        return sorted(range(len(images)), key=lambda at: images[at].title)
    return sorted(range(len(images)), key=lambda at: (ids[at], images[at].title))


def _unique_titles(images: Sequence[Image]) -> tuple[str, ...]:
    """Without folders, where the names need none to differ."""
    titles = [without_label_suffix(image.title) for image in images]
    short = tuple(base_name(title) or title for title in titles)
    if len(set(short)) == len(short):
        return short
    counts = Counter(titles)
    return tuple(title if counts[title] == 1 else f"{title} (#{at})" for at, title in enumerate(titles, 1))


def _rule_notices(truth: Annotations, model: Annotations, links: ImageLinks) -> list[Notice]:
    if links.rule != "id to name":
        return []
    at = int((links.index >= 0).argmax())
    if not any(
        each.isdigit() for each in (stem_key(model.images[at].title), truth.images[links.index[at]].title)
    ):
        return []
    notice = Notice(
        "ids_joined_to_names",
        "{file}: image ids on one side are joined to names on the other, such as {ours} to {theirs}.",
        file=model.name,
        ours=model.images[at].title,
        theirs=truth.images[links.index[at]].title,
    )
    return [notice]


def _unlisted_notices(model: Annotations, index: Ints) -> list[Notice]:
    if (index >= 0).all():
        return []
    left_out = model.image[index[model.image] < 0]
    images = np.unique(left_out)
    notice = Notice(
        "images_not_in_truth",
        "{file}: {count:,} detection is left out, because it is on {images} that the truth does not list: "
        "{names}.",
        "{file}: {count:,} detections are left out, because they are on {images} that the truth does not "
        "list: {names}.",
        file=model.name,
        count=len(left_out),
        images=Message("{count:,} image", "{count:,} images", count=len(images)),
        names=examples(model.images[at].title for at in images),
    )
    return [notice] if len(left_out) else []


def _size_notices(images: Sequence[Image], model: Annotations, index: Ints) -> list[Notice]:
    rows = [
        row
        for row, (image, at) in enumerate(zip(model.images, index.tolist(), strict=True))
        if at >= 0 and abs(image.width - images[at].width) + abs(image.height - images[at].height) > 2
    ]
    differing = (
        [model.images[row].title for row in np.intersect1d(rows, model.image).astype(int)] if rows else []
    )
    is_open = not (model.is_normalised or model.options.box_scale or model.hints.is_from_version_1)
    if differing and is_open:
        problem = Message(
            "{count:,} image has another size than in the truth, so the boxes may be on another scale: "
            "{names}.",
            "{count:,} images have another size than in the truth, so the boxes may be on another scale: "
            "{names}.",
            count=len(differing),
            names=examples(differing),
        )
        repairs = [
            Repair({"box_scale": "stated"}, Message("The boxes are scaled from its sizes to the truth's.")),
            Repair({"box_scale": "pixels"}, Message("Score the file as it is.")),
        ]
        raise choose_among(problem, repairs, file=model.name)
    notice = Notice(
        "image_sizes_differ",
        "{file}: {count:,} image has another size than in the truth, so the boxes may be on another scale: "
        "{names}.",
        "{file}: {count:,} images have another size than in the truth, so the boxes may be on another "
        "scale: {names}.",
        file=model.name,
        count=len(differing),
        names=examples(differing),
    )
    return [notice] if differing and not model.is_normalised else []


def _subset_notices(truth: Annotations, model: Annotations) -> list[Notice]:
    unseen = np.zeros(len(truth.images), dtype=bool)
    unseen[truth.image] = True
    unseen[model.image] = False
    notice = Notice(
        "images_without_detections",
        "{file}: {count:,} image of {total:,} has objects and no detections, and its objects count as "
        "misses. The model may have run on a subset.",
        "{file}: {count:,} images of {total:,} have objects and no detections, and their objects count as "
        "misses. The model may have run on a subset.",
        file=model.name,
        count=int(unseen.sum()),
        total=len(unseen),
    )
    return [notice] if len(model.image) and unseen.sum() > _SUBSET_SHARE * len(unseen) else []
