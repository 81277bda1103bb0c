"""CVAT's XML: the shapes of images, and of tracks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.values import as_flag, whole_number
from metrics.writers.cvat import add_label, geometry_of
from metrics.writers.labels import ExportedLabel
from metrics.writers.originals.changes import Change, Originals, no_place_for
from metrics.writers.originals.xml_spans import XmlSpan

_OUTLINES = ("polygon", "ellipse", "mask")
_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_PLACE = (*_CORNERS, "rotation", "points", "cx", "cy", "rx", "ry", "rle", "left", "top", "width", "height")


class Placed(NamedTuple):
    shape: XmlSpan
    owner: XmlSpan
    """Its image or its track."""


class Video(NamedTuple):
    name: str
    offset: int
    """What a project adds to its frames' numbers."""
    frames: range


def apply(originals: Originals, changes: Sequence[Change]) -> None:
    document = cache(lambda path: _Document(originals, XmlSpan.root(originals.open(path)), path))
    for change in changes:
        if change.record:
            document(change.record.path).edit(change, change.record.number)
        elif not any(document(path).add(change) for path in originals.label_paths):
            raise no_place_for(originals.images[change.image])


class _Document:
    def __init__(self, originals: Originals, root: XmlSpan, path: str) -> None:
        self.originals, self.root, self.path = originals, root, path
        placed = [Placed(shape, image) for image in root.all("image") for shape in image.children]
        placed += [
            Placed(shape, track)
            for track in root.all("track")
            for shape in track.children
            if not as_flag(shape.get("outside"))
        ]
        self.shapes = sorted(placed, key=lambda each: each.shape.tag == "skeleton")
        """In the order in which the reader counts them."""
        owners = (*root.all("track"), *(each.shape for each in placed))
        self._groups = count(1 + max((_number(each, "group_id") for each in owners), default=0))
        self._tracks = count(1 + max((_number(each, "id") for each in root.all("track")), default=-1))

    def edit(self, change: Change, number: int) -> None:
        shape, owner = self.shapes[number]
        if owner.tag == "track":
            self._edit_frame(change, shape, owner)
            return
        parts = _parts(shape, owner)
        for part in parts:
            if change.new is None or (change.is_reshaped and part is not shape and part.tag != "skeleton"):
                part.remove()
            elif change.is_relabelled:
                part.update({"label": self._name(change.new.label)})
        if change.new and change.is_reshaped:
            _reshape(shape, *geometry_of(change.new))
        elif change.new and change.is_moved:
            box = next((each for each in parts if each.tag == "box"), shape)
            _reshape(box, "box", dict(zip(_CORNERS, change.new.corners.round(6).tolist(), strict=True)))

    def add(self, change: Change) -> bool:
        """False where the image is another file's."""
        assert change.new
        image, near = self.originals.images[change.image], self.originals.example(image=change.image)
        if near and near.path != self.path:
            return False
        shape, owner = self.shapes[near.number] if near else (None, self._element_of(image))
        if owner and owner.tag == "image":
            for element in self._elements(change.new):
                owner.append(element)
            return True
        frame = (_number(shape, "frame"), owner.get("task_id")) if shape and owner else self._frame_of(image)
        if frame:
            self._add_tracks(self._elements(change.new), *frame)
        return bool(frame)

    def _edit_frame(self, change: Change, shape: XmlSpan, track: XmlSpan) -> None:
        """CVAT draws the frames between key frames itself, so this one and its neighbours become such."""
        at = track.children.index(shape)
        for each in track.children[max(at - 1, 0) : at + 2]:
            each.update({"keyframe": 1})
        if change.new is None or change.is_relabelled:
            shape.update({"outside": 1})
        elif change.is_moved:
            _reshape(shape, *_geometry_as(change.new, shape.tag))
        if (
            change.new and change.is_relabelled
        ):  # A track has one class, so the frame gets a track of its own.
            elements = self._elements(change.new)
            elements[0].set("occluded", shape.get("occluded") or "0")
            for each in shape.all("attribute"):
                SubElement(elements[0], "attribute", name=each.get("name") or "").text = each.text()
            self._add_tracks(elements, _number(shape, "frame"), track.get("task_id"))

    def _add_tracks(self, shapes: Sequence[Element], frame: int, task: str | None) -> None:
        """Each lasts one frame: without an end, CVAT would carry it on to the last."""
        for shape in shapes:
            about: dict[str, str] = {
                key: shape.attrib.pop(key) for key in ("label", "group_id") if key in shape.attrib
            }
            track = Element(
                "track", {"id": str(next(self._tracks)), **about, **({"task_id": task} if task else {})}
            )
            for is_outside, number in enumerate([frame, *self._frame_after(frame, task)]):
                state = {"frame": str(number), "keyframe": "1", "outside": str(is_outside)}
                SubElement(track, shape.tag, state | shape.attrib).extend(shape)
            self.root.append(track)

    def _elements(self, label: ExportedLabel) -> list[Element]:
        name, holder = self._name(label.label), Element("image")
        declared = self.root.all("meta/*/labels/label")
        joints = [each.text("name") for each in declared if each.text("parent") == name]
        add_label(
            holder,
            replace(label, id=None, attributes={}),
            name,
            joints or self._joints_of(name),
            next(self._groups),
        )
        # Beside a box, the readers would leave out the file's skeletons that have none.
        return list(holder)[-1 if self.originals.before.shapes.native == "keypoints" else 0 :]

    def _joints_of(self, name: str) -> list[str]:
        skeletons = (
            shape for shape, _ in self.shapes if shape.tag == "skeleton" and shape.get("label") == name
        )
        return next(([each.get("label") or "" for each in shape.all("points")] for shape in skeletons), [])

    def _name(self, label: int) -> str:
        record = self.originals.example(label=label)
        own = self.shapes[record.number] if record and record.path == self.path else None
        return (own and (own.shape.get("label") or own.owner.get("label"))) or self.originals.class_name(
            label
        )

    def _element_of(self, image: Image) -> XmlSpan | None:
        for element in self.root.all("image"):
            subset, is_named = (
                element.get("subset"),
                f"/{image.title}".endswith(f"/{element.get('name') or ''}"),
            )
            is_in_split = not subset or subset.lower() in image.splits
            if element.get("id") == image.id and is_in_split and (is_named or not element.get("name")):
                return element
        return None

    def _frame_of(self, image: Image) -> tuple[int, str | None] | None:
        """Its number in the file, and in a project its task."""
        if not (found := re.search(r"(?:^|/)frame_(\d+)$", image.title)):
            return None
        if len(self._videos) < 2:
            return (int(found[1]), None) if self._videos or self.root.find("track") else None
        for id, video in self._videos.items():
            if f"/{image.title}".endswith(f"/{video.name}{found[0]}"):
                return video.offset + int(found[1]), id
        return None

    @cached_property
    def _videos(self) -> dict[str, Video]:
        """By task. A project numbers the frames on from one video to the next, within each subset."""
        tasks = self.root.all("meta/project/tasks/task") or self.root.all("meta/*")
        videos, offsets = {}, Counter[str]()
        for task in (each for each in tasks if each.find("stop_frame")):
            first, last = (whole_number(task.text(tag)) or 0 for tag in ("start_frame", "stop_frame"))
            step = re.search(r"step=([1-9]\d{0,8})", task.text("frame_filter"))
            frames, id = range(first, last + 1, int(step[1]) if step else 1), task.text("id")
            videos[id] = Video(task.text("name") or id, offsets[task.text("subset")], frames)
            offsets[task.text("subset")] += first + frames.step * len(frames)
        return videos

    def _frame_after(self, frame: int, task: str | None) -> list[int]:
        """None after the video's last."""
        video = self._videos.get(task or "") or next(iter(self._videos.values()), None)
        if video is None:
            return [frame + 1]
        after = frame + video.frames.step
        return [after] if after - video.offset in video.frames else []


def _parts(shape: XmlSpan, image: XmlSpan) -> list[XmlSpan]:
    """The shapes that were read as one label: its outlines with their box, and its skeleton."""
    if not _number(shape, "group_id"):
        return [shape]
    group = [each for each in image.children if each.get("group_id") == shape.get("group_id")]
    alike = [e for e in group if e.get("label") == shape.get("label") and e.tag in ("box", *_OUTLINES)]
    parts = alike if any(each.tag in _OUTLINES for each in alike) else [shape]
    return list(dict.fromkeys([*parts, *(each for each in group if each.tag == "skeleton")]))


def _geometry_as(label: ExportedLabel, tag: str) -> tuple[str, dict[str, object]]:
    """A track's shapes are all of one kind."""
    own, place = geometry_of(label)
    if own == tag or tag == "mask":
        return own, place
    box = label.rectangle
    if tag == "polygon":
        points = label.frame if label.polygon is None else label.polygon
        return tag, {"points": ";".join(f"{x:.2f},{y:.2f}" for x, y in points)}
    numbers = (*box.centre, box.width / 2, box.height / 2) if tag == "ellipse" else box.upright
    names = ("cx", "cy", "rx", "ry") if tag == "ellipse" else _CORNERS
    return tag, {
        "rotation": round(box.degrees, 2),
        **{k: f"{v:.2f}" for k, v in zip(names, numbers, strict=False)},
    }


def _reshape(shape: XmlSpan, tag: str, place: dict[str, object]) -> None:
    if tag != shape.tag:
        shape.rename(tag)
    shape.update(dict.fromkeys(_PLACE) | place)


def _number(element: XmlSpan, attribute: str) -> int:
    return whole_number(element.get(attribute) or "") or 0
