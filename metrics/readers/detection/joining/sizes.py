"""Image sizes, which bring normalised boxes and pixels together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from metrics.core.arrays import Flags, Floats
from metrics.messages import InputError, Message, NeedsChoice, Notice, examples
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.image_paths import without_label_suffix
from metrics.readers.detection.boxes.values import as_size
from metrics.readers.detection.joining.frame_links import link_frames
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.detection.tables.table_columns import guess_roles
from metrics.readers.files.file import File
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import PHOTO_SUFFIXES


def find_sizes(images: Sequence[Image], listed: Sequence[Image], photos: Mapping[int, File]) -> Floats:
    """From the label files, else from the table of sizes, else from the photos. NaN where none has it."""
    sizes = np.array([(image.width, image.height) for image in images], dtype=float).reshape(-1, 2)
    sizes[np.isnan(sizes).any(axis=1)] = np.nan
    if listed:
        for image, at in zip(listed, link_images(images, listed).index.tolist(), strict=True):
            if at >= 0 and np.isnan(sizes[at, 0]):
                sizes[at] = image.width, image.height
    for at, photo in photos.items():
        if np.isnan(sizes[at, 0]):
            sizes[at] = photo_size(photo) or np.nan
    return sizes


def read_sizes(source: Any, encoding: str | None = None) -> list[Image]:
    if isinstance(source, Mapping):
        return [
            Image(str(name), None, as_size(float(w)), as_size(float(h))) for name, (w, h) in source.items()
        ]
    from metrics.readers.tables.reading import read_table

    table = read_table(source, encoding=encoding)
    roles = guess_roles(table.columns, ("image", "image_id", "label", "image_width", "image_height"))
    headings = [roles.get("image") or roles.get("image_id") or roles.get("label")]
    headings += [roles.get("image_width"), roles.get("image_height")]
    if not table.has_header and len(table.columns) == 3:
        headings = list(table.columns)
    name, width, height = headings
    if not (name and width and height):
        raise InputError(
            Message("It is not a table of image sizes."),
            Message("Give a table with the columns image, width and height."),
            file=table.name,
        )
    rows = zip(table.text(name), table.numbers(width).tolist(), table.numbers(height).tolist(), strict=True)
    return list(dict.fromkeys(Image(text, None, as_size(w), as_size(h)) for text, w, h in rows))


def pixel_scale(truth: Annotations, model: Annotations, sizes: Floats) -> Floats | None:
    """What turns normalised boxes into pixels. None where both sides are normalised and a size is unknown."""
    sides = [side for side in (truth, model) if len(side.image)]
    normalised = [side for side in sides if side.is_normalised]
    is_unknown = np.isnan(sizes.sum(axis=1))
    if not any(is_unknown[side.image].any() for side in normalised):
        return sizes
    if len(normalised) == len(sides):
        return None
    unknown = is_unknown & _has_boxes(truth) & _has_boxes(model)
    if not unknown.any() and not is_unknown.all():
        # Boxes that have their image to themselves match nothing at any scale.
        return np.where(is_unknown[:, None], np.median(sizes[~is_unknown], axis=0), sizes)
    raise unknown_sizes(normalised[0], is_unknown)


def unknown_sizes(boxes: Annotations, is_unknown: Flags) -> NeedsChoice:
    unknown = is_unknown & _has_boxes(boxes)
    return NeedsChoice(
        Message(
            "Its boxes are normalised and the other side's are in pixels, and the size of {count:,} image "
            "is unknown: {names}.",
            "Its boxes are normalised and the other side's are in pixels, and the size of {count:,} images "
            "is unknown: {names}.",
            count=int(unknown.sum()),
            names=examples(
                (without_label_suffix(boxes.images[at].title) for at in np.flatnonzero(unknown).tolist()), 3
            ),
        ),
        Message("Give the photos (--images), or a table of image, width and height (--image-sizes)."),
        options=["images", "image_sizes"],
        file=boxes.name,
    )


def _has_boxes(boxes: Annotations) -> Flags:
    return np.bincount(boxes.image, minlength=len(boxes.images)) > 0


def estimate_notices(boxes: Annotations, sizes: Floats, scale: Floats | None) -> list[Notice]:
    if scale is None or scale is sizes or not boxes.is_normalised:
        return []
    estimated = np.flatnonzero(np.isnan(sizes).any(axis=1) & _has_boxes(boxes)).tolist()
    notice = Notice(
        "sizes_estimated",
        "{file}: {count:,} image has no known size and boxes from this side only, so the usual size stands "
        "in. That bears on the size bands alone: {names}.",
        "{file}: {count:,} images have no known size and boxes from this side only, so the usual size "
        "stands in. That bears on the size bands alone: {names}.",
        file=boxes.name,
        count=len(estimated),
        names=examples((without_label_suffix(boxes.images[at].title) for at in estimated), 3),
    )
    return [notice] if estimated else []


def find_photos(images: Sequence[Image], photos: Sequence[File]) -> dict[int, File]:
    """The photo of each image that has exactly one, by the image's index."""
    if not photos:
        return {}
    distinct = list({photo.path: photo for photo in photos if photo.suffix in PHOTO_SUFFIXES}.values())
    index = link_images(images, [Image(photo.path) for photo in distinct], by_id=False).index
    if not (index >= 0).any() and any("video" in (image.fields or {}) for image in images[:1]):
        index = link_frames(images, [photo.path for photo in distinct])
    return {at: photo for at, photo in zip(index.tolist(), distinct, strict=True) if at >= 0}
