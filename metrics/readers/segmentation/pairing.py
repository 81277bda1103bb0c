"""Which mask of each side belongs to which image, and the pixels of such a pair."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics.core.arrays import Flags, Ints
from metrics.messages import InputError, Message, Repair, choose_among, examples
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.segmentation.colours import COLOURED
from metrics.readers.segmentation.decoding import Map, Size, decode, painted, resized
from metrics.readers.segmentation.masks import Masks
from metrics.readers.segmentation.reading import image_key

UNIT_CANVAS = (1000, 1000)
"""For normalised polygons on both sides, where nothing says how large the image is."""


@dataclass(frozen=True, eq=False)
class Side:
    """One input on the images that are scored."""

    name: str
    masks: Masks
    index: Ints
    """By image, its place in `masks`, or -1."""
    meaning: str | None = None
    """The option `mask_values`."""
    resizes: bool = False

    @property
    def decoding(self) -> tuple[object, ...]:
        """All that its pixels depend on, beside the masks. Other meanings are given to the counts."""
        return self.index.tobytes(), self.resizes, self.meaning in ("logits", "nearest") and self.meaning

    def file_name(self, image: int) -> str:
        at = self.index[image]
        if at < 0:
            return self.name
        return self.masks.files[at].name if self.masks.files else f"{self.name}: {self.masks.names[at]}"

    def stated_size(self, image: int) -> Size | None:
        at, outlines = self.index[image], self.masks.outlines
        if at < 0 or outlines is None or np.isnan(outlines.sizes[at]).any():
            return None
        return tuple(outlines.sizes[at].astype(int).tolist())

    def decoded(self, image: int, like: Size | None) -> Map | None:
        """None where it has no file for the image."""
        if self.index[image] < 0 or not self.masks.files:
            return None
        return decode(self.masks.files[self.index[image]], like=like, meaning=self.meaning)

    def painted(self, image: int, size: Size) -> Map:
        if self.masks.outlines is None:
            return Map(np.zeros(size, dtype=np.uint8), is_missing=True)
        at = int(self.index[image]) if self.index[image] >= 0 else None
        size = size if self.masks.outlines.is_normalised else self.stated_size(image) or size
        return painted(self.masks.outlines, at, size, self.file_name(image))


def images_of(masks: Masks) -> list[Image]:
    ids = masks.ids or [None] * len(masks.names)
    return [
        Image(None if name == id else image_key(name), id) for name, id in zip(masks.names, ids, strict=True)
    ]


def places_in(masks: Masks, name: str, images: Sequence[Image], truth: Masks) -> Ints:
    """By image, the place of its mask, or -1."""
    is_lone = len(images) == len(masks.names) == 1 and not masks.outlines
    if is_lone or not (masks.are_named and truth.are_named):
        if len(masks.names) != len(images):
            raise InputError(
                Message(
                    "It has {found:,} masks, and the truth has {wanted:,}.",
                    found=len(masks.names),
                    wanted=len(images),
                ),
                Message(
                    "Give one for each image, in the same order. "
                    "Scores by class need the shape (images, classes, height, width)."
                ),
                file=name,
            )
        return np.arange(len(images))
    links, places = link_images(images, images_of(masks)), np.full(len(images), -1)
    if links.clashes or (masks.names and not links.joined):
        raise InputError(
            Message(
                "Its names, such as {own}, do not pair with the truth's, such as {theirs}.",
                own=examples(links.clashes or masks.names, 3),
                theirs=examples((each.title for each in images), 3),
            ),
            Message("Name each mask after its image."),
            file=name,
        )
    linked = np.flatnonzero(links.index >= 0)
    places[links.index[linked]] = linked
    if len(np.unique(links.index[linked])) < len(linked):
        twice = np.bincount(links.index[linked]).argmax()
        first, second, *_ = (masks.names[at] for at in np.flatnonzero(links.index == twice))
        raise InputError(
            Message("{first} and {second} are masks of one image.", first=first, second=second),
            Message("Put each model's masks into a folder of its own."),
            file=name,
        )
    return places


def pixels_of(image: int, truth: Side, model: Side, valid: Side | None) -> tuple[Map, Map, Flags | None]:
    """All three have the truth's size."""
    actual = truth.decoded(image, None)
    size = actual.values.shape if actual else truth.stated_size(image)
    found = model.decoded(image, size)
    size = size or (found.values.shape if found else model.stated_size(image)) or _canvas(image, truth, model)
    actual, found = actual or truth.painted(image, size), found or model.painted(image, size)
    if actual.objects:
        actual = Map(actual.objects[0].astype(np.int32)[actual.values])
    if found.values.shape != size:
        if not model.resizes:
            repair = Repair(
                {"resize": True}, Message("Each pixel of the truth gets the prediction nearest to it.")
            )
            raise choose_among(_sizes_differ(found, size), [repair], file=model.file_name(image))
        found = replace(found, values=resized(found.values, size))
    if valid is None:
        return actual, found, None
    area = valid.decoded(image, size) or valid.painted(image, size)
    if area.values.shape != size:
        remedy = Message("Give masks of the truth's size.")
        raise InputError(_sizes_differ(area, size), remedy, file=valid.file_name(image))
    half = 127 if area.is_lossy and area.values.max() < COLOURED else 0
    return actual, found, area.values > half


def _sizes_differ(found: Map, size: Size) -> Message:
    return Message(
        "It is {found} pixels, and its truth is {wanted}.",
        found="{1}×{0}".format(*found.values.shape),
        wanted="{1}×{0}".format(*size),
    )


def _canvas(image: int, truth: Side, model: Side) -> Size:
    if all(side.masks.outlines is None or side.masks.outlines.is_normalised for side in (truth, model)):
        return UNIT_CANVAS
    raise InputError(
        Message("Neither side says how large the image is, so its background cannot be counted."),
        Message("Give a truth that states its images' sizes, or give it as masks."),
        file=truth.file_name(image),
    )
