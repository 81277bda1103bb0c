"""The VOC devkit's results: `comp4_det_test_<class>.txt`, with lines of image, score and four corners."""

from __future__ import annotations

import re

from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.lines.text_lines import read_class_files
from metrics.readers.recognise import Files, each_file

_NAME = re.compile(
    r"(?:comp\d\w*?_(?:[\w-]+_)??)?det_(?:test|val|valid|minival|trainval|train)\d*_(.+)|comp\d_det_[^_]+_(.+)"
)


def _read(files: Files, request: Request) -> Models:
    return dict(read_class_files(files, request, 5, lambda stem: _NAME.sub(r"\1\2", stem)))


FORMAT = BoxFormat(
    "voc-results",
    Message("VOC devkit results"),
    Message("a file comp4_det_test_CLASS.txt for each class"),
    ("text", "empty"),
    each_file(lambda file: file.file.suffix == ".txt" and _NAME.fullmatch(file.file.stem)),
    _read,
    side="output",
    unit="class",
)
