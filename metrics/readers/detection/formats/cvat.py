"""CVAT's XML, for images and for video, of a task, a job or a project."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from metrics.core.arrays import Floats
from metrics.detection.geometry.shapes import around
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    as_size,
    finite,
    label_text,
    missing,
    numbers_in,
    other_fields,
    points_in,
    whole_number,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, ellipse, patch, polygon, rectangle
from metrics.readers.detection.records.several_files import file_by_file
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import each_file

_WITHOUT_AREA = ("points", "polyline", "cuboid")
_WITH_AREA = ("box", "polygon", "ellipse", "mask")
_GEOMETRY = (
    "label", "frame", "outside", "rotation", "points", "xtl", "ytl", "xbr", "ybr", "cx", "cy", "rx", "ry",
    "left", "top", "width", "height", "rle", "score", "confidence", "is_crowd", "iscrowd", "difficult",
)  # fmt: skip
Shape = tuple[int, Element, dict[str, str]]
"""An image, a shape on it, and what its track says."""


def _read(file: ParsedFile, request: Request) -> Models:
    root, collector = file.xml(), Collector(request)
    joints = defaultdict(list)
    for label in root.iterfind("meta/*/labels/label"):
        name, parent = (label.findtext("name") or "").strip(), label.findtext("parent")
        if parent is not None:
            joints[parent.strip()].append(name)
        elif name:
            collector.declare(name)
    shapes = [*_on_images(root, collector), *_on_tracks(root, collector, file.name)]
    has_areas = any(shape.tag in _WITH_AREA for _, shape, _ in shapes)
    with collector.file(file):
        groups: dict[Any, int] = {}
        # A skeleton belongs to the box of its group, so those come first.
        for image, shape, track in sorted(shapes, key=lambda each: each[1].tag == "skeleton"):
            with collector.record():
                said = {**track, **shape.attrib, **_attributes(shape)}
                group = (image, said["group_id"]) if said.get("group_id", "0") != "0" else None
                if shape.tag == "skeleton" and group in groups:
                    collector.add_keypoints(groups[group], _keypoints(shape, joints[said.get("label", "")]))
                elif shape.tag in _WITHOUT_AREA or (shape.tag == "skeleton" and has_areas):
                    collector.skipped[shape.tag] += 1
                elif shape.tag in (*_WITH_AREA, "skeleton"):
                    row = _add(
                        collector,
                        image,
                        shape,
                        {**said, "label": {**track, **shape.attrib}.get("label")},
                        joints,
                    )
                    groups |= {group: row} if group else {}
    return {"": collector.finish("box" if has_areas or not shapes else "keypoints")}


def _attributes(shape: Element) -> dict[str, Any]:
    found = {each.get("name", ""): each.text for each in shape.iterfind("attribute")}
    return {name.lower() if name.lower() in _GEOMETRY else name: value for name, value in found.items()}


def _split(subset: str | None) -> tuple[str, ...]:
    return (subset.lower(),) if subset else ()


def _on_images(root: Element, collector: Collector) -> Iterator[Shape]:
    tasks = {task.findtext("id"): task.findtext("name") for task in root.iterfind("meta/project/tasks/task")}
    elements = root.findall("image")
    repeats = Counter((each.get("name"), each.get("subset")) for each in elements)
    for element in elements:
        name, task = element.get("name"), tasks.get(element.get("task_id")) or element.get("task_id")
        tags = {tag.get("label", ""): True for tag in element.iterfind("tag")}
        image = Image(
            f"{task}/{name}" if task and repeats[name, element.get("subset")] > 1 else name,
            element.get("id"),
            as_size(element.get("width")),
            as_size(element.get("height")),
            splits=_split(element.get("subset")),
            fields=other_fields({"task": task, **tags}),
        )
        at = collector.add_image(image)
        yield from ((at, shape, {}) for shape in element)


def _on_tracks(root: Element, collector: Collector, file: str) -> Iterator[Shape]:
    if root.find("track") is None:
        return
    frames = {whole_number(image.id or ""): at for at, image in enumerate(collector.images)}
    tasks = root.findall("meta/project/tasks/task") or root.findall("meta/*[start_frame]")[:1]
    images: dict[tuple[str | None, int], int] = {}
    offsets: Counter[str] = Counter()
    for task in tasks:
        # A project numbers the frames on from one video to the next, and starts again in each subset.
        offset = offsets[subset := task.findtext("subset") or ""]
        for frame in (declared := _declared_frames(task, file, len(images))):
            known = frames.get(frame) if len(tasks) == 1 else None
            if known is None:
                known = collector.add_image(_frame_image(root, task if len(tasks) > 1 else None, frame))
            images[task.findtext("id") if len(tasks) > 1 else None, offset + frame] = known
        offsets[subset] += declared.start + declared.step * len(declared)
    for track in root.iterfind("track"):
        owner = track.get("task_id") if len(tasks) > 1 else None
        said = {"track_id": track.get("id", ""), **other_fields(track.attrib, "id", "subset", "task_id")}
        for shape in track:
            number = whole_number(shape.get("frame", ""))
            if as_flag(shape.get("outside")):
                continue
            if number is None or (len(tasks) > 1 and (owner, number) not in images):
                raise missing("frame" if number is None else "task_id")
            if (owner, number) not in images:
                images[owner, number] = collector.add_image(_frame_image(root, None, number))
            yield images[owner, number], shape, said


def _frame_image(root: Element, task: Element | None, frame: int) -> Image:
    about = root if task is None else task
    size = [as_size(about.findtext(f".//original_size/{side}")) for side in ("width", "height")]
    if task is None:
        return Image(f"frame_{frame:06d}", str(frame), size[0], size[1])
    name, source = (
        f"{task.findtext(tag) or task.findtext('id')}/frame_{frame:06d}" for tag in ("name", "source")
    )
    return Image(name, None, size[0], size[1], source, _split(task.findtext("subset")))


def _declared_frames(task: Element, file: str, before: int) -> range:
    """Frames without objects are images too."""
    first, last = (whole_number((task.findtext(tag) or "").strip()) for tag in ("start_frame", "stop_frame"))
    if first is None or last is None:
        return range(0)
    step = re.search(r"step=([1-9]\d{0,8})", task.findtext("frame_filter") or "")
    frames = range(first, last + 1, int(step[1]) if step else 1)
    limits.check_unpacked(0, before + len(frames), file)
    return frames


def _add(
    collector: Collector, image: int, shape: Element, said: dict[str, Any], joints: Mapping[str, Any]
) -> int:
    label = label_text(said["label"], "label")
    keypoints = _keypoints(shape, joints[label]) if shape.tag == "skeleton" else None
    if keypoints is None:
        outline = _outline(shape, collector.images[image])
    else:
        points = np.reshape(keypoints, (-1, 3))
        outline = Outline(around(points[points[:, 2] > 0, :2]) if points[:, 2].any() else (0, 0, 0, 0))
    return collector.add(
        image,
        label,
        outline,
        score=said.get("score") or said.get("confidence"),
        crowd=bool(as_flag(said.get("is_crowd") or said.get("iscrowd"))),
        difficult=bool(as_flag(said.get("difficult"))),
        keypoints=keypoints,
        fields=other_fields(said, *_GEOMETRY),
        group=None if said.get("group_id") == "0" else said.get("group_id"),
    )


def _points(shape: Element) -> Floats:
    return points_in([pair.split(",") for pair in shape.get("points", "").split(";")], "points")


def _keypoints(skeleton: Element, order: Sequence[str]) -> list[float]:
    joints = {joint.get("label", ""): joint for joint in skeleton.iterfind("points")}
    values: list[float] = []
    for joint in map(joints.get, order or joints):
        if joint is None or as_flag(joint.get("outside")):
            values += [0, 0, 0]
        else:
            values += [*_points(joint)[0], 2 - bool(as_flag(joint.get("occluded")))]
    return values


def _outline(shape: Element, image: Image) -> Outline:
    def numbers(*names: str) -> list[float]:
        return numbers_in(shape.attrib, shape.tag, *names)

    if shape.tag == "polygon":
        return polygon(_points(shape))
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        runs = [int(run) for run in re.findall(r"\d{1,12}", shape.get("rle", ""))]
        pixels = None
        if 0 < sum(runs) == int(width) * int(height) <= limits.PIXELS and width > 0:
            pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(int(height), int(width))
        return patch(pixels, (left, top, left + width, top + height), image)
    degrees = finite(shape.get("rotation", 0), "rotation")
    if shape.tag == "ellipse":
        return ellipse(numbers("cx", "cy"), numbers("rx", "ry"), degrees)
    return rectangle(numbers("xtl", "ytl", "xbr", "ybr"), degrees)


FORMAT = BoxFormat(
    "cvat",
    Message("CVAT XML"),
    Message("an <annotations> with images or tracks"),
    ("xml",),
    each_file(lambda file: file.root_tag == "annotations"),
    file_by_file(_read),
    side="truth",
    empty_file="left out",
)
