"""Boundaries beside their masks, on large photos."""

from __future__ import annotations

import time
from typing import Any

import numpy as np
from hotcoco import mask as coco

import metrics
from benchmarks.shape_workloads import blob

SCENES = {"24 megapixels": (6000, 4000, 50, 1000), "a 20,000 px square": (20_000, 20_000, 1, 300)}
"""Width, height, images and objects."""


def records(width: int, height: int, images: int, objects: int, largest: float) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    sizes = random.uniform(largest / 4, largest, (objects, 2)) * (width, height)
    boxes = np.hstack([random.uniform(0, (width, height) - sizes), sizes])
    truth, found = [], []
    for at, box in enumerate(boxes):
        place = {"image_id": at % images, "category_id": at // images % 20}
        rle = coco.frPyObjects([blob(box + random.normal(0, 0.02, 4) * np.tile(box[2:], 2))], height, width)[
            0
        ]
        truth.append({**place, "id": at, "bbox": box.tolist(), "segmentation": [blob(box)]})
        found.append(
            {**place, "score": random.random(), "segmentation": rle | {"counts": rle["counts"].decode()}}
        )
    listed = [{"id": at, "width": width, "height": height} for at in range(images)]
    classes = [{"id": at, "name": f"class {at}"} for at in range(20)]
    return {"images": listed, "categories": classes, "annotations": truth}, found


def seconds(sides: tuple[Any, Any], geometry: str) -> float:
    start = time.perf_counter()
    metrics.evaluate(*sides, geometry=geometry).at().to_flat_dict()
    return time.perf_counter() - start


def main() -> None:
    for name, scene in SCENES.items():
        for largest in (0.2, 0.6):
            sides = records(*scene, largest)
            boundary, mask = (min(seconds(sides, each) for _ in range(2)) for each in ("boundary", "mask"))
            print(
                f"{name}, objects up to {largest:.0%} of its side: {boundary:.2f} s, "
                f"{boundary / mask:.1f} times as long as their masks"
            )
