"""Polygons and instance masks, by way of detection's readers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from metrics.core.arrays import as_values, is_data_frame
from metrics.detection.geometry.rle import HEIGHT, WIDTH, compressed, decoded, measure_rles
from metrics.detection.geometry.shapes import parts_of
from metrics.messages import InputError, Message, Notice, examples
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.segmentation.masks import Masks, Outlines


def holds_objects(value: Any) -> bool:
    """Of a value in memory: whether it is a detector's kind of output, and not pixels."""
    if isinstance(value, Mapping):
        return "annotations" in value or any(isinstance(each, Mapping) for each in value.values())
    first = value[0] if isinstance(value, list | tuple) and value else None
    return (
        is_data_frame(value)
        or isinstance(first, Mapping)
        or hasattr(first, "boxes")
        or hasattr(first, "xyxy")
    )


def read_outlines(source: Any, name: str, options: Options, *, is_truth: bool) -> Masks:
    from metrics.readers.detection.reading import read_models  # Masks alone need none of its formats.

    own = Options(format=options.format, encoding=options.encoding)
    found = read_models(source, own, is_truth=is_truth)
    boxes = found.get("") if is_truth else next(iter(found.values()))
    if boxes is None or (len(found) > 1 and not is_truth):
        problem = Message("It holds these models: {names}.", names=examples(found))
        raise InputError(problem, Message("Put each model's masks into a folder of its own."), file=name)
    boxes = boxes.take(boxes.label >= 0)
    shapes, sizes = _shapes_of(boxes)
    has_shape = np.array([each is not None for each in shapes], dtype=bool)
    if len(shapes) and not has_shape.any():
        problem = Message("It holds boxes, and no polygons or masks.")
        raise InputError(problem, Message("Score it as detection."), file=name)
    score = None if is_truth else boxes.score
    order = np.lexsort((np.zeros(len(shapes)) if score is None else score, boxes.image))
    order = order[has_shape[order]]
    names = boxes.hints.own_names or {}
    outlines = Outlines(
        boxes.image[order],
        boxes.label[order],
        None if score is None else score[order],
        as_values(shapes)[order],
        tuple(each.id for each in boxes.labels),
        tuple(each.name or names.get(each.id) for each in boxes.labels),
        sizes,
        boxes.is_normalised,
        boxes.origin.format.startswith("yolo")
        or any(boxes.labels[at].id == 0 for at in np.unique(boxes.label)),
        boxes.hints.lists_empty_images,
        boxes.origin.sha256,
    )
    notice = Notice(
        "shapes_skipped",
        "{file}: {count:,} object has only a box, and is not painted.",
        "{file}: {count:,} objects have only a box, and are not painted.",
        file=name,
        count=int((~has_shape).sum()),
    )
    return Masks(
        tuple(each.title for each in boxes.images),
        outlines=outlines,
        ids=tuple(each.id for each in boxes.images),
        are_named=not boxes.hints.is_unnamed,
        photos=boxes.photos,
        notices=(
            *(each for each in boxes.notices if each.code != "polygons_as_boxes"),
            *[notice] * (not has_shape.all()),
        ),
    )


def _shapes_of(boxes: Annotations) -> tuple[list[Any], np.ndarray]:
    """Each object's polygons or RLE, or None; and each image's size."""
    sizes = np.array([(each.height, each.width) for each in boxes.images], dtype=float).reshape(-1, 2).round()
    sizes[~(sizes > 0).all(axis=1)] = np.nan
    masks, quads = boxes.shapes.masks, boxes.shapes.quads
    shapes = [None] * len(boxes.image) if masks is None else decoded(masks)
    facts = measure_rles(as_values(shapes))
    for row, shape in enumerate(shapes):
        if not shape:
            has_quad = quads is not None and not np.isnan(quads[row]).any()
            shapes[row] = [quads[row].ravel().tolist()] if quads is not None and has_quad else None
        elif facts[row, HEIGHT] > 0:
            rle = compressed(shape)
            counts = rle["counts"]
            shapes[row] = {
                "size": list(rle["size"]),
                "counts": counts.decode() if isinstance(counts, bytes) else counts,
            }
            sizes[boxes.image[row]] = facts[row, [HEIGHT, WIDTH]]
        else:
            shapes[row] = None if isinstance(shape, dict) else parts_of(shape)
            if shapes[row] is None:
                problem = Message("Its mask is neither polygons nor runs that add up to its size.")
                raise boxes.error_at(row, problem, Message("Export it again from the tool that made it."))
    return shapes, sizes
