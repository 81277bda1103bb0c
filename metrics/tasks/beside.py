"""The inputs beside a truth and its models, for the tasks that have images."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from metrics.messages import InputError, Message, NeedsChoice
from metrics.project.entry import Entry
from metrics.readers.detection.boxes.class_lists import read_names
from metrics.readers.detection.joining.metadata import read_metadata
from metrics.readers.detection.joining.sizes import read_sizes
from metrics.readers.files.sources import VIDEO_FORMATS, Source
from metrics.readers.files.videos import can_decode_videos


def read_beside(role: str, source: Any) -> Any:
    if role == "images":
        if not (isinstance(source, Source) and source.photos):
            problem, remedy = Message("It holds no photos."), Message("Give JPEG, PNG or other image files.")
            raise NeedsChoice(problem, remedy, options=["images"], file=getattr(source, "name", None))
        if all(each.suffix in VIDEO_FORMATS for each in source.photos) and not can_decode_videos():
            problem = Message("Showing a video's frames needs PyAV.")
            raise InputError(
                problem, Message("Run pip install av, or give the frames as photos."), file=source.name
            )
        return source.photos
    if role == "image_sizes":
        return {each.title: (each.width, each.height) for each in read_sizes(source)}
    return read_names(source) if role == "class_names" else read_metadata(source)


def merged_rows(entries: Iterable[Entry], role: str) -> dict[str, Any]:
    """The tables of one role as one, by image. A later table has the last word."""
    rows: dict[str, Any] = {}
    for entry in (each for each in entries if each.role == role):
        for key, row in entry.found[""].items():
            rows[key] = rows.get(key, {}) | row if isinstance(row, dict) else row
    return rows
