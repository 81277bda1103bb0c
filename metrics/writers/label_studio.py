"""Label Studio's tasks, each with one annotation."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

import numpy as np

from metrics.writers.labels import ExportedLabel, Truth, as_json, as_text, fields_at, short, whole_ids


def write(truth: Truth) -> bytes:
    ids = dict(zip(truth.labels, whole_ids(each.id for each in truth.labels), strict=True))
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


def _results(truth: Truth, label: ExportedLabel, id: object) -> Iterator[dict[str, Any]]:
    """The region, then a text on that region for each of its attributes."""
    percent = 100 / np.array(truth.dataset.extent(label.image))
    place: dict[str, Any]
    if label.turned is None and label.polygon is not None:
        kind, control = "polygonlabels", "polygon"
        place = {"points": [[*map(short, point)] for point in label.polygon * percent]}
    else:
        kind, control, (low, high) = "rectanglelabels", "label", label.corners.reshape(2, 2)
        corner, *size, degrees = label.turned or (low, *(high - low), 0)
        numbers = map(short, (*(corner * percent), *(size * percent), degrees))
        place = dict(zip(("x", "y", "width", "height", "rotation"), numbers, strict=True))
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
