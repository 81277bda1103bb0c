"""CVAT's XML, for images and for video."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element

from metrics.messages import Message
from metrics.readers.detection.parts.annotations import Annotations, Image
from metrics.readers.detection.parts.values import Rejects, as_flag, as_size, finite, missing, whole_number
from metrics.readers.detection.parts.collector import (
    Corners,
    Shapes,
    around_ellipse,
    enclosing,
    label_text,
    points_in,
    turned,
)
from metrics.readers.files import limits
from metrics.readers.files.sources import File
from metrics.readers.files.xml_text import load_xml

_WITHOUT_AREA = ("points", "polyline", "skeleton", "cuboid")
_WITH_AREA = ("box", "polygon", "ellipse", "mask")


def read_cvat(file: File, rejects: Rejects) -> Annotations:
    root = load_xml(file)
    shapes = Shapes(file.name, rejects)
    shapes.start_file(file)
    for label in root.iterfind("meta/*/labels/label"):
        if (name := (label.findtext("name") or "").strip()) and label.find("parent") is None:
            shapes.declare(name)
    for element in root.iterfind("image"):
        size = as_size(element.get("width")), as_size(element.get("height"))
        subset = element.get("subset", "").lower()
        image = Image(element.get("name"), element.get("id"), *size, splits=(subset,) if subset else ())
        at = shapes.add_image(image)
        for shape in element:
            with shapes.record():
                _add(shapes, at, shape, shape.get("label"))
    if root.find("track") is not None:
        _read_tracks(root, shapes)
    return shapes.finish(Message("CVAT XML"))


def _read_tracks(root: Element, shapes: Shapes) -> None:
    size = [as_size(root.findtext(f"meta//original_size/{side}")) for side in ("width", "height")]
    frames = {whole_number(image.id or ""): at for at, image in enumerate(shapes.images)}

    def image_of(frame: int) -> int:
        if frame not in frames:
            frames[frame] = shapes.add_image(Image(f"frame_{frame:06d}", str(frame), size[0], size[1]))
        return frames[frame]

    for frame in _declared_frames(root, shapes.name):
        image_of(frame)
    for track in root.iterfind("track"):
        for shape in track:
            with shapes.record():
                number = whole_number(shape.get("frame", ""))
                if number is None:
                    raise missing("frame")
                if not as_flag(shape.get("outside")):
                    _add(shapes, image_of(number), shape, track.get("label"))


def _declared_frames(root: Element, file: str) -> range:
    """Frames without objects are images too."""
    first, last = (
        whole_number((root.findtext(f"meta/*/{tag}") or "").strip()) for tag in ("start_frame", "stop_frame")
    )
    if first is None or last is None:
        return range(0)
    step = re.search(r"step=([1-9]\d{0,8})", root.findtext("meta/*/frame_filter") or "")
    frames = range(first, last + 1, int(step[1]) if step else 1)
    limits.check_unpacked(0, len(frames), file)
    return frames


def _add(shapes: Shapes, image: int, shape: Element, label: str | None) -> None:
    if shape.tag in _WITHOUT_AREA:
        shapes.skipped[shape.tag] += 1
    if shape.tag not in _WITH_AREA:
        return
    attributes = {each.get("name", "").lower(): each.text for each in shape.iterfind("attribute")}
    shapes.add(
        image,
        label_text(label, "label"),
        _corners(shape, shapes),
        score=shape.get("score") or attributes.get("score") or attributes.get("confidence"),
        crowd=bool(as_flag(attributes.get("is_crowd") or attributes.get("iscrowd"))),
        difficult=bool(as_flag(attributes.get("difficult"))),
    )


def _corners(shape: Element, shapes: Shapes) -> Corners:
    def numbers(*names: str) -> list[float]:
        return [finite(shape.get(name), name) for name in names]

    if shape.tag == "polygon":
        return enclosing(
            points_in([pair.split(",") for pair in shape.get("points", "").split(";")], "points")
        )
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        return left, top, left + width, top + height
    rotation = finite(shape.get("rotation", 0), "rotation") % 360
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        return around_ellipse((x, y), (across, down), rotation)
    x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
    shapes.rotated += rotation != 0
    return turned((x1, y1, x2, y2), rotation) if rotation else (x1, y1, x2, y2)
