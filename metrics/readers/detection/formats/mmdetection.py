"""What MMDetection's inferencer writes: `labels`, `scores`, `bboxes` and any `masks` for each image."""

from __future__ import annotations

import math
from itertools import repeat
from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat
from metrics.readers.detection.boxes.values import entries, finite, id_text, label_text, missing
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, centred
from metrics.readers.detection.records.per_image import having, read_records


def _add(collector: Collector, name: str, record: dict[str, Any]) -> None:
    image = collector.image_named(
        id_text(record.get("img_path")) or image_name_in(record) or id_text(record.get("image_id")) or name
    )
    labels, scores, boxes, masks = (
        entries(record.get(key), key) for key in ("labels", "scores", "bboxes", "masks")
    )
    for key, values in (("labels", labels), ("scores", scores), ("masks", masks or boxes)):
        if len(values) != len(boxes):
            raise missing(key)
    for label, score, box, mask in zip(labels, scores, boxes, masks or repeat(None), strict=False):
        with collector.record():
            numbers = [finite(each, "bboxes") for each in entries(box, "bboxes")]
            if len(numbers) not in (4, 5):
                raise missing("bboxes")
            # MMRotate gives a centre, a size, and radians.
            outline = (
                centred(*numbers[:4], *map(math.degrees, numbers[4:]))
                if numbers[4:]
                else Outline(numbers, mask)
            )
            collector.add(image, label_text(label, "labels"), outline, score=score)


FORMAT = BoxFormat(
    "mmdetection",
    Message("MMDetection JSON"),
    Message("an object with labels, scores and bboxes for each image"),
    ("json",),
    having("labels", "scores", "bboxes"),
    read_records(_add, numbers_may_be_names=False),
    side="output",
)
