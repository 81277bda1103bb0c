"""The synthetic street sample: drawn scenes, their truth and three simulated detectors."""

from __future__ import annotations

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np

from sample_data.label_errors import plant
from sample_data.street_detectors import DETECTORS
from sample_data.street_drawing import draw_scene
from sample_data.street_metadata import describe
from sample_data.street_scenes import CLASSES, HEIGHT, WIDTH, Thing, lay_out

SEED = 7
SCENES = 200


def write(folder: Path, *, draw: bool = True) -> None:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(SEED)
    scenes = {number: lay_out(random) for number in range(1, SCENES + 1)}
    detections = {}
    for index, (name, detector) in enumerate(DETECTORS.items(), start=1):
        random = np.random.default_rng([SEED, index])
        detections[name] = found = [
            (number, *box) for number, things in scenes.items() for box in detector.detect(things, random)
        ]
        if name == "budget":
            write_table(folder / f"{name}.csv", found)
        else:
            results = [
                {"image_id": number, "category_id": CLASSES.index(label) + 1, "bbox": box, "score": score}
                for number, label, box, score in found
            ]
            write_json(folder / f"{name}.json", results)
    metadata = describe(scenes, detections["eager"], np.random.default_rng([SEED, len(DETECTORS) + 1]))
    write_json(folder / "ground_truth.json", truth := coco_truth(scenes, metadata))
    write_json(folder / "flawed_truth.json", plant(truth, SEED)[0])
    if draw:
        for number, things in scenes.items():
            picture = draw_scene(things, np.random.default_rng([SEED, 0, number]))
            picture.save(folder / "images" / _file_name(number), quality=70, optimize=True)


def coco_truth(scenes: dict[int, list[Thing]], metadata: dict[int, dict[str, object]]) -> dict[str, Any]:
    placed = [(number, thing) for number, things in scenes.items() for thing in things]
    return {
        "info": {"description": "Synthetic street scenes, drawn by Boxscore's sample script"},
        "images": [
            {"id": n, "file_name": _file_name(n), "width": WIDTH, "height": HEIGHT, **metadata[n]}
            for n in scenes
        ],
        "categories": [{"id": index, "name": name} for index, name in enumerate(CLASSES, start=1)],
        "annotations": [
            {
                "id": index,
                "image_id": number,
                "category_id": CLASSES.index(thing.label) + 1,
                "bbox": thing.box,
                "area": thing.box[2] * thing.box[3],
                "iscrowd": int(thing.crowd),
                "occluded": thing.visible < 0.75,
            }
            for index, (number, thing) in enumerate(placed, start=1)
        ],
    }


def write_table(path: Path, found: list[tuple[int, str, list[float], float]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["image", "label", "x1", "y1", "x2", "y2", "score"])
        for number, label, (x, y, width, height), score in found:
            table.writerow(
                [_file_name(number), label, x, y, round(x + width, 1), round(y + height, 1), score]
            )


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, separators=(",", ":")) + "\n", encoding="utf-8")


def _file_name(number: int) -> str:
    return f"street_{number:03}.jpg"
