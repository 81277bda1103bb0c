"""A copy of the truth with the accepted fixes made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metrics.core.arrays import Floats, stacked
from metrics.detection.audit.decisions import Decision, Locator
from metrics.detection.audit.features import NONE
from metrics.detection.dataset import Dataset
from metrics.detection.geometry.overlaps import area_of
from metrics.detection.geometry.shapes import Shapes, parts_of
from metrics.detection.origin import Origin


def corrected(
    dataset: Dataset, decisions: Sequence[Decision], class_map: Mapping[str, str | None] | None = None
) -> Dataset:
    """Labels keep their order, and new ones follow. `class_map` has been applied to the dataset already."""
    truth, locator, classes = dataset.objects, Locator(dataset), list(dataset.classes)
    label, corners, kept = truth.label.copy(), truth.corners.copy(), np.ones(len(truth), dtype=bool)
    added: list[tuple[int, int, Any]] = []
    for decision in (each for each in decisions if each.verdict == "accepted"):
        row, name = locator.row(decision), decision.new_label
        if name is not None and name not in classes:
            name = (class_map or {}).get(name, name)
        if name is not None and name not in classes:
            classes.append(name)
        if decision.kind == "missing" and name is not None and decision.image in locator.images:
            added.append((locator.images[decision.image], classes.index(name), decision.box))
        elif row != NONE:
            kept[row] = name is not None or (decision.new_label is None and decision.new_box is not None)
            label[row] = label[row] if name is None else classes.index(name)
            corners[row] = decision.new_box or corners[row]

    moved = np.flatnonzero((corners != truth.corners).any(axis=1))
    box_area, area = truth.box_area.copy(), truth.area.copy()
    box_area[moved] = area_of(corners[moved])
    area[moved] *= box_area[moved] / np.maximum(truth.box_area[moved], 1e-12)
    shapes = _moved(truth.shapes, moved.tolist(), truth.corners, corners).take(kept)
    new_corners, count = np.array([box for *_, box in added]).reshape(-1, 4), len(added)

    def grown(column: Any, more: Any) -> Any:
        return np.concatenate([column[kept], np.asarray(more, dtype=column.dtype)])

    objects = replace(
        truth,
        image=grown(truth.image, [each[0] for each in added]),
        label=grown(label, [each[1] for each in added]),
        corners=grown(corners, new_corners),
        box_area=grown(box_area, area_of(new_corners)),
        area=grown(area, area_of(new_corners)),
        crowd=grown(truth.crowd, [False] * count),
        difficult=grown(truth.difficult, [False] * count),
        states_area=None if truth.states_area is None else grown(truth.states_area, [False] * count),
        origin=Origin(truth.origin.name, format=truth.format),
        shapes=_with_blanks(shapes, count),
        fields={name: _padded(column[kept], count) for name, column in truth.fields.items()},
    )
    more = len(classes) - len(dataset.classes)
    return replace(
        dataset,
        objects=objects,
        classes=tuple(classes),
        class_ids=dataset.class_ids and (*dataset.class_ids, *[None] * more),
        class_fields={name: _padded(column, more) for name, column in dataset.class_fields.items()},
    )


def _padded(column: Any, count: int) -> Any:
    return stacked([(column, len(column)), (None, count)]) if count else column


def _with_blanks(shapes: Shapes, count: int) -> Shapes:
    def points(column: Floats | None) -> Floats | None:
        return (
            None if column is None else np.concatenate([column, np.full((count, *column.shape[1:]), np.nan)])
        )

    masks = None if shapes.masks is None else _padded(np.asarray(shapes.masks), count)
    return Shapes(masks, points(shapes.quads), points(shapes.keypoints), shapes.native)


def _moved(shapes: Shapes, rows: Sequence[int], before: Floats, after: Floats) -> Shapes:
    """Polygons and points go with their box. A mask of pixels cannot, and is left out."""
    moved = shapes.take(np.arange(len(before)))
    masks = None if moved.masks is None else np.asarray(moved.masks)
    for row in rows:
        old, new = before[row], after[row]
        scale = (new[2:] - new[:2]) / np.maximum(old[2:] - old[:2], 1e-12)
        shift = new[:2] - old[:2] * scale
        if masks is not None:
            parts = parts_of(shapes.mask(row)) or []
            masks[row] = [(np.reshape(p, (-1, 2)) * scale + shift).ravel().tolist() for p in parts] or None
        if moved.quads is not None:
            moved.quads[row] = moved.quads[row] * scale + shift
        if moved.keypoints is not None:
            points = moved.keypoints[row]
            points[points[:, 2] > 0, :2] = points[points[:, 2] > 0, :2] * scale + shift
    return Shapes(masks, moved.quads, moved.keypoints, moved.native)
