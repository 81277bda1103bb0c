"""What vision-language models answer: Qwen's `bbox_2d` and Gemini's `box_2d`, in a Markdown fence or not.

An answer may be a file for each image, a value under the image's name, or a field of the image's record.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from metrics.messages import InputError, Message, Notice, Repair, choose_among
from metrics.readers.detection.boxes.image_paths import image_name_in, is_photo_name
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import BadRecord, four_numbers, id_text, other_fields, score_key
from metrics.readers.detection.records.collector import ONE_CLASS, Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.several_files import combined
from metrics.readers.files.json_text import nested_value
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files

Record = dict[str, Any]
Answers = list[tuple[str, Any, Record]]
"""An image, what was answered for it, and the record that says so."""

_HINTS: dict[str, dict[str, Any]] = {
    "box_2d": {"layouts": ("yxyx",), "scales": ("1000",)},
    # Qwen2-VL and Qwen3-VL count from 0 to 1000, and Qwen2.5-VL in the pixels of its resized input.
    "bbox_2d": {"layouts": ("xyxy",), "scales": ("1000", "qwen2.5", "pixels")},
}
_BOX_IN_TEXT = re.compile(r"""\b(b?box_2d)[\\"']*\s*:(?:\s|\\n)*\[(?:\s|\\n|[\["'])*[-\d]""")
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_SEARCHED_BYTES = 1 << 20
_LABELS = ("label", "name", "class", "category", "class_name")
_ANSWERS = ("response", "output", "prediction", "predict", "completion", "generated_text")
_ASKED = ("prompt", "question", "instruction", "system", "query")


def _mentions_boxes(file: ParsedFile) -> bool:
    with suppress(InputError):
        if file.syntax == "table" and file.file.suffix not in (".csv", ".tsv"):
            return "box_2d" in str(file.sample)
        start = file.data[:_SEARCHED_BYTES]
        return b"box_2d" in start and _BOX_IN_TEXT.search(start.decode(errors="ignore")) is not None
    return False


def _claim(files: Files, _: Request) -> Files:
    """Beside answers with boxes, one without any says that nothing was found."""
    places = {(file.file.folder, file.file.suffix) for file in files if _mentions_boxes(file)}
    return [file for file in files if (file.file.folder, file.file.suffix) in places]


def _image_in(record: Record) -> str | None:
    listed = record.get("images")
    named = image_name_in({"image": listed[0]}) if isinstance(listed, list) and len(listed) == 1 else None
    return image_name_in(record) or named or id_text(record.get("image_id"))


def _answers(file: ParsedFile) -> Answers:
    """Without names of images inside it, a file is about the image that it is named after."""
    if file.syntax == "empty":
        return [(file.file.path, None, {})]
    try:
        value = file.json() if file.syntax != "text" else file.data.decode()
    except InputError:
        # An answer is often saved as .json with its fence, or is cut short. Records of many images are not.
        if file.is_json_lines or re.search(rb'\.(jpe?g|png)"', file.data, re.IGNORECASE):
            raise
        value = file.data.decode()
    if isinstance(value, dict) and value and all(map(is_photo_name, value)):
        return [(name, answer, {}) for name, answer in value.items()]
    if isinstance(value, dict) and not _image_in(value):
        lists = (each for each in value.values() if isinstance(each, list) and each)
        value = next((each for each in lists if isinstance(each[0], dict) and _image_in(each[0])), value)
    records: list[Any] = value if isinstance(value, list) else [value]
    names = [_image_in(each) if isinstance(each, dict) else None for each in records]
    if not any(names):
        return [(file.file.path, value, {})]
    if not all(names):
        raise BadRecord(Message("Some of its records name no image.")).at(file.name, None)
    return [(str(name), each, each) for name, each in zip(names, records, strict=True)]


def _answer_key(answers: Answers, request: Request) -> str | None:
    """A record may hold the prompt and the truth beside the model's answer, and those have boxes too."""
    if chosen := request.options.columns.get("bbox"):
        return chosen
    keys = sorted({key for *_, record in answers for key in record if any(_boxes_in({key: record[key]}))})
    usual = [key for key in keys if key in _ANSWERS and not request.is_truth]
    if len(keys) < 2 or len(usual) == 1:
        return usual[0] if len(keys) > 1 else None
    repairs = [
        Repair({request.option("columns"): {"bbox": key}}, Message("Read the column “{column}”.", column=key))
        for key in keys[:10]
    ]
    raise choose_among(Message("Its records have boxes under several keys."), repairs, file=request.name)


def _boxes_in(value: Any) -> Iterator[Record | str]:
    """Each record with a box. Text stands for one that is not whole."""
    if isinstance(value, str) and "box_2d" in value:
        answer = value.rpartition("</think>")[2].replace("\xa0", " ")
        whole = [nested_value(each) for each in _FLAT_OBJECT.findall(answer) if _BOX_IN_TEXT.search(each)]
        found = [each for each in whole if isinstance(each, dict) and each.keys() & _HINTS]
        yield from found
        yield from ["cut short"] * (len(_BOX_IN_TEXT.findall(answer)) - len(found))
    elif isinstance(value, dict) and value.keys() & _HINTS:
        yield value
    elif isinstance(value, dict) and value.get("role") not in ("user", "system") and not value.get("thought"):
        for key in value:
            yield from _boxes_in(value[key]) if key not in _ASKED else ()
    elif isinstance(value, list):
        for each in value:
            yield from _boxes_in(each)


def _read(files: Files, request: Request) -> Models:
    answers = {file: _answers(file) for file in files}
    wholes = [file for file in files if len({name for name, *_ in answers[file]}) > 1]
    groups = [*([file] for file in wholes), [file for file in files if file not in wholes]]
    parts = [(own[0].file, _model({file: answers[file] for file in own}, request)) for own in groups if own]
    return parts[0][1] if len(parts) == 1 else combined(parts, request)


def _model(answers: dict[ParsedFile, Answers], request: Request) -> Models:
    key = _answer_key([each for own in answers.values() for each in own], request)
    collector, kinds, broken = Collector(request), Counter[str](), 0
    for file, own in answers.items():
        with collector.file(file):
            for name, answer, record in own:
                image = collector.image_named(name, record.get("width"), record.get("height"))
                for found in _boxes_in(record.get(key) if key and record else answer):
                    if isinstance(found, str):
                        broken += 1
                        continue
                    with collector.record():
                        kinds[_add(collector, image, found)] += 1
    if len(kinds) > 1:
        problem = Message("It has both bbox_2d and box_2d, whose axes are in different orders.")
        raise InputError(problem, Message("Give one model's answers at a time."), file=request.name)
    boxes = collector.finish(layout_is_fixed=False, **_HINTS[next(iter(kinds), "box_2d")])
    notice = Notice(
        "answers_cut_short",
        "{file}: {count:,} box is cut short or is not valid JSON, and is left out.",
        "{file}: {count:,} boxes are cut short or are not valid JSON, and are left out.",
        file=boxes.name,
        count=broken,
    )
    return {"": boxes.noting(notice) if broken else boxes}


def _add(collector: Collector, image: int, found: Record) -> str:
    """Returns the key of its box."""
    kind, score = next(key for key in _HINTS if key in found), score_key(found, "score")
    label = next(filter(None, (id_text(found.get(key)) for key in _LABELS)), ONE_CLASS)
    fields = other_fields(found, kind, score, "mask", *_LABELS)
    collector.add(
        image, label, Outline(four_numbers(found[kind], kind)), score=found.get(score), fields=fields
    )
    return kind


FORMAT = BoxFormat(
    "vision-language",
    Message("Qwen's or Gemini's answers"),
    Message("records with label and bbox_2d or box_2d, in a Markdown fence or not"),
    ("json", "text", "table"),
    _claim,
    _read,
    side="output",
    is_plain=True,
)
