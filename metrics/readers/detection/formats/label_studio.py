"""Label Studio's exports. Coordinates are percentages of the image's size."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats
from metrics.messages import InputError, Message, Notice
from metrics.readers.detection.boxes.annotations import Annotations, Image
from metrics.readers.detection.boxes.image_paths import uploaded_name
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    BadRecord,
    as_flag,
    as_number,
    as_size,
    entries,
    finite,
    label_text,
    missing,
    numbers_in,
    other_fields,
    points_in,
    score_key,
)
from metrics.readers.detection.records.collector import ONE_CLASS, Collector, one_class_notice
from metrics.readers.detection.records.label_studio_tasks import (
    Region,
    StudioTask,
    TaskVersion,
    as_task,
    dictionaries,
    is_task,
    tasks_of,
)
from metrics.readers.detection.records.outlines import Outline, ellipse, polygon, rectangle
from metrics.readers.detection.records.per_image import first_record
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "labels", "choices", "taxonomy")


def _read(file: ParsedFile, request: Request) -> Models:
    document = file.json()
    records = [*map(as_task, dictionaries(document if isinstance(document, list) else [document]))]
    predictions = [each for record in records for each in entries(record.get("predictions"), "predictions")]
    use_predictions = bool(predictions) and not request.is_truth
    if use_predictions and not dictionaries(predictions):
        raise InputError(
            Message("It lists its predictions only by id, so it holds nothing but people's annotations."),
            Message("Export a snapshot with the predictions included, or give the model's own output."),
            file=file.name,
        )
    tasks = tasks_of(records, use_predictions=use_predictions)
    if request.is_truth and not any(task.versions for task in tasks):
        problem = Message("None of its tasks has an annotation.")
        raise InputError(problem, Message("Export it again once the images are labelled."), file=file.name)
    models = list(dict.fromkeys(each.model for task in tasks for each in task.versions if use_predictions))
    limits.check_models(len(models), file.name)
    if len(models) < 2:
        return {"": _boxes(file, request, tasks, use_predictions)}
    return {
        model or "unnamed": _boxes(
            file,
            request,
            [replace(t, versions=[v for v in t.versions if v.model == model]) for t in tasks],
            True,
        )
        for model in sorted(models)
    }


def _boxes(file: ParsedFile, request: Request, tasks: list[StudioTask], are_predictions: bool) -> Annotations:
    collector = Collector(request)
    # Some ML backends write a prediction for each box, with the score on the prediction.
    are_parts = are_predictions and all(len(each.regions) <= 1 for task in tasks for each in task.versions)
    chosen = [(task, task.versions if are_parts else task.versions[-1:]) for task in tasks if task.versions]
    regions = [region for _, versions in chosen for each in versions for region in each.regions]
    if any("sequence" in region for region in regions):
        raise InputError(
            Message("It labels video, with boxes on key frames only."),
            Message("Export each frame's boxes as a table of video, frame, label and corners."),
            file=file.name,
        )
    # Predictions often come without the size; then the whole file stays normalised.
    in_pixels = all(
        _size([region for each in v for region in each.regions])[0] > 0 for _, v in chosen if v[-1].regions
    )
    has_labels = any(region.get(key) for region in regions for key in LABEL_KEYS)
    with collector.file(file):
        for task, versions in chosen:
            own = [{"version_score": each.score} | region for each in versions for region in each.regions]
            images = [_image(collector, task, at, own, versions[-1]) for at in range(len(task.names))]
            for region in own:
                with collector.record():
                    at = as_number(region.get("item_index", 0 if len(images) == 1 else -1))
                    if at not in range(len(images)):
                        raise missing("item_index")
                    _add(collector, images[int(at)], region, in_pixels=in_pixels, has_labels=has_labels)
    boxes = collector.finish()
    notices = _notices(file.name, tasks, are_parts=are_parts, is_truth=request.is_truth)
    return boxes.noting(*notices, *[one_class_notice(file.name)] * (len(boxes) > 0 and not has_labels))


def _size(regions: list[Region]) -> tuple[float, float]:
    sizes = ((as_size(each.get("original_width")), as_size(each.get("original_height"))) for each in regions)
    return next((size for size in sizes if size[0] > 0 and size[1] > 0), (math.nan, math.nan))


def _image(
    collector: Collector, task: StudioTask, at: int, regions: list[Region], version: TaskVersion
) -> int:
    name, size = (
        task.names[at],
        _size([each for each in regions if as_number(each.get("item_index", 0)) == at]),
    )
    fields = task.fields | version.choices
    return collector.add_image(Image(uploaded_name(name), None, *size, alias=name, fields=fields))


def _add(collector: Collector, image: int, region: Region, *, in_pixels: bool, has_labels: bool) -> None:
    if not {"height", "points", "radiusX"} & set(region):
        collector.skipped[str(region.get("type", "keypoint"))] += 1
        return
    labels = next((region[key] for key in LABEL_KEYS if region.get(key)), None if has_labels else [ONE_CLASS])
    if not isinstance(labels, list):
        raise missing("rectanglelabels")
    size = collector.images[image][2:4] if in_pixels else (1.0, 1.0)
    degrees = finite(region.get("rotation") or 0, "rotation")
    if degrees % 360 and not in_pixels:
        raise BadRecord(Message("A rotated box needs “original_width” and “original_height”."))
    score = region.get(score_key(region, "score"), region["version_score"])
    said = region.get("said", {})
    is_crowd, is_difficult = (bool(as_flag(said.get(key))) for key in ("iscrowd", "difficult"))
    fields = other_fields({"id": region.get("id"), **said}, "iscrowd", "difficult")
    for label in labels:
        name = label_text(label[-1] if isinstance(label, list) and label else label, "rectanglelabels")
        outline = _outline(region, np.array(size), degrees)
        collector.add(
            image, name, outline, score=score, fields=fields, crowd=is_crowd, difficult=is_difficult
        )


def _outline(region: Region, size: Floats, degrees: float) -> Outline:
    def scaled(*keys: str) -> Any:
        return numbers_in(region, "value", *keys) * size / 100

    if "points" in region:
        return polygon(points_in(region["points"], "points") * size / 100)
    start = scaled("x", "y")
    if "radiusX" in region:
        # The editor draws it about x and y, though its documentation calls them the top left corner.
        return ellipse(start, scaled("radiusX", "radiusY"), degrees)
    return rectangle([*start, *(start + scaled("width", "height"))], degrees, start)


def _notices(file: str, tasks: list[StudioTask], *, are_parts: bool, is_truth: bool) -> Iterator[Notice]:
    if not are_parts and (several := sum(len(task.versions) > 1 for task in tasks)):
        yield Notice(
            "several_annotations",
            "{file}: {count:,} task has several annotations. The last that is not cancelled is used.",
            "{file}: {count:,} tasks have several annotations. The last that is not cancelled is used.",
            file=file,
            count=several,
        )
    if is_truth and (unlabelled := sum(not task.versions for task in tasks)):
        yield Notice(
            "tasks_unlabelled",
            "{file}: {count:,} task was skipped or never annotated, and its images are left out.",
            "{file}: {count:,} tasks were skipped or never annotated, and their images are left out.",
            file=file,
            count=unlabelled,
        )


FORMAT = BoxFormat(
    "label-studio",
    Message("Label Studio"),
    Message("a list of tasks with annotations or predictions"),
    ("json", "table"),
    each_file(lambda file: is_task(file.sample if isinstance(file.sample, dict) else first_record(file))),
    file_by_file(_read),
    side="truth",
)
