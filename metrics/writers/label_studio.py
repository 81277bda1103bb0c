"""Label Studio's tasks, each with one annotation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np

from metrics.messages import Message
from metrics.writers.labels import (
    JOINED_PARTS,
    TRACED_MASKS,
    ExportedLabel,
    Truth,
    as_json,
    as_text,
    fields_at,
    short,
    whole_ids,
)


def write(truth: Truth) -> bytes:
    own = [each.id for each in truth.labels]
    is_text = all(isinstance(each, str) for each in own) and len(set(own)) == len(own)
    ids = dict(zip(truth.labels, own if is_text else whole_ids(own), strict=True))
    tasks = [
        {
            "id": at + 1,
            "data": {**fields_at(truth.dataset.image_fields, at), "image": quote(name, safe="/:")},
            "annotations": [
                {"result": [part for each in truth.by_image[at] for part in _results(truth, each, ids[each])]}
            ],
        }
        for at, name in enumerate(truth.names)
    ]
    return as_json(tasks)


def losses(truth: Truth) -> Iterator[Message]:
    objects = truth.dataset.objects
    if objects.shapes.keypoints is not None:
        yield Message("Keypoints are left out.")
    if objects.crowd.any() or objects.difficult.any() or objects.fields.keys() - {"id"}:
        yield Message("Crowds and other fields become texts on the region, which the project must declare.")
    if truth.has_pixel_masks:
        yield TRACED_MASKS
    if truth.has_several_parts:
        yield JOINED_PARTS


def place_of(truth: Truth, label: ExportedLabel, *, as_polygon: bool) -> dict[str, Any]:
    """In percent of the image. A rectangle turns about its first corner."""
    percent = 100 / np.array(truth.dataset.extent(label.image))
    if as_polygon:
        points = label.frame if label.polygon is None else label.polygon
        return {"points": [[*map(short, point)] for point in points * percent]}
    box = label.rectangle
    numbers = map(short, (*(box.points[0] * percent), *((box.width, box.height) * percent), box.degrees))
    return dict(zip(("x", "y", "width", "height", "rotation"), numbers, strict=True))


def needs_polygon(truth: Truth, label: ExportedLabel) -> bool:
    """An angle means nothing without the image's proportions."""
    if label.is_rotated and truth.dataset.in_pixels:
        return False
    return label.polygon is not None and bool(label.mask or label.is_tilted)


def _results(truth: Truth, label: ExportedLabel, id: object) -> Iterator[dict[str, Any]]:
    """The region, then a text on that region for each of its attributes."""
    as_polygon = needs_polygon(truth, label)
    kind, control = ("polygonlabels", "polygon") if as_polygon else ("rectanglelabels", "label")
    place = place_of(truth, label, as_polygon=as_polygon)
    sizes = truth.size(label.image) if truth.dataset.in_pixels else {}
    shared = {"id": str(id), "to_name": "image", **{f"original_{side}": n for side, n in sizes.items()}}
    yield {
        **shared,
        "from_name": control,
        "type": kind,
        "value": {**place, kind: [truth.classes[label.label]]},
    }
    for name, value in (label.attributes | ({"iscrowd": 1} if label.crowd else {})).items():
        yield {**shared, "from_name": name, "type": "textarea", "value": {**place, "text": [as_text(value)]}}
