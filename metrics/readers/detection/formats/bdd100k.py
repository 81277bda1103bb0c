"""BDD100K's labels and Scalabel's exports: a list of frames, each with labels that have a box2d."""

from __future__ import annotations

from typing import Any

from metrics.messages import Message, Notice
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    as_size,
    entries,
    finite,
    label_text,
    mapping,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_DISTRACTORS = ("other person", "trailer", "other vehicle")
_VIDEO, _FRAME = ("videoName", "video_name"), ("frameIndex", "index")


def _frames(value: Any) -> Any:
    """Scalabel may put them beside its configuration."""
    return value.get("frames") if isinstance(value, dict) else value


def _has_boxes(file: ParsedFile) -> bool:
    def labelled(value: Any) -> list[Any]:
        frames = _frames(value) if isinstance(_frames(value), list) else []
        return [
            each["labels"]
            for each in frames
            if isinstance(each, dict) and "name" in each and "labels" in each
        ]

    lists = labelled(file.sample)
    lists = labelled(file.json()) if lists and not any(lists) else lists
    return any(
        "box2d" in each for own in lists if isinstance(own, list) for each in own if isinstance(each, dict)
    )


def _read(file: ParsedFile, request: Request) -> Models:
    collector = Collector(request)
    with collector.file(file):
        for frame in (mapping(each, "name") for each in entries(_frames(file.json()), "frames")):
            video, number = (
                next((frame[key] for key in keys if key in frame), None) for keys in (_VIDEO, _FRAME)
            )
            about = {"video": video, "frame": number} if video else {}
            size = mapping(frame.get("size") or {}, "size")
            image = Image(
                label_text(frame.get("name"), "name"),
                None,
                as_size(size.get("width")),
                as_size(size.get("height")),
                fields=other_fields({**mapping(frame.get("attributes") or {}, "attributes"), **about}),
            )
            at = collector.add_image(image)
            for label in entries(frame.get("labels") or [], "labels"):
                with collector.record():
                    _add(collector, at, mapping(label, "labels"), is_video=bool(video))
    notice = Notice(
        "bdd100k_rules",
        "Crowds and distractors are ignored regions, and boxes are taken as written, as TrackEval takes "
        "BDD100K. Its own toolkit adds a pixel to each side's length, so its numbers differ slightly.",
    )
    return {"": collector.finish().noting(*[notice] * request.is_truth)}


def _add(collector: Collector, image: int, label: dict[str, Any], *, is_video: bool) -> None:
    if label.get("box2d") is None:
        collector.skipped["poly2d"] += 1
        return
    box, name = mapping(label["box2d"], "box2d"), label_text(label.get("category"), "category")
    said = mapping(label.get("attributes") or {}, "attributes")
    is_region = name in _DISTRACTORS or as_flag(said.get("crowd", said.get("Crowd")))
    collector.add(
        image,
        None if is_region and collector.request.is_truth else name,
        Outline([finite(box.get(key), key) for key in ("x1", "y1", "x2", "y2")]),
        score=label.get("score"),
        fields=other_fields({**said, "track_id" if is_video else "id": label.get("id")}, "crowd", "Crowd"),
    )


FORMAT = BoxFormat(
    "bdd100k",
    Message("BDD100K or Scalabel"),
    Message("a list of frames, each with a name and labels that have box2d"),
    ("json",),
    each_file(_has_boxes),
    file_by_file(_read),
)
