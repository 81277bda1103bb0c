"""A side that is given as arrays, with an entry for each image."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, Ints, as_values, as_written, first_seen_codes
from metrics.detection.geometry.shapes import ShapeKind, around, stacked_shapes, turned
from metrics.detection.origin import Origin
from metrics.messages import place
from metrics.readers.detection.arrays.array_entry import ArrayEntry, image_of, is_image_entry, read_entry
from metrics.readers.detection.boxes.annotations import Annotations, Hints, Image, Label
from metrics.readers.detection.boxes.class_lists import with_names
from metrics.readers.detection.boxes.corners import to_corners
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import BadRecord, encode, labels_of
from metrics.readers.files import limits

_NO_BOXES = {"boxes": (), "labels": ()}


def without_batches(value: Any) -> Any:
    """A loop over a data loader collects a list of entries for each batch."""
    if not isinstance(value, list | tuple) or not all(isinstance(batch, list | tuple) for batch in value):
        return value
    entries = [entry for batch in value for entry in batch]
    return entries if entries and is_image_entry(entries[0]) else value


def read_entries(name: str, given: Sequence[Any] | Mapping[Any, Any], request: Request) -> list[ArrayEntry]:
    """A list of entries, or a mapping from image to entry. A bad entry is an image without boxes."""
    entries = []
    for key, value in given.items() if isinstance(given, Mapping) else ((None, each) for each in given):
        try:
            entries.append(read_entry(value, request.options.box_format, key))
        except BadRecord as bad:
            request.rejects.add(bad.at(name, place("record", len(entries) + 1)))
            image = image_of(value if isinstance(value, Mapping) else {}, key)
            entries.append(replace(read_entry(_NO_BOXES, None), image=image))
    return entries


def read_arrays(name: str, given: Sequence[Any] | Mapping[Any, Any], request: Request) -> Annotations:
    entries = read_entries(name, given, request)
    filled = [entry for entry in entries if len(entry.boxes)]
    label, classes = _classes(filled, name)
    image = np.repeat(np.arange(len(entries), dtype=np.int32), [len(entry.boxes) for entry in entries])
    native: ShapeKind = next((each.shapes.native for each in entries if each.shapes.native != "box"), "box")
    shapes = replace(stacked_shapes([(each.shapes, len(each.boxes)) for each in entries]), native=native)
    numbers = np.concatenate([np.zeros((0, 4)), *(entry.boxes for entry in filled)])
    if (angles := _column(filled, "angle")) is not None:
        is_turned = ~np.isnan(angles)
        radians = request.radians(angles[is_turned], "boxes", name)
        quads = np.full((len(numbers), 4, 2), np.nan) if shapes.quads is None else shapes.quads
        quads[is_turned] = turned(to_corners(numbers[is_turned], "cxcywh"), radians)
        shapes, numbers[is_turned] = replace(shapes, quads=quads), around(quads[is_turned])
    score, area, crowd, difficult, tracks = (
        _column(filled, key) for key in ("scores", "area", "iscrowd", "difficult", "track_ids")
    )
    images, is_settled = _images(entries), bool(entries) and all(entry.is_settled for entry in entries)
    names = next((dict(entry.names) for entry in entries if entry.names), None)
    boxes = Annotations(
        images=[each if each.title else each._replace(name=str(at)) for at, each in enumerate(images)],
        labels=classes,
        image=image,
        label=label,
        numbers=numbers,
        shapes=shapes,
        origin=Origin(name, record=image + 1),
        score=None if score is None or np.isnan(score).all() else score,
        # torchmetrics takes an area of 0 to mean that of the box.
        area=None if area is None else np.where(area > 0, area, np.nan),
        crowd=None if crowd is None else crowd > 0,
        difficult=None if difficult is None else difficult > 0,
        fields={} if tracks is None else {"track_id": as_values(np.nan_to_num(tracks, nan=-1))},
        hints=Hints(
            layout_is_fixed=native != "box" or is_settled,
            own_names=None if request.is_truth else names,
            is_list=not isinstance(given, Mapping),
            is_unnamed=not all(each.title for each in images),
        ),
    )
    return with_names(boxes, names) if names and request.is_truth else boxes


def _images(entries: Sequence[ArrayEntry]) -> list[Image]:
    """A library gives every frame of a video the video's name, so those join by position."""
    uses = Counter(entry.image.name for entry in entries if entry.is_settled)
    return [each.image._replace(name=None) if uses[each.image.name] > 1 else each.image for each in entries]


def _classes(entries: Sequence[ArrayEntry], name: str) -> tuple[Ints, list[Label]]:
    labels = np.concatenate([np.zeros(0, dtype=np.int64), *(entry.labels for entry in entries)])
    if labels.dtype != object and labels.min(initial=0) >= 0 and labels.max(initial=0) < len(labels):
        codes, ids = first_seen_codes(labels, int(labels.max()) + 1)
        distinct = list(map(str, ids.tolist()))
    else:
        codes, distinct = encode(map(str, labels.tolist()))
    limits.check_classes(len(distinct), name)
    merged, classes = labels_of(distinct)
    seen = {key: text for entry in entries for key, text in (entry.seen_names or {}).items()}
    if all(each.id in seen for each in classes):
        classes = [Label(each.id, seen[each.id or 0]) for each in classes]
    return merged[codes], classes


def _column(entries: Sequence[ArrayEntry], key: str) -> Floats | None:
    """NaN for the entries that lack it, and None where all do."""
    if not any(key in entry.columns for entry in entries):
        return None
    parts = [
        each.columns[key] if key in each.columns else np.full(len(each.boxes), np.nan) for each in entries
    ]
    runs = groupby(parts, lambda part: part.dtype)
    return np.concatenate([as_written(np.concatenate(list(run))) for _, run in runs])
