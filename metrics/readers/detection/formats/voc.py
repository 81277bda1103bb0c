"""Pascal VOC and ImageNet XML, as LabelImg, roLabelImg and CVAT write it: a file for each image."""

from __future__ import annotations

import math
import re
from xml.etree.ElementTree import Element

import numpy as np

from metrics.messages import Message
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    as_flag,
    finite,
    label_text,
    missing,
    numbers_in,
    other_fields,
)
from metrics.readers.detection.records.collector import Collector, image_of_file
from metrics.readers.detection.records.outlines import Outline, centred, polygon, rectangle
from metrics.readers.recognise import Files, each_file

_USED = ("name", "difficult", "Difficult", "score", "confidence", "deleted", "attributes", "rotation")


def _read(files: Files, request: Request) -> Models:
    collector = Collector(request)
    for file in files:
        with collector.file(file):
            root = file.xml()
            width = root.findtext("size/width") or root.findtext("imagesize/ncols")
            height = root.findtext("size/height") or root.findtext("imagesize/nrows")
            image = image_of_file(file.file, root.findtext("filename"), width, height)
            at = collector.add_image(
                image._replace(fields=other_fields(_texts(root), "filename", "path", "folder"))
            )
            # Only direct children: a <part> has a name and a box of its own.
            for element in (*root.findall("object"), *root.findall("objects/object")):
                with collector.record():
                    _add(collector, at, element)
    return {"": collector.finish()}


def _texts(element: Element) -> dict[str, str]:
    return {child.tag: (child.text or "").strip() for child in element if not len(child)}


def _add(collector: Collector, image: int, element: Element) -> None:
    texts = _texts(element)
    # CVAT keeps its own attributes, among them the rotation, in either of two ways.
    texts |= dict(re.findall(r"([^=,\s][^=,]*)=([^,]*)", texts.get("attributes", "")))
    for attribute in map(_texts, element.iterfind("attributes/attribute")):
        texts.setdefault(attribute.get("name", ""), attribute.get("value", ""))
    difficult = as_flag(texts.get("difficult") or texts.get("Difficult"))
    if difficult is None:
        raise missing("difficult")
    if not as_flag(texts.get("deleted")):
        collector.add(
            image,
            label_text(texts.get("name"), "name"),
            _outline(element, finite(texts.get("rotation") or 0, "rotation")),
            score=texts.get("score") or texts.get("confidence"),
            difficult=difficult,
            fields=other_fields(texts, *_USED),
        )


def _outline(element: Element, degrees: float) -> Outline:
    points = [numbers_in(_texts(point), "pt", "x", "y") for point in element.iterfind("polygon/pt")]
    # Roboflow numbers a polygon's corners: x1, y1, x2 and so on.
    flat = {key: text for each in element.findall("polygon")[:1] for key, text in _texts(each).items()}
    points += [numbers_in(flat, "polygon", key, f"y{key[1:]}") for key in flat if re.fullmatch(r"x\d+", key)]
    if (box := element.find("bndbox")) is not None:
        outline = rectangle(numbers_in(_texts(box), "bndbox", "xmin", "ymin", "xmax", "ymax"), degrees)
        return outline._replace(mask=polygon(np.array(points)).mask) if points else outline
    if (box := element.find("robndbox")) is not None:
        x, y, width, height, angle = numbers_in(_texts(box), "robndbox", "cx", "cy", "w", "h", "angle")
        return centred(x, y, width, height, math.degrees(angle))
    if not points:
        raise missing("bndbox")
    drawn = polygon(np.array(points))
    return rectangle(drawn.corners, degrees) if element.findtext("type") == "bounding_box" else drawn


FORMAT = BoxFormat(
    "voc",
    Message("Pascal VOC XML"),
    Message("an <annotation> for each image"),
    ("xml",),
    each_file(lambda file: file.root_tag == "annotation"),
    _read,
    side="truth",
    unit="image",
    empty_file="left out",
)
