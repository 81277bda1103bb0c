"""Azure's Image Analysis 4.0: a response for each image."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.image_paths import image_name_in
from metrics.readers.detection.boxes.request import BoxFormat
from metrics.readers.detection.boxes.values import entries, label_text, mapping, missing, numbers_in
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.per_image import first_record, read_records
from metrics.readers.recognise import each_file

_RESULTS = ("objectsResult", "peopleResult")
"""The people are among the objects too, so they are read only where those were not asked for."""


def _add(collector: Collector, name: str, response: dict[str, Any]) -> None:
    size = mapping(response.get("metadata") or {}, "metadata")
    image = collector.image_named(image_name_in(response) or name, size.get("width"), size.get("height"))
    key = next((key for key in _RESULTS if key in response), None)
    if key is None:
        raise missing(_RESULTS[0])
    for found in entries(mapping(response[key], key).get("values"), "values"):
        with collector.record():
            x, y, width, height = numbers_in(mapping(found, key).get("boundingBox"), "boundingBox", *"xywh")
            tags = entries(found.get("tags"), "tags") if key == _RESULTS[0] else [found | {"name": "person"}]
            for tag in tags:
                label = label_text(mapping(tag, "tags").get("name"), "name")
                collector.add(
                    image, label, Outline((x, y, x + width, y + height)), score=tag.get("confidence")
                )


FORMAT = BoxFormat(
    "azure",
    Message("Azure Image Analysis"),
    Message("an object with objectsResult or peopleResult for each image"),
    ("json",),
    each_file(lambda file: first_record(file).keys() & _RESULTS),
    read_records(_add),
    side="output",
)
