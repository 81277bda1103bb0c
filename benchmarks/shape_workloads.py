"""Seeded, synthetic files with masks, keypoints or rotated boxes, made from the workloads of boxes."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from hotcoco import mask as coco
from numpy.random import Generator

from benchmarks.workloads import FRAME, Workload
from metrics.core.arrays import Floats
from metrics.detection.geometry.shapes import around, turned

Records = list[dict[str, Any]]
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_BLOB = (1 + (0.85 + 0.15 * np.cos(5 * _TURN)) * np.array([np.cos(_TURN), np.sin(_TURN)])).T / 2
_BODY = np.random.default_rng(0).random((17, 2))


def files(workload: Workload, geometry: str) -> list[Path]:
    """The truth and one model. Masks and keypoints come without a box, as COCO's results do."""
    plain = workload.files()
    shaped = [path.with_suffix(f".{geometry}.json") for path in plain]
    if not shaped[1].exists():
        truth, found = (msgspec.json.decode(path.read_bytes()) for path in plain)
        for records, is_truth in ((truth["annotations"], True), (found, False)):
            boxes = np.array([record["bbox"] for record in records])
            _SHAPERS[geometry](records, boxes, is_truth, np.random.default_rng(is_truth))
        for path, content in zip(shaped, (truth, found), strict=True):
            path.write_bytes(msgspec.json.encode(content))
    return shaped


def blob(box: Floats) -> list[float]:
    return list((box[:2] + _BLOB * box[2:]).round(2).ravel().tolist())


def _masks(records: Records, boxes: Floats, is_truth: bool, random: Generator) -> None:
    def rle(box: Floats) -> dict[str, Any]:
        made = coco.frPyObjects([blob(box)], *FRAME[::-1].tolist())[0]
        return {"size": made["size"], "counts": made["counts"].decode()}

    for record, box in zip(records, boxes, strict=True):
        if is_truth:
            record["segmentation"] = rle(box) if record["iscrowd"] else [blob(box)]
        else:
            record["segmentation"] = rle(box)
            del record["bbox"]


def _keypoints(records: Records, boxes: Floats, is_truth: bool, random: Generator) -> None:
    points = boxes[:, None, :2] + (_BODY + random.normal(0, 0.01, (len(boxes), 17, 2))) * boxes[:, None, 2:]
    third = random.integers(0, 3, (len(boxes), 17)) if is_truth else random.random((len(boxes), 17))
    for record, own in zip(records, np.dstack([points, third]).round(2), strict=True):
        record["keypoints"] = own.ravel().tolist()
        if is_truth:
            record["num_keypoints"] = int((own[:, 2] > 0).sum())
        else:
            del record["bbox"]


def _rotated(records: Records, boxes: Floats, is_truth: bool, random: Generator) -> None:
    """The angle follows the place, so that a detection is turned much as its object is."""
    corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
    quads = turned(corners, corners.sum(axis=1) / 400).round(2)
    for record, quad, box in zip(records, quads, around(quads), strict=True):
        record["poly"], record["bbox"] = (
            quad.ravel().tolist(),
            [*box[:2].tolist(), *(box[2:] - box[:2]).round(2).tolist()],
        )


_SHAPERS: dict[str, Callable[[Records, Floats, bool, Generator], None]] = {
    "mask": _masks,
    "keypoints": _keypoints,
    "rotated": _rotated,
}
