"""What MMPose's inferencer and demos save: a file for each photo or video. They name no class."""

from __future__ import annotations

from typing import Any

import numpy as np

from metrics.detection.geometry.shapes import around_given
from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    entries,
    finite,
    four_numbers,
    keypoint_numbers,
    label_text,
    mapping,
    missing,
)
from metrics.readers.detection.records.collector import ONE_CLASS, Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.per_image import by_image, first_record
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, each_file


def _is_mmpose(file: ParsedFile) -> bool:
    keys = first_record(file).keys()
    is_own = keys >= {"keypoints", "keypoint_scores"} and "category_id" not in keys
    return is_own or keys >= {"meta_info", "instance_info"} or keys == {"frame_id", "instances"}


def _read(files: Files, request: Request) -> Models:
    collector = Collector(request)
    for file in files:
        with collector.file(file):
            for name, records in by_image(file):
                if records and "instance_info" in mapping(records[0], "keypoints"):
                    # The demos save results_NAME.json.
                    name = f"{file.file.folder}/{file.file.base.removeprefix('results_')}".lstrip("/")
                    records = entries(records[0]["instance_info"], "instance_info")
                _add_all(collector, name, records)
    return {"": collector.finish(is_classless=True)}


def _add_all(collector: Collector, name: str, records: list[Any]) -> None:
    if not records:
        collector.image_named(name)
    for record in records:
        if "instances" in mapping(record, "keypoints"):
            frame = f"{name.removesuffix('.json')}/{label_text(record.get('frame_id'), 'frame_id')}"
            _add_all(collector, frame, entries(record["instances"], "instances"))
        else:
            with collector.record():
                _add(collector, collector.image_named(name), record)


def _add(collector: Collector, image: int, record: dict[str, Any]) -> None:
    places, scores = (
        keypoint_numbers(entries(record.get(k), k), k) for k in ("keypoints", "keypoint_scores")
    )
    if not scores or len(places) != 2 * len(scores):
        raise missing("keypoints")
    points = np.column_stack([np.reshape(places, (-1, 2)), scores])
    box = entries(record.get("bbox"), "bbox")
    # A stray comma in its source puts the box in a list of its own.
    corners = four_numbers(box[0] if len(box) == 1 else box, "bbox") if box else around_given(points[None])[0]
    score = finite(record.get("bbox_score", float(np.mean(scores))), "bbox_score")
    collector.add(image, ONE_CLASS, Outline(corners), score=score, keypoints=points.ravel().tolist())


FORMAT = BoxFormat(
    "mmpose",
    Message("MMPose JSON"),
    Message("a list of records with keypoints and keypoint_scores for each image"),
    ("json",),
    each_file(_is_mmpose),
    _read,
    side="output",
)
