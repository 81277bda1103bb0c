"""DOTA's labels, with a file for each image, and its results, with a file for each class."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import BadRecord
from metrics.readers.detection.lines.quad_lines import DOTA_RESULTS_NAME, with_quads
from metrics.readers.detection.lines.text_lines import read_class_files, read_lines
from metrics.readers.detection.lines.text_rows import (
    Row,
    by_rows,
    is_number,
    numbers_of,
    sampled_rows,
    usual_count,
)
from metrics.readers.recognise import Files, each_file


def _is_label(row: Row) -> bool:
    return len(row) > 8 and all(map(is_number, row[:8])) and not is_number(row[8])


def _parse(row: Row) -> tuple[str, list[float]]:
    """The last number, if any, marks a difficult object. In a model's output it is the score."""
    if len(row) < 9:
        raise BadRecord(Message("The line is not eight numbers and a class."))
    has_last = len(row) > 9 and is_number(row[-1])
    return " ".join(row[8 : len(row) - has_last]), numbers_of([*row[:8], row[-1] if has_last else "0"])


def _read_labels(files: Files, request: Request) -> Models:
    lines = read_lines(files, request, 9, _parse)
    last = lines.numbers[:, 8]
    marks: dict[str, Any] = {"score": last} if (last % 1).any() else {"difficult": last > 0}
    return {"": with_quads(lines.boxes(numbers=lines.numbers, **marks))}


def _read_results(files: Files, request: Request) -> Models:
    is_upright = usual_count(sampled_rows(files), 9) == 5
    found = read_class_files(
        files, request, 5 if is_upright else 9, lambda stem: DOTA_RESULTS_NAME.sub(r"\1", stem)
    )
    return {name: boxes if is_upright else with_quads(boxes) for name, boxes in found}


LABELS = BoxFormat(
    "dota",
    Message("DOTA labels"),
    Message("a file for each image, with lines of four corners and a class"),
    ("text",),
    by_rows(_is_label),
    _read_labels,
    unit="image",
)
RESULTS = BoxFormat(
    "dota-results",
    Message("DOTA results"),
    Message("a file Task1_CLASS.txt or Task2_CLASS.txt for each class"),
    ("text", "empty"),
    each_file(lambda file: DOTA_RESULTS_NAME.fullmatch(file.file.stem)),
    _read_results,
    side="output",
    unit="class",
)
