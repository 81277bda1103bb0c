"""What PaddleDetection's rotated models save: a text file for each image."""

from __future__ import annotations

from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import NORMALISED_BOUND
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import as_number
from metrics.readers.detection.lines.quad_lines import DOTA_RESULTS_NAME, with_quads
from metrics.readers.detection.lines.text_lines import read_lines
from metrics.readers.detection.lines.text_rows import Row, by_rows, is_number, trailing_numbers
from metrics.readers.recognise import Files


def _fits(row: Row) -> bool:
    if trailing_numbers(row) != 9:
        return False
    score, *corners = map(as_number, row[-9:])
    # MOT's and VisDrone's lines of ten start with two whole numbers.
    is_scored = 0 < score < 1 or (score in (0, 1) and not is_number(row[0]))
    return is_scored and min(max(corners[:4]), max(corners[4:])) > NORMALISED_BOUND


def _claim(files: Files, request: Request) -> Files:
    """DOTA's results have the same lines, with an image in the place of the class."""
    return by_rows(_fits)(
        [file for file in files if not DOTA_RESULTS_NAME.fullmatch(file.file.stem)], request
    )


def _read(files: Files, request: Request) -> Models:
    lines = read_lines(files, request, 9)
    return {"": with_quads(lines.boxes(numbers=lines.numbers[:, 1:], score=lines.numbers[:, 0]))}


FORMAT = BoxFormat(
    "paddle-rotated",
    Message("PaddleDetection's rotated boxes"),
    Message("a file for each image, with lines of a class, a score and four corners"),
    ("text",),
    _claim,
    _read,
    side="output",
    unit="image",
)
