"""COCO JSON, which holds all that Boxscore reads of a label."""

from __future__ import annotations

from typing import Any

from metrics.writers.labels import ExportedLabel, Truth, as_json, fields_at, short, whole_ids


def write(truth: Truth) -> bytes:
    dataset = truth.dataset
    image_ids = whole_ids(dataset.image_ids or [None] * len(truth.names))
    own = (dataset.class_ids[at] if dataset.class_ids and at >= 0 else None for at in truth.classes)
    class_ids = dict(zip(truth.classes, whole_ids(own), strict=True))
    images = [
        {**fields_at(dataset.image_fields, at), "id": image_ids[at], "file_name": name, **truth.size(at)}
        for at, name in enumerate(truth.names)
    ]
    categories = [
        {**(fields_at(dataset.class_fields, at) if at >= 0 else {}), "id": class_ids[at], "name": name}
        for at, name in truth.classes.items()
    ]
    annotations = [
        {
            "id": id,
            "image_id": image_ids[each.image],
            "category_id": class_ids[each.label],
            **_annotation(each),
        }
        for each, id in zip(truth.labels, whole_ids(each.id for each in truth.labels), strict=True)
    ]
    # pycocotools fails to load results for a truth without `info`.
    return as_json({"info": {}, "images": images, "categories": categories, "annotations": annotations})


def _annotation(label: ExportedLabel) -> dict[str, Any]:
    x1, y1, x2, y2 = label.corners
    record: dict[str, Any] = {"bbox": [*map(short, (x1, y1, x2 - x1, y2 - y1))], "area": short(label.area)}
    record["iscrowd"] = int(label.crowd)
    if label.mask:
        record["segmentation"] = label.mask
    elif label.quad is not None:
        record["segmentation"] = [[*map(short, label.quad.ravel())]]
    if label.keypoints is not None:
        record["keypoints"] = [*map(short, label.keypoints.ravel())]
        record["num_keypoints"] = int((label.keypoints[:, 2] > 0).sum())
    return record | {name: value for name, value in label.attributes.items() if name not in record}
