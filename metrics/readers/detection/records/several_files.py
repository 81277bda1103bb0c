"""Several files that each hold many images: parts of one whole, or several models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from metrics.messages import InputError, Message
from metrics.readers.detection.boxes.annotations import Annotations, concatenate
from metrics.readers.detection.boxes.image_paths import folders, split_of, stem_key
from metrics.readers.detection.boxes.request import Models, Request
from metrics.readers.detection.boxes.values import BadRecord
from metrics.readers.files.file import File
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files


def file_by_file(read: Callable[[ParsedFile, Request], Models]) -> Callable[[Files, Request], Models]:
    def read_all(files: Files, request: Request) -> Models:
        parts = []
        for file in files:
            try:
                parts.append((file.file, read(file, request) if file.syntax != "empty" else {}))
            except BadRecord as bad:
                raise bad.at(file.name, None) from None
        filled = [part for part in parts if part[1]]
        return filled[0][1] if len(filled) == 1 else combined(filled, request)

    return read_all


def combined(parts: Sequence[tuple[File, Models]], request: Request) -> Models:
    """Files about different images are parts of one whole. Detections of the same images are models."""
    flat = [(file, inner, boxes) for file, models in parts for inner, boxes in models.items()]
    if request.is_truth:
        flat = [(file, inner, _placed_in(boxes, file)) for file, inner, boxes in flat]
    seen: dict[Any, File] = {}
    for file, _, boxes in flat:
        keys = {(stem_key(each.title), folders(each.title), each.splits) for each in boxes.images}
        if rival := next((seen[key] for key in keys if key in seen), None):
            if request.is_truth:
                raise InputError(
                    Message(
                        "{first} and {second} describe the same images.", first=rival.path, second=file.path
                    ),
                    Message("Give the file itself."),
                    file=request.name,
                )
            titles = _distinct_titles([file for file, _, _ in flat])
            return {f"{t}: {i}" if i else t: boxes for t, (_, i, boxes) in zip(titles, flat, strict=True)}
        seen |= dict.fromkeys(keys, file)
    return {"": concatenate([boxes for _, _, boxes in flat], request.name)}


def _placed_in(boxes: Annotations, file: File) -> Annotations:
    """One of several files: its images take its split, and its folder tells them from the others'."""
    splits = split_of(f"{file.folder}/{file.stem}")
    prefix = f"{file.folder}/" if file.folder else ""
    images = [
        image._replace(name=image.name and prefix + image.name, splits=image.splits or splits)
        for image in boxes.images
    ]
    return boxes.changed(images=images)


def _distinct_titles(files: Sequence[File]) -> list[str]:
    distinct = set(files)
    for title in (
        lambda file: file.stem,
        lambda file: file.folder.rpartition("/")[2],
        lambda file: file.path,
    ):
        titles = {title(file) for file in distinct}
        if len(titles) == len(distinct) and "" not in titles:
            return [title(file) for file in files]
    return [f"{file.stem} ({number})" for number, file in enumerate(files, 1)]
