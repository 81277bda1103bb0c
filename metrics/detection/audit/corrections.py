"""What the accepted decisions do to a truth, and a copy of it with those fixes made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from metrics.core.arrays import Floats, Ints, stacked
from metrics.detection.audit.decisions import Decision, Locator
from metrics.detection.audit.features import NONE
from metrics.detection.audit.label_shapes import LabelShape, outline_is_box
from metrics.detection.audit.suspects import Box
from metrics.detection.dataset import Dataset, Objects
from metrics.detection.geometry.overlaps import area_of
from metrics.detection.geometry.shapes import Shapes
from metrics.detection.origin import Origin


class Fix(NamedTuple):
    """None keeps what the label has. With neither a class nor a box, the label is removed."""

    row: int
    """`NONE` for a new label."""
    image: int
    label: str | None
    box: Box | None
    shape: LabelShape | None

    @property
    def removes(self) -> bool:
        return self.label is None and self.box is None


def fix_of(dataset: Dataset, row: int, image: int, decision: Decision) -> Fix:
    truth, shape = dataset.objects, decision.new_shape
    box = decision.new_box or (decision.box if row == NONE else None)
    if box and shape is None and row != NONE and outline_is_box(truth, row):
        shape = LabelShape.of(truth, row).carried(truth.corners[row], np.array(box))
    return Fix(row, image, decision.new_label, (shape and shape.box) or box, shape)


def fixes_of(
    dataset: Dataset, decisions: Sequence[Decision], class_map: Mapping[str, str | None] | None = None
) -> list[Fix]:
    """One for each label. `class_map` gives the dataset's name for a class that it has under another."""
    locator, fixes = Locator(dataset), {}
    for at, decision in enumerate(decisions):
        row, name = locator.row(decision), decision.new_label
        is_there = decision.image in locator.images and (row != NONE or decision.kind == "missing")
        if decision.verdict != "accepted" or not is_there:
            continue
        fix = fix_of(dataset, row, locator.images[decision.image], decision)
        if name is not None and name not in dataset.classes:
            name = (class_map or {}).get(name, name)
            fix = fix._replace(label=name) if name else Fix(row, fix.image, None, None, None)
        if row != NONE or name is not None:
            fixes[row if row != NONE else NONE - at] = fix
    return list(fixes.values())


def rows_after(count: int, fixes: Sequence[Fix]) -> list[int]:
    """Each fix's row in the corrected copy of `count` labels, and `NONE` for a removal."""
    removed = sorted(fix.row for fix in fixes if fix.removes)
    new = iter(range(count, count + len(fixes)))
    rows = (next(new) if fix.row == NONE else fix.row for fix in fixes)
    return [
        NONE if fix.removes else row - int(np.searchsorted(removed, row))
        for fix, row in zip(fixes, rows, strict=True)
    ]


def corrected(dataset: Dataset, fixes: Sequence[Fix]) -> Dataset:
    """Labels keep their order, and new ones follow."""
    classes = list(dict.fromkeys([*dataset.classes, *(fix.label for fix in fixes if fix.label is not None)]))
    kept = np.setdiff1d(np.arange(len(dataset.objects)), [fix.row for fix in fixes if fix.removes])
    objects = _with_blanks(dataset.objects, kept, sum(fix.row == NONE for fix in fixes))
    for fix, row in zip(fixes, rows_after(len(dataset.objects), fixes), strict=True):
        if not fix.removes:
            objects.image[row] = fix.image
            objects.label[row] = objects.label[row] if fix.label is None else classes.index(fix.label)
            if fix.box:
                _place(objects, row, fix)
    more = len(classes) - len(dataset.classes)
    return replace(
        dataset,
        objects=objects,
        classes=tuple(classes),
        class_ids=dataset.class_ids and (*dataset.class_ids, *[None] * more),
        class_fields={name: _padded(column, more) for name, column in dataset.class_fields.items()},
    )


def _place(objects: Objects, row: int, fix: Fix) -> None:
    shapes, shape, before = objects.shapes, fix.shape or LabelShape(), objects.box_area[row]
    objects.corners[row] = fix.box
    objects.box_area[row] = area = area_of(objects.corners[row])
    has_joints = shapes.keypoints is not None and (shapes.keypoints[row, :, 2] > 0).any()
    if objects.states_area is None or not objects.states_area[row]:
        objects.area[row] = area
    elif shape.box or fix.row == NONE:
        objects.area[row] = shape.area or area
    elif not (shapes.mask(row) or has_joints):  # Else the area is theirs, and they stay.
        objects.area[row] *= area / max(before, 1e-12)
    if shape.mask and shapes.masks is not None:
        shapes.masks[row] = shape.mask  # type: ignore[index]
    if shape.quad and shapes.quads is not None:
        shapes.quads[row] = shape.quad
    if shape.keypoints and shapes.keypoints is not None:
        shapes.keypoints[row, : len(shape.keypoints)] = shape.keypoints[: shapes.keypoints.shape[1]]


def _with_blanks(truth: Objects, kept: Ints, count: int) -> Objects:
    """A copy of the kept rows, and `count` empty ones."""

    def grown(column: Any, blank: Any = 0) -> Any:
        more = np.full((count, *column.shape[1:]), blank, dtype=column.dtype)
        return np.concatenate([column[kept], more])

    def points(column: Floats | None) -> Floats | None:
        return None if column is None else grown(column, np.nan)

    shapes = truth.shapes
    masks = None if shapes.masks is None else grown(np.asarray(shapes.masks), None)
    plain = ("image", "label", "corners", "box_area", "area", "crowd", "difficult")
    return replace(
        truth,
        **{name: grown(getattr(truth, name)) for name in plain},
        states_area=None if truth.states_area is None else grown(truth.states_area, True),
        origin=Origin(truth.origin.name, format=truth.format, skips_invalid=truth.origin.skips_invalid),
        shapes=Shapes(masks, points(shapes.quads), points(shapes.keypoints), shapes.native),
        fields={name: _padded(column[kept], count) for name, column in truth.fields.items()},
    )


def _padded(column: Any, count: int) -> Any:
    return stacked([(column, len(column)), (None, count)]) if count else column
