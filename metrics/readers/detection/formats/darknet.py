"""Darknet's `-out result.json` and `-ext_output` log, and darkflow's JSON for each image."""

from __future__ import annotations

import re
from typing import Any

from metrics.messages import InputError, Message, place
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    BadRecord,
    entries,
    finite,
    id_text,
    label_text,
    mapping,
    missing,
    numbers_in,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, centred
from metrics.readers.detection.records.per_image import first_record, having, read_records
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files.text import split_lines
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LOGGED_IMAGE = re.compile(r"(?:Enter Image Path:\s*)*(.+): Predicted in ")
_LOGGED_CLASS = re.compile(r"(.+?)\s*:\s*(\d+(?:\.\d+)?)\s*%(.*)")
_LOGGED_BOX = re.compile(r"\(left_x:\s*(\S+)\s+top_y:\s*(\S+)\s+width:\s*(\S+)\s+height:\s*(\S+)\)")


def _add_frame(collector: Collector, name: str, frame: dict[str, Any]) -> None:
    image = collector.image_named(id_text(frame.get("filename")) or id_text(frame.get("frame_id")) or name)
    for found in entries(frame.get("objects"), "objects"):
        with collector.record():
            box = mapping(found, "objects").get("relative_coordinates")
            outline = centred(
                *numbers_in(box, "relative_coordinates", "center_x", "center_y", "width", "height")
            )
            label, class_id = label_text(found.get("name"), "name"), found.get("class_id")
            fields = other_fields(found, "name", "class_id", "confidence", "relative_coordinates")
            collector.add(
                image, label, outline, class_id=class_id, score=found.get("confidence"), fields=fields
            )


def _is_result(file: ParsedFile) -> bool:
    frame = first_record(file)
    return "frame_id" in frame and isinstance(frame.get("objects"), list)


def _read_log(file: ParsedFile, request: Request) -> Models:
    text, collector = _COLOUR.sub("", file.data.decode()).replace("\xa0", " "), Collector(request)
    if "(left_x:" not in text and re.search(r": \d+%", text):
        problem = Message("Darknet's log has classes and scores, and no boxes.")
        raise InputError(problem, Message("Run it again with -ext_output."), file=file.name)
    image, box = None, None
    with collector.file(file):
        for number, line in enumerate(map(str.strip, split_lines(text)), 1):
            if ": Predicted in " in line and (named := _LOGGED_IMAGE.match(line)):
                image, box = collector.image_named(named[1]), None
            elif image is not None and (found := _LOGGED_CLASS.match(line)):
                # Older versions print a box's second class without the box.
                box = _LOGGED_BOX.search(found[3]) if found[3] else box
                try:
                    if box is None:
                        raise missing("left_x")
                    numbers = [finite(each, "left_x") for each in box.groups()]
                    with collector.record():
                        collector.add(image, found[1], Outline(numbers), score=float(found[2]) / 100)
                except BadRecord as bad:
                    request.rejects.add(bad.at(file.name, place("line", number)))
            elif "(left_x:" in line:
                unread = BadRecord(Message("The box has no image, class or score before it."))
                request.rejects.add(unread.at(file.name, place("line", number)))
    return {"": collector.finish(layouts=("xywh",))}


def _add_darkflow(collector: Collector, name: str, found: dict[str, Any]) -> None:
    image = collector.image_named(name)
    with collector.record():
        corners = [n for key in ("topleft", "bottomright") for n in numbers_in(found.get(key), key, "x", "y")]
        label = label_text(found.get("label"), "label")
        fields = other_fields(found, "label", "confidence", "topleft", "bottomright")
        collector.add(image, label, Outline(corners), score=found.get("confidence"), fields=fields)


DARKNET = BoxFormat(
    "darknet",
    Message("Darknet JSON"),
    Message("a list of frames with frame_id and objects"),
    ("json",),
    each_file(_is_result),
    read_records(_add_frame, normalised=True),
    side="output",
)
LOG = BoxFormat(
    "darknet-log",
    Message("Darknet's log"),
    Message("a line with “Predicted in” for each image, then lines with left_x, top_y, width and height"),
    ("text",),
    each_file(lambda file: b": Predicted in " in file.data),
    file_by_file(_read_log),
    side="output",
)
DARKFLOW = BoxFormat(
    "darkflow",
    Message("darkflow JSON"),
    Message("a list of records with topleft and bottomright for each image"),
    ("json",),
    having("topleft", "bottomright"),
    read_records(_add_darkflow),
    side="output",
)
