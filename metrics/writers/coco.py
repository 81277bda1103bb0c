"""COCO JSON, with CVAT's `attributes` for what COCO itself has no key for."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from metrics.messages import Message
from metrics.writers.labels import ExportedLabel, Truth, as_json, fields_at, short, whole_ids

_OWN_KEYS = ("ignore", "num_keypoints")
"""Fields that COCO's tools look for on the annotation itself."""


def write(truth: Truth) -> bytes:
    dataset = truth.dataset
    image_ids, class_ids = whole_ids(dataset.image_ids or [None] * len(truth.names)), _class_ids(truth)
    images = [
        {**fields_at(dataset.image_fields, at), "id": image_ids[at], "file_name": name, **truth.size(at)}
        for at, name in enumerate(truth.names)
    ]
    categories = [
        {
            **({"keypoints": truth.joint_names(at), "skeleton": []} if truth.joints[at] else {}),
            **(fields_at(dataset.class_fields, at) if at >= 0 else {}),
            "id": class_ids[at],
            "name": name,
        }
        for at, name in truth.classes.items()
    ]
    annotations = [
        {"id": id, "image_id": image_ids[each.image], "category_id": class_ids[each.label]}
        | _annotation(truth, each)
        for each, id in zip(truth.labels, whole_ids(each.id for each in truth.labels), strict=True)
    ]
    if not any(each["attributes"] for each in annotations):
        for each in annotations:
            del each["attributes"]
    # pycocotools fails to load results for a truth without `info`.
    return as_json({"info": {}, "images": images, "categories": categories, "annotations": annotations})


def losses(truth: Truth) -> Iterator[Message]:
    dataset = truth.dataset
    if 0 in dataset.class_ids:
        yield Message("Each class id grows by 1, since some of COCO's tools take 0 for no class.")
    own = dataset.objects.fields.get("id")
    for ids in (dataset.image_ids, [] if own is None else own.tolist()):
        if any(
            old is not None and str(old) != str(new) for old, new in zip(ids, whole_ids(ids), strict=True)
        ):
            yield Message("An id that is 0, text or a repeat gets a new number.")
    if dataset.objects.shapes.quads is not None and _has_angles(truth):
        yield Message(
            "A rotated box is its box before the turn, with the angle among its attributes, as CVAT writes "
            "it. pycocotools does not turn it."
        )
    elif dataset.objects.shapes.quads is not None:
        yield Message("COCO has no rotated boxes. Each gets the box around it, and its corners as a polygon.")


def shapes_of(truth: Truth, label: ExportedLabel, *, with_mask: bool) -> dict[str, Any]:
    """pycocotools needs a mask, or keypoints, on every annotation once it scores them."""
    record: dict[str, Any] = {}
    if with_mask:
        outline = label.frame if label.quad is None else label.quad
        record["segmentation"] = (
            label.mask if label.rings and label.mask else [[*map(short, outline.ravel())]]
        )
    if truth.dataset.objects.shapes.keypoints is not None:
        blank = np.zeros((truth.joints[label.label] or max(truth.joints.values()), 3))
        points = blank if label.keypoints is None else label.keypoints
        record |= {"keypoints": [*map(short, points.ravel())], "num_keypoints": int((points[:, 2] > 0).sum())}
    return record


def _has_angles(truth: Truth) -> bool:
    """Only for a truth that may go back to CVAT: other tools would take the box as upright."""
    return truth.dataset.objects.format in ("cvat", "coco")


def _class_ids(truth: Truth) -> dict[int, int]:
    ids = truth.dataset.class_ids
    own = (ids[at] if ids and at >= 0 else None for at in truth.classes)
    shifted = (None if each is None else each + (0 in ids) for each in own)
    return dict(zip(truth.classes, whole_ids(shifted), strict=True))


def _annotation(truth: Truth, label: ExportedLabel) -> dict[str, Any]:
    shapes, attributes = truth.dataset.objects.shapes, dict(label.attributes)
    is_turned = label.is_rotated and _has_angles(truth)
    x1, y1, x2, y2 = label.rectangle.upright if is_turned else label.corners
    record: dict[str, Any] = {"bbox": [*map(short, (x1, y1, x2 - x1, y2 - y1))], "area": short(label.area)}
    record["iscrowd"] = int(label.crowd)
    record |= {key: attributes.pop(key) for key in _OWN_KEYS if key in attributes}
    has_polygons = shapes.quads is not None and not _has_angles(truth)
    record |= shapes_of(truth, label, with_mask=shapes.masks is not None or has_polygons)
    if is_turned:
        attributes["rotation"] = short(label.rectangle.degrees)
    elif label.quad is not None and (has_polygons or label.is_tilted):
        record["poly"] = [*map(short, label.quad.ravel())]
    return record | {"attributes": attributes}
