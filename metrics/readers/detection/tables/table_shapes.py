"""The columns of a table that give a rotated box, an outline or keypoints."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, as_values
from metrics.detection.geometry.shapes import Shapes, around, padded, turned
from metrics.messages import InputError, Message, Repair, choose_among
from metrics.readers.detection.boxes.annotations import Annotations, Reading
from metrics.readers.detection.boxes.corners import describe, to_corners
from metrics.readers.detection.boxes.request import Request
from metrics.readers.detection.boxes.values import BadRecord, as_number, keypoint_numbers
from metrics.readers.detection.tables.table_columns import QUAD, BoxColumns
from metrics.readers.files.json_text import nested_value
from metrics.readers.tables.table import Table

SHAPE_COLUMNS = ("segments", "segmentation", "keypoints")


def with_table_shapes(boxes: Annotations, table: Table, columns: BoxColumns, request: Request) -> Annotations:
    cells = {name: [*map(nested_value, table.text(name))] for name in SHAPE_COLUMNS if name in table.columns}
    outlines = [_mask(each) for each in cells.get("segments") or cells.get("segmentation") or ()]
    quads = _quads(boxes, table, columns, request)
    shapes = Shapes(
        masks=as_values(outlines) if any(outlines) else None,
        quads=quads,
        keypoints=padded([*_keypoint_rows(cells.get("keypoints", []), table, request)], 3),
    )
    if quads is None:
        return replace(boxes, shapes=shapes)
    return replace(boxes, shapes=shapes, numbers=around(quads)).hinted(
        layouts=("xyxy",), layout_is_fixed=True
    )


def _keypoint_rows(cells: list[Any], table: Table, request: Request) -> Iterator[list[float] | None]:
    for row, cell in enumerate(cells):
        try:
            yield _keypoints(cell)
        except BadRecord as bad:
            request.rejects.add(bad.at(table.file_of(row), table.place(row)))
            yield None


def _quads(boxes: Annotations, table: Table, columns: BoxColumns, request: Request) -> Floats | None:
    roles = columns.others
    if present := [roles[role] for role in QUAD[4:] if role in roles]:
        if len(present) < 4 or columns.box_roles != QUAD[:4]:
            raise InputError(
                Message("It has the column “{column}”, and not all of x1, y1 to x4, y4.", column=present[0]),
                Message("Give a rotated box's four corners, or remove the column."),
                file=table.name,
            )
        return np.column_stack([boxes.numbers, *map(table.numbers, present)]).reshape(-1, 4, 2)
    if "angle" not in roles:
        return None
    heading = roles["angle"]
    angles = np.zeros(len(table))
    filled = ~table.lacks_number(heading)
    angles[filled] = table.take(filled).numbers(heading)
    if not angles.any():
        return None
    stated = {"rad": "radians", "deg": "degrees"}.get(next(iter(re.findall("rad|deg", heading.lower())), ""))
    options = request.options.updated({"angles": request.options.angles or stated})
    radians = replace(request, options=options).radians(angles, heading, table.name)
    layouts = (options.box_format,) if options.box_format else columns.layouts
    if len(layouts) > 1:
        option = request.option("box_format")
        repairs = [
            Repair({option: each}, Message("Read the boxes as {reading}.", reading=describe(Reading(each))))
            for each in layouts
        ]
        raise choose_among(Message("Its numbers can be read in more than one way."), repairs, file=table.name)
    return turned(to_corners(boxes.numbers, layouts[0]), radians)


def _interleaved(value: dict[str, Any], *keys: str) -> list[Any]:
    """Ultralytics keeps a list for each axis."""
    lists = [value.get(key) for key in keys]
    if not all(isinstance(each, list) for each in lists):
        return []
    return [number for point in zip(*lists, strict=False) for number in point]


def _mask(value: Any) -> Any:
    if isinstance(value, dict) and "x" in value:
        return [[*map(as_number, points)]] if (points := _interleaved(value, "x", "y")) else None
    return value if isinstance(value, list | dict) else None


def _keypoints(value: Any) -> list[float] | None:
    if isinstance(value, dict):
        shown = [2] * len(xs) if isinstance(xs := value.get("x"), list) else None
        value = _interleaved({"visible": shown, **value}, "x", "y", "visible")
    return keypoint_numbers(value) if isinstance(value, list) else None
