"""CVAT for images 1.1."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from metrics.core.arrays import Floats
from metrics.detection.geometry.rle import rle_boxes, runs_of
from metrics.writers.labels import ExportedLabel, Truth, as_text, fields_at, short

_OWN = ("occluded", "source", "z_order", "group_id")
"""CVAT keeps these on the shape's tag."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(truth: Truth) -> bytes:
    root = Element("annotations")
    _texts(root, version="1.1")
    task = _texts(SubElement(SubElement(root, "meta"), "task"), size=len(truth.names), mode="annotation")
    joints = _declare(SubElement(task, "labels"), truth)
    for at, name in enumerate(truth.names):
        image = _tag(root, "image", id=at, name=name, **truth.size(at))
        for number, label in enumerate(truth.by_image[at], 1):
            _shape(image, label, truth.classes[label.label], joints[label.label], number)
    indent(root)
    return ('<?xml version="1.0" encoding="utf-8"?>\n' + _NOT_XML.sub("", tostring(root, "unicode"))).encode()


def _attributes(label: ExportedLabel) -> dict[str, Any]:
    said = {"id": label.id, "is_crowd": label.crowd or None, **label.attributes}
    return {name: value for name, value in said.items() if value is not None and name not in _OWN}


def _declare(labels: Element, truth: Truth) -> dict[int, list[str]]:
    """Gives the names of each class's keypoints."""
    names: dict[int, dict[str, Any]] = defaultdict(dict)
    counts: dict[int, int] = defaultdict(int)
    for each in truth.labels:
        names[each.label] |= _attributes(each)
        counts[each.label] = max(counts[each.label], 0 if each.keypoints is None else len(each.keypoints))
    joints = {}
    for at, name in truth.classes.items():
        label = _texts(SubElement(labels, "label"), name=name, type="skeleton" if counts[at] else "any")
        declared = SubElement(label, "attributes")
        for key in names[at]:
            blank = {"default_value": "", "values": ""}
            _texts(SubElement(declared, "attribute"), name=key, mutable="False", input_type="text", **blank)
        own = fields_at(truth.dataset.class_fields, at).get("keypoints", ()) if counts[at] else ()
        joints[at] = [*map(str, own if len(own) == counts[at] else range(1, counts[at] + 1))]
        for joint in joints[at]:
            _texts(SubElement(labels, "label"), name=joint, type="points", parent=name)
    return joints


def _shape(image: Element, label: ExportedLabel, name: str, joints: list[str], number: int) -> None:
    own = {key: label.attributes[key] for key in _OWN if key in label.attributes}
    own |= {"label": name, "occluded": int(str(own.get("occluded", 0)).lower() not in ("0", "false"))}
    own |= {"group_id": number} if label.keypoints is not None else {}
    if turned := label.turned:
        assert label.quad is not None
        centre, half = label.quad.mean(axis=0), (turned.width / 2, turned.height / 2)
        corners = _corners([*(centre - half), *(centre + half)])
        shape = _tag(image, "box", **own, **corners, rotation=short(turned.degrees))
    elif isinstance(label.mask, dict) and label.rings:
        shape = _tag(image, "mask", **own, **_patch(label.mask))
    elif label.polygon is not None:
        shape = _tag(image, "polygon", **own, points=_points(label.polygon))
    else:
        shape = _tag(image, "box", **own, **_corners(label.corners))
    for key, value in _attributes(label).items():
        _tag(shape, "attribute", name=key).text = as_text(value)
    if label.keypoints is not None:
        skeleton = _tag(image, "skeleton", label=name, group_id=number)
        for joint, point in zip(joints, label.keypoints, strict=False):
            seen = {"outside": int(point[2] == 0), "occluded": int(point[2] == 1)}
            _tag(skeleton, "points", label=joint, **seen, points=_points(point[None, :2]))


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
