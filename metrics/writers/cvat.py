"""CVAT for images 1.1."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from metrics.core.arrays import Floats
from metrics.detection.geometry.rle import rle_boxes, runs_of
from metrics.messages import Message
from metrics.writers.labels import JOINED_PARTS, ExportedLabel, Truth, as_text, short

_OWN = ("occluded", "source", "z_order", "group_id")
"""CVAT keeps these on the shape's tag."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(truth: Truth) -> bytes:
    root = Element("annotations")
    _texts(root, version="1.1")
    task = _texts(SubElement(SubElement(root, "meta"), "task"), size=len(truth.names), mode="annotation")
    _declare(SubElement(task, "labels"), truth)
    for at, name in enumerate(truth.names):
        image = _tag(root, "image", id=at, name=name, **truth.size(at))
        for number, label in enumerate(truth.by_image[at], 1):
            add_label(image, label, truth.classes[label.label], truth.joint_names(label.label), number)
    indent(root)
    return ('<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("", tostring(root, "unicode"))).encode()


def _attributes(label: ExportedLabel) -> dict[str, Any]:
    said = {"id": label.id, "is_crowd": label.crowd or None, **label.attributes}
    return {name: value for name, value in said.items() if value is not None and name not in _OWN}


def _declare(labels: Element, truth: Truth) -> None:
    names: dict[int, dict[str, Any]] = defaultdict(dict)
    for each in truth.labels:
        names[each.label] |= _attributes(each)
    for at, name in truth.classes.items():
        label = _texts(SubElement(labels, "label"), name=name, type="skeleton" if truth.joints[at] else "any")
        declared = SubElement(label, "attributes")
        for key in names[at]:
            blank = {"default_value": "", "values": ""}
            _texts(SubElement(declared, "attribute"), name=key, mutable="False", input_type="text", **blank)
        for joint in truth.joint_names(at):
            _texts(SubElement(labels, "label"), name=joint, type="points", parent=name)


def losses(truth: Truth) -> Iterator[Message]:
    objects = truth.dataset.objects
    if objects.crowd.any() or objects.difficult.any() or objects.fields:
        yield Message("Ids, crowds and other fields become text attributes, which the task must declare.")
    if truth.has_several_parts:
        yield JOINED_PARTS


def add_label(image: Element, label: ExportedLabel, name: str, joints: list[str], group: int) -> None:
    own = {key: label.attributes[key] for key in _OWN if key in label.attributes}
    is_occluded = str(own.get("occluded", 0)).lower() not in ("0", "false")
    own = {"label": name} | own | {"occluded": int(is_occluded)}
    own |= {"group_id": group} if label.keypoints is not None else {}
    tag, place = geometry_of(label)
    shape = _tag(image, tag, **own, **place)
    for key, value in _attributes(label).items():
        _tag(shape, "attribute", name=key).text = as_text(value)
    if label.keypoints is not None:
        skeleton = _tag(image, "skeleton", label=name, group_id=group)
        for joint, point in zip(joints, label.keypoints, strict=False):
            seen = {"outside": int(point[2] == 0), "occluded": int(point[2] == 1)}
            _tag(skeleton, "points", label=joint, **seen, points=_points(point[None, :2]))


def geometry_of(label: ExportedLabel) -> tuple[str, dict[str, Any]]:
    """A shape's tag, and the attributes that place it."""
    if label.is_rotated:
        return "box", {**_corners(label.rectangle.upright), "rotation": short(label.rectangle.degrees)}
    if isinstance(label.mask, dict) and label.rings:
        return "mask", _patch(label.mask)
    if label.polygon is not None and (label.mask or label.is_tilted):
        return "polygon", {"points": _points(label.polygon)}
    return "box", _corners(label.corners)


def _patch(rle: dict[str, Any]) -> dict[str, object]:
    """CVAT's runs go along the rows of the mask's own box, background first."""
    left, top, right, bottom = rle_boxes([rle])[0].astype(int).tolist()
    runs = runs_of(rle)
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(rle["size"], order="F")[
        top:bottom, left:right
    ]
    counts = np.diff(np.flatnonzero(np.diff(pixels.ravel(), prepend=False)), prepend=0, append=pixels.size)
    place = {"left": left, "top": top, "width": right - left, "height": bottom - top}
    return {"rle": ", ".join(map(str, counts.tolist())), **place}


def _corners(corners: Any) -> dict[str, float]:
    return dict(zip(("xtl", "ytl", "xbr", "ybr"), map(short, corners), strict=True))


def _points(points: Floats) -> str:
    return ";".join(f"{short(x)},{short(y)}" for x, y in points)


def _tag(parent: Element, tag: str, /, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def _texts(element: Element, /, **children: object) -> Element:
    for tag, text in children.items():
        SubElement(element, tag).text = str(text)
    return element
