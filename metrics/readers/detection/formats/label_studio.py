"""Label Studio's JSON and JSON-MIN exports. Coordinates are percentages of the image's size."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from metrics.messages import Message, Notice
from metrics.readers.detection.parts.annotations import Annotations, Image
from metrics.readers.detection.parts.values import (
    BadRecord,
    Rejects,
    as_size,
    finite,
    id_text,
    missing,
    score_key,
)
from metrics.readers.detection.parts.collector import (
    Corners,
    Shapes,
    around_ellipse,
    enclosing,
    label_text,
    points_in,
    turned,
)
from metrics.readers.detection.parts.image_paths import is_photo_name
from metrics.readers.files.json_text import load_json
from metrics.readers.files.sources import File
from metrics.readers.files.text import as_utf8

_LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "labels")
_UPLOAD_PREFIX = re.compile(r"(?:^|(?<=/))[0-9a-f]{8}-(?=[^/]+$)")
Region = dict[str, Any]


@dataclass
class _Task:
    data: dict[str, Any]
    versions: list[list[Region]]
    """The regions of each annotation that was not cancelled, oldest first."""


def is_task(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    is_full = isinstance(value.get("data"), dict) and bool(
        {"annotations", "completions", "predictions"} & set(value)
    )
    return is_full or "annotation_id" in value or bool(_minimal_regions(value))


def read_label_studio(file: File, rejects: Rejects, *, is_truth: bool) -> Annotations:
    document = load_json(as_utf8(file.read(), file.name), file.name)
    entries = _dictionaries(document if isinstance(document, list) else [document])
    has_predictions = any(_dictionaries(entry.get("predictions")) for entry in entries)
    tasks = _tasks(entries, use_predictions=has_predictions and not is_truth)
    shapes = Shapes(file.name, rejects)
    shapes.start_file(file)
    labelled = [task for task in tasks if task.versions]
    sizes = [_size(task.versions[-1]) for task in labelled]
    # Predictions often come without the size; then the whole file stays normalised.
    in_pixels = all(size[0] > 0 or not task.versions[-1] for task, size in zip(labelled, sizes, strict=True))
    for task, size in zip(labelled, sizes, strict=True):
        name = _image_name(task.data)
        image = shapes.add_image(Image(_UPLOAD_PREFIX.sub("", name), None, *size, alias=name))
        for region in task.versions[-1]:
            with shapes.record():
                _add(shapes, image, region, size, in_pixels=in_pixels)
    return shapes.finish(Message("Label Studio JSON")).noting(*_notices(file.name, tasks, is_truth))


def _dictionaries(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _tasks(entries: list[dict[str, Any]], *, use_predictions: bool) -> list[_Task]:
    tasks: dict[tuple[str | None, str], _Task] = {}
    for entry in entries:
        is_full = isinstance(entry.get("data"), dict)
        data = entry["data"] if is_full else entry
        # JSON-MIN repeats a task for each of its annotations.
        task = tasks.setdefault((id_text(entry.get("id")), _image_name(data)), _Task(data, []))
        if is_full:
            made = (
                entry.get("predictions")
                if use_predictions
                else entry.get("annotations") or entry.get("completions")
            )
            kept = [
                each for each in _dictionaries(made) if not (each.get("was_cancelled") or each.get("skipped"))
            ]
            task.versions += [_regions(_dictionaries(each.get("result"))) for each in kept]
        elif entry.get("annotation_id") or _minimal_regions(entry):
            task.versions.append(_minimal_regions(entry))
    return list(tasks.values())


def _regions(results: list[dict[str, Any]]) -> list[Region]:
    """A shape and its labels may be separate results with one id."""
    regions: dict[Any, Region] = {}
    for position, result in enumerate(results):
        if isinstance(value := result.get("value"), dict):
            key = id_text(result.get("id")), str([value.get(part) for part in ("x", "y", "points")])
            region = regions.setdefault(key if key[0] else position, {})
            region.update({**result, **value})
    return [region for region in regions.values() if {"x", "points", "rle"} & set(region)]


def _minimal_regions(entry: dict[str, Any]) -> list[Region]:
    found = (region for value in entry.values() for region in _dictionaries(value))
    return [region for region in found if "original_width" in region and {"x", "points", "rle"} & set(region)]


def _size(regions: list[Region]) -> tuple[float, float]:
    for region in regions:
        width, height = as_size(region.get("original_width")), as_size(region.get("original_height"))
        if width > 0 and height > 0:
            return width, height
    return math.nan, math.nan


def _image_name(data: dict[str, Any]) -> str:
    texts = [value for value in (data.get("image"), *data.values()) if isinstance(value, str)]
    paths = [unquote(text.partition("?d=")[2] or text.partition("?")[0]) for text in texts]
    return next(filter(is_photo_name, paths), paths[0] if paths else str(data.get("id", "")))


def _add(shapes: Shapes, image: int, region: Region, size: tuple[float, float], *, in_pixels: bool) -> None:
    if not {"height", "points", "radiusX"} & set(region):
        shapes.skipped[str(region.get("type", "keypoint"))] += 1
        return
    labels = next((region[key] for key in _LABEL_KEYS if region.get(key)), None)
    if not isinstance(labels, list):
        raise missing("rectanglelabels")
    rotation = finite(region.get("rotation") or 0, "rotation") % 360
    if rotation and not size[0] > 0:
        raise BadRecord(Message("A rotated box needs “original_width” and “original_height”."))
    width, height = size if size[0] > 0 else (1.0, 1.0)
    x1, y1, x2, y2 = _corners(region, width, height, rotation)
    corners = (x1, y1, x2, y2) if in_pixels else (x1 / width, y1 / height, x2 / width, y2 / height)
    shapes.rotated += rotation != 0 and "height" in region
    for label in labels:
        shapes.add(
            image, label_text(label, "rectanglelabels"), corners, score=region.get(score_key(region, "score"))
        )


def _corners(region: Region, width: float, height: float, rotation: float) -> Corners:
    def scaled(across: str, down: str) -> tuple[float, float]:
        return finite(region.get(across), across) * width / 100, finite(region.get(down), down) * height / 100

    if "points" in region:
        return enclosing(
            [(x * width / 100, y * height / 100) for x, y in points_in(region["points"], "points")]
        )
    x, y = scaled("x", "y")
    if "radiusX" in region:
        # The editor draws it about x and y, though its documentation calls them the top left corner.
        return around_ellipse((x, y), scaled("radiusX", "radiusY"), rotation)
    box_width, box_height = scaled("width", "height")
    corners = (x, y, x + box_width, y + box_height)
    return turned(corners, rotation, (x, y)) if rotation else corners


def _notices(file: str, tasks: list[_Task], is_truth: bool) -> list[Notice]:
    notices = []
    if several := sum(len(task.versions) > 1 for task in tasks):
        notices.append(
            Notice(
                "several_annotations",
                "{file}: some tasks ({count:,}) have several annotations. The last that is not cancelled "
                "is used.",
                file=file,
                count=several,
            )
        )
    if is_truth and (unlabelled := sum(not task.versions for task in tasks)):
        notices.append(
            Notice(
                "tasks_unlabelled",
                "{file}: some tasks ({count:,}) were skipped or never annotated, and their images are "
                "left out.",
                file=file,
                count=unlabelled,
            )
        )
    return notices
