"""Pascal VOC and ImageNet XML: a file for each image."""

from __future__ import annotations

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from metrics.messages import Message
from metrics.readers.detection.parts.annotations import Annotations
from metrics.readers.detection.parts.values import Rejects, as_flag, finite, missing
from metrics.readers.detection.parts.collector import Corners, Shapes, image_of_file, label_text, turned
from metrics.readers.files.sources import File
from metrics.readers.files.xml_text import load_xml


def read_voc(name: str, files: Sequence[File], rejects: Rejects) -> Annotations:
    shapes = Shapes(name, rejects)
    for file in files:
        root = load_xml(file)
        shapes.start_file(file)
        size = root.findtext("size/width"), root.findtext("size/height")
        image = shapes.add_image(image_of_file(file, root.findtext("filename"), *size))
        # Only direct children: a <part> has a name and a box of its own.
        for element in (*root.findall("object"), *root.findall("objects/object")):
            with shapes.record():
                difficult = as_flag(element.findtext("difficult") or element.findtext("Difficult"))
                if difficult is None:
                    raise missing("difficult")
                shapes.add(
                    image,
                    label_text(element.findtext("name"), "name"),
                    _corners(element, shapes),
                    score=(element.findtext("score") or element.findtext("confidence") or "").strip(),
                    difficult=difficult,
                )
    return shapes.finish(Message("Pascal VOC XML"))


def _corners(element: Element, shapes: Shapes) -> Corners:
    box, rotated = element.find("bndbox"), element.find("robndbox")
    if box is not None:
        x1, y1, x2, y2 = (finite(box.findtext(tag), tag) for tag in ("xmin", "ymin", "xmax", "ymax"))
        return x1, y1, x2, y2
    if rotated is None:
        raise missing("bndbox")
    x, y, width, height, angle = (
        finite(rotated.findtext(tag), tag) for tag in ("cx", "cy", "w", "h", "angle")
    )
    shapes.rotated += angle != 0
    return turned(
        (x - width / 2, y - height / 2, x + width / 2, y + height / 2), math.degrees(angle % math.tau)
    )
