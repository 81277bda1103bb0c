"""Pascal VOC: an XML file for each image, with an <object> for each label."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import cache
from xml.etree.ElementTree import Element, SubElement

from metrics.readers.detection.boxes.image_paths import stem
from metrics.writers.labels import ExportedLabel, short
from metrics.writers.originals.changes import Change, Originals, Record, no_place_for
from metrics.writers.originals.text_files import spelled
from metrics.writers.originals.xml_spans import XmlSpan

_SIDES = ("xmin", "ymin", "xmax", "ymax")


def apply(originals: Originals, changes: Sequence[Change]) -> None:
    root = cache(lambda path: XmlSpan.root(originals.open(path)))
    by_stem = {(path.rpartition("/")[0], stem(path)): path for path in originals.label_paths}

    def at(record: Record) -> XmlSpan:
        return [*root(record.path).all("object"), *root(record.path).all("objects/object")][record.number]

    def name_of(label: int) -> str:
        record = originals.example(label=label)
        return (record and at(record).text("name")) or originals.class_name(label)

    for change in changes:
        if change.record is None:
            assert change.new
            image = originals.images[change.image]
            if (path := by_stem.get((image.title.rpartition("/")[0], stem(image.title)))) is None:
                raise no_place_for(image)
            like = originals.example(image=change.image) or originals.example()
            new = _new_object(originals, change.new, name_of(change.new.label), like and at(like))
            (root(path).find("objects") or root(path)).append(new)
        elif change.new is None:
            at(change.record).remove()
        else:
            if change.is_relabelled:
                at(change.record).all("name")[-1].set_text(name_of(change.new.label))
            if change.is_moved:
                _move(originals, at(change.record), change.new, is_reshaped=change.is_reshaped)


def _move(originals: Originals, element: XmlSpan, label: ExportedLabel, *, is_reshaped: bool) -> None:
    angle, polygon = _angle_in(element), element.find("polygon")
    if box := element.find("bndbox"):
        corners = label.rectangle.upright if angle else label.corners
        _set(box, dict(zip(_SIDES, _spelled(originals, corners.tolist(), box), strict=True)))
    elif turned := element.find("robndbox"):
        _set(turned, _turned(label))
    if angle:
        degrees = str(short(label.rectangle.degrees))
        angle.set_inner(
            re.sub(r"(\brotation=)[^,]*", rf"\g<1>{degrees}", angle.inner) if "=" in angle.inner else degrees
        )
    if polygon and (is_reshaped or not box):
        points = label.frame if label.polygon is None else label.polygon
        new = _polygon(_spelled(originals, points.ravel().tolist(), polygon.find("pt") or polygon), polygon)
        for old in polygon.children:
            if re.fullmatch(r"pt|[xy]\d+", old.tag):
                old.remove()
        for child in new:
            polygon.append(child)


def _new_object(originals: Originals, label: ExportedLabel, name: str, like: XmlSpan | None) -> Element:
    element = _element("object", {"name": name, "pose": "Unspecified", "truncated": "0", "difficult": "0"})
    like_box, like_polygon = (like and like.find(tag) for tag in ("bndbox", "polygon"))
    if like and like.find("robndbox") and (label.is_tilted or not like_box):
        SubElement(element, "type").text = "robndbox"
        element.append(_element("robndbox", _turned(label)))
        return element
    corners = label.rectangle.upright if label.is_tilted else label.corners
    element.append(
        _element("bndbox", dict(zip(_SIDES, _spelled(originals, corners.tolist(), like_box), strict=True)))
    )
    if label.is_tilted:  # As CVAT writes it.
        angle = {"name": "rotation", "value": str(short(label.rectangle.degrees))}
        SubElement(element, "attributes").append(_element("attribute", angle))
    elif label.mask and label.polygon is not None:
        element.append(_polygon(_spelled(originals, label.polygon.ravel().tolist(), like_box), like_polygon))
    return element


def _angle_in(element: XmlSpan) -> XmlSpan | None:
    """The element that holds its rotation, alone or among other attributes."""
    named = (
        each.find("value") for each in element.all("attributes/attribute") if each.text("name") == "rotation"
    )
    listed = (each for each in element.all("attributes") if re.search(r"\brotation=", each.inner))
    return next(listed, None) or element.find("rotation") or next(named, None)


def _turned(label: ExportedLabel) -> dict[str, str]:
    """As roLabelImg writes it."""
    centre, width, height, degrees = label.rectangle
    numbers = (*centre, width, height, math.radians(degrees))
    return dict(zip(("cx", "cy", "w", "h", "angle"), (f"{each:.6f}" for each in numbers), strict=True))


def _polygon(numbers: Sequence[str], like: XmlSpan | None) -> Element:
    polygon = Element("polygon")
    for number, (x, y) in enumerate(zip(numbers[::2], numbers[1::2], strict=True), 1):
        if like and like.find("pt"):
            polygon.append(_element("pt", {"x": x, "y": y}))
        else:
            polygon.extend(_element("", {f"x{number}": x, f"y{number}": y}))
    return polygon


def _spelled(originals: Originals, numbers: Sequence[float], like: XmlSpan | None) -> list[str]:
    words = [each.inner for each in like.children] if like else []
    return spelled(numbers, words, are_fractions=originals.read.is_normalised)


def _set(parent: XmlSpan, texts: dict[str, str]) -> None:
    for child in parent.children:
        if child.tag in texts:
            child.set_text(texts[child.tag])


def _element(tag: str, texts: dict[str, str]) -> Element:
    element = Element(tag)
    for child, text in texts.items():
        SubElement(element, child).text = text
    return element
