"""V7's Darwin JSON, versions 1 and 2: a file for each image or video."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from metrics.detection.geometry.shapes import around
from metrics.messages import Message
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.boxes.request import BoxFormat, Models, Request
from metrics.readers.detection.boxes.values import (
    BadRecord,
    as_size,
    entries,
    finite,
    label_text,
    mapping,
    missing,
    numbers_in,
    other_fields,
    whole_number,
)
from metrics.readers.detection.records.collector import Collector
from metrics.readers.detection.records.outlines import Outline, ellipse, patch
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile
from metrics.readers.recognise import Files, each_file

Record = dict[str, Any]
_WITH_AREA = ("polygon", "complex_polygon", "bounding_box", "ellipse", "mask")
_WITHOUT_AREA = ("keypoint", "line", "skeleton", "cuboid")


def _is_darwin(file: ParsedFile) -> bool:
    value = file.sample
    if not (isinstance(value, dict) and isinstance(value.get("annotations"), list)):
        return False
    item, image = value.get("item"), value.get("image")
    return (isinstance(item, dict) and "name" in item) or (
        isinstance(image, dict)
        and "filename" in image
        and ("dataset" in value or "original_filename" in image)
    )


def _read(files: Files, request: Request) -> Models:
    collector = Collector(request)
    for file in files:
        with collector.file(file):
            document = mapping(file.json(), "item")
            found = [
                mapping(each, "annotations") for each in entries(document.get("annotations"), "annotations")
            ]
            item = mapping(document.get("item") or document.get("image"), "item")
            images = _images(collector, item, found, file.file.stem)
            layers = _raster_layers(found)
            for annotation in found:
                frames = mapping(annotation.get("frames") or {"": annotation}, "frames")
                for frame, shape in frames.items():
                    with collector.record():
                        image = images.get(whole_number(frame))
                        _add(collector, image, annotation, mapping(shape, "frames"), layers.get(frame, {}))
    return {"": collector.finish()}


def _images(collector: Collector, item: Record, found: list[Record], stem: str) -> dict[int | None, int]:
    """By frame, or under None for a photo. `path` is the folder, and not the file."""
    slots = [mapping(each, "slots") for each in entries(item.get("slots"), "slots")] or [item]
    if len({str(each.get("slot_names")) for each in found if each.get("slot_names")}) > 1:
        raise BadRecord(Message("The item has shapes on several slots, and one image or video is expected."))
    used = next((each["slot_names"] for each in found if each.get("slot_names")), None)
    slot = next((each for each in slots if [each.get("slot_name")] == used), slots[0])
    name = label_text(item.get("name") or item.get("filename") or stem, "name")
    name = f"{str(item.get('path') or '').strip('/')}/{name}".lstrip("/")
    tags = {str(each.get("name")): True for each in found if "tag" in each}
    image = Image(name, None, as_size(slot.get("width")), as_size(slot.get("height")), fields=tags)
    labelled = [
        whole_number(key) or 0 for each in found for key in mapping(each.get("frames") or {}, "frames")
    ]
    count = max(whole_number(str(slot.get("frame_count"))) or 0, max(labelled, default=-1) + 1)
    if not labelled and count < 2:
        return {None: collector.add_image(image)}
    limits.check_unpacked(0, len(collector.images) + count, name)
    return {at: collector.add_image(image._replace(name=f"{name}/{at}")) for at in range(count)}


def _raster_layers(found: list[Record]) -> dict[str, Record]:
    """By frame, or under "" for a photo. The layer holds the pixels of every brush mask."""
    return {
        frame: mapping(shape["raster_layer"], "raster_layer")
        for each in found
        for frame, shape in mapping(each.get("frames") or {"": each}, "frames").items()
        if isinstance(shape, dict) and "raster_layer" in shape
    }


def _painted(layer: Record, id: Any, image: Image) -> Outline | None:
    """`dense_rle` has a mask's number and a length for each run, row by row. None for an erased mask."""
    number = mapping(layer.get("mask_annotation_ids_mapping"), "mask_annotation_ids_mapping").get(str(id))
    runs = [whole_number(str(each)) for each in entries(layer.get("dense_rle"), "dense_rle")]
    lengths = [each for each in runs[1::2] if each is not None and each >= 0]
    if 2 * len(lengths) != len(runs) or not sum(lengths) == image.width * image.height <= limits.PIXELS:
        raise BadRecord(Message("Its mask is broken: the runs do not add up to its size."))
    pixels = np.repeat([each == number for each in runs[::2]], lengths).reshape(int(image.height), -1)
    ys, xs = np.flatnonzero(pixels.any(axis=1)).tolist(), np.flatnonzero(pixels.any(axis=0)).tolist()
    if not ys:
        return None
    left, top, right, bottom = xs[0], ys[0], xs[-1] + 1, ys[-1] + 1
    return patch(pixels[top:bottom, left:right], (left, top, right, bottom), image)


def _add(collector: Collector, image: int | None, annotation: Record, shape: Record, layer: Record) -> None:
    kind = next((key for key in _WITH_AREA if key in shape), None)
    if kind is None:
        collector.skipped.update(key for key in _WITHOUT_AREA if key in shape)
        return
    if image is None:
        raise missing("frames")
    if kind == "mask":
        outline = _painted(layer, annotation.get("id"), collector.images[image]) if layer else None
    else:
        outline = _outline(kind, mapping(shape[kind], kind))
    if outline is None:
        collector.skipped[kind] += 1
        return
    said = annotation | shape
    attributes = dict.fromkeys(map(str, entries(said.get("attributes"), "attributes")), True)
    collector.add(
        image,
        label_text(annotation.get("name"), "name"),
        outline,
        score=mapping(said.get("inference") or {}, "inference").get("confidence"),
        fields=other_fields({"id": annotation.get("id"), **attributes}),
    )


def _outline(kind: str, shape: Record) -> Outline:
    if kind == "bounding_box":
        x, y, width, height = numbers_in(shape, kind, *"xywh")
        return Outline((x, y, x + width, y + height))
    if kind == "ellipse":
        centre, radii = (numbers_in(shape.get(key), key, "x", "y") for key in ("center", "radius"))
        return ellipse(centre, radii, math.degrees(finite(shape.get("angle", 0), "angle")))
    paths = entries(shape.get("paths") or shape.get("path"), "paths")
    paths = [paths] if paths and isinstance(paths[0], dict) else paths
    parts = [
        [n for point in entries(path, "paths") for n in numbers_in(point, "paths", "x", "y")]
        for path in paths
    ]
    if not any(parts):
        raise missing("paths")
    return Outline(around(np.concatenate(parts).reshape(-1, 2)), parts)


FORMAT = BoxFormat(
    "darwin",
    Message("Darwin JSON"),
    Message("an object with item and annotations for each image"),
    ("json",),
    each_file(_is_darwin),
    _read,
    side="truth",
    unit="image",
    empty_file="left out",
)
