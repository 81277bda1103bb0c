"""What is known of a data set's images, and the data set of some of them."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from metrics.core.arrays import Flags, Ints, as_values, running_total
from metrics.core.fields import MOST_UNBINNED, Field, Fields, Where
from metrics.core.groups import Groups
from metrics.detection.dataset import ALL_CLASSES, Boxes, Dataset
from metrics.detection.tracking.tracks import true_tracks, videos_of

Side = TypeVar("Side", bound=Boxes)

BOOKKEEPING = ("license", "date_captured", "neg_category_ids", "not_exhaustive_category_ids")
"""These say nothing of what an image shows, so they are not offered or searched."""


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def image_fields(dataset: Dataset) -> Fields:
    """The metadata, then `image_size` (of many sizes, `megapixels`) and `objects_per_image`."""
    truth, images = dataset.objects, len(dataset.images)
    objects = np.bincount(truth.image[(truth.label != ALL_CLASSES) & ~truth.crowd], minlength=images)
    sizes = [f"{w:g}x{h:g}" if w + h > 0 else None for w, h in dataset.image_sizes.tolist()]
    derived = {
        "image_size": np.array(sizes, dtype=object),
        "megapixels": np.prod(dataset.image_sizes, 1) / 1e6,
    }
    return Fields(
        images,
        {
            **dataset.image_fields,
            **{name: each for name, each in derived.items() if name not in dataset.image_fields},
        },
        ready=[Field.of("objects_per_image", objects.astype(object), most_unbinned=5)],
        unlisted=[*BOOKKEEPING, "image_size" if len(set(sizes)) > MOST_UNBINNED else "megapixels"],
        of_images=True,
    )


@cached(WeakKeyDictionary(), key=lambda dataset: dataset)
def groups_of(dataset: Dataset) -> Groups:
    groups = Groups.of(len(dataset.images), dataset.image_fields, dataset.group_by, dataset.images)
    videos, tracks = videos_of(dataset), true_tracks(dataset)
    if videos is None or tracks is None:
        return groups
    if not (groups.field or dataset.group_by):
        groups = Groups.of(len(dataset.images), {"video": as_values(videos.video + 1)}, None, dataset.images)
    return replace(groups, lifetime=float(np.median(np.bincount(tracks.of_row + 1)[1:])))


def has_metadata(dataset: Dataset) -> bool:
    """Whether the files say something of the images that makes useful slices."""
    return bool(dataset.image_fields) and any(
        field.name in dataset.image_fields for field in image_fields(dataset).useful
    )


def narrowed(dataset: Dataset, where: Where) -> Dataset:
    """As if the files held the slice's images alone. The classes stay."""
    if not where:
        return dataset
    chosen = image_fields(dataset).choose(where)
    kept, place = np.flatnonzero(chosen).tolist(), running_total(chosen)
    return replace(
        dataset,
        images=tuple(dataset.images[at] for at in kept),
        image_ids=dataset.image_ids and tuple(dataset.image_ids[at] for at in kept),
        image_sizes=dataset.image_sizes[chosen],
        image_fields={name: column[chosen] for name, column in dataset.image_fields.items()},
        objects=_on_images(dataset.objects, chosen, place),
        predictions=_on_images(dataset.predictions, chosen, place),
    )


def _on_images(boxes: Side, chosen: Flags, place: Ints) -> Side:
    rows = np.flatnonzero(chosen[boxes.image])
    held = {each.name: getattr(boxes, each.name) for each in fields(boxes)}
    taken: dict[str, Any] = {name: each[rows] for name, each in held.items() if isinstance(each, np.ndarray)}
    taken["image"] = place[taken["image"]].astype(boxes.image.dtype)
    taken["fields"] = {name: column[rows] for name, column in boxes.fields.items()}
    return replace(boxes, shapes=boxes.shapes.take(rows), origin=boxes.origin.take(rows), **taken)
