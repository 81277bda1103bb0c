"""CrowdHuman's .odgt, a line of JSON for each image, and the detections that its toolkit scores."""

from __future__ import annotations

from typing import Any

from metrics.messages import InputError, Message, Notice, Settings
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    entries,
    four_numbers,
    label_text,
    mapping,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.per_image import first_record
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_BOXES = ("fbox", "vbox", "hbox")
"""The full body, its visible part and the head."""


def _read(file: ParsedFile, request: Request) -> Models:
    chosen, value, collector = request.options.columns.get("bbox"), file.json(), Collector(request)
    if chosen not in (None, *_BOXES):
        raise InputError(
            Message(
                "“{value}” is not a value of {option}.",
                value=chosen,
                option=Settings(request.option("columns")),
            ),
            Message("Choose among: {choices}.", choices=", ".join(_BOXES)),
            file=file.name,
        )
    records = [mapping(each, "ID") for each in (value if isinstance(value, list) else [value])]
    # A model's dump repeats the truth beside its own boxes.
    key = "dtboxes" if not request.is_truth and any("dtboxes" in each for each in records) else "gtboxes"
    with collector.file(file):
        for record in records:
            name = label_text(record.get("ID"), "ID")
            image = collector.image_named(name, record.get("width"), record.get("height"))
            for found in entries(record.get(key), key):
                with collector.record():
                    _add(collector, image, mapping(found, key), chosen or _BOXES[0])
    boxes = collector.finish(layouts=("xywh",), is_classless=True)
    notice = Notice(
        "crowdhuman_boxes",
        "{file}: the full-body boxes are scored. For the visible ones or the heads, set {options}.",
        file=file.name,
        options=Settings(*({request.option("columns"): {"bbox": each}} for each in _BOXES[1:])),
    )
    return {"": boxes.noting(notice) if key == "gtboxes" and chosen is None else boxes}


def _add(collector: Collector, image: int, found: dict[str, Any], kind: str) -> None:
    extra, head = (mapping(found.get(key) or {}, key) for key in ("extra", "head_attr"))
    # A “mask” is a crowd, a reflection or a picture of a person.
    is_ignored = found.get("tag") in ("mask", -1) or as_flag(extra.get("ignore"))
    collector.add(
        image,
        "person",
        Outline(four_numbers(found.get(kind, found.get("box")), kind)),
        score=found.get("score"),
        crowd=bool(is_ignored or (kind == "hbox" and as_flag(head.get("ignore")))),
        fields=other_fields(extra, "ignore", "box_id"),
    )


FORMAT = BoxFormat(
    "crowdhuman",
    Message("CrowdHuman"),
    Message("a line for each image, with ID and gtboxes or dtboxes"),
    ("json",),
    each_file(lambda file: "ID" in first_record(file) and first_record(file).keys() & {"gtboxes", "dtboxes"}),
    file_by_file(_read),
)
