"""Keypoints beside three other tools, and rotated boxes beside their upright ones. `masks` does the like."""

from __future__ import annotations

from dataclasses import replace

from benchmarks import shape_workloads
from benchmarks.engine import beside_peers, score
from benchmarks.workloads import Workload

POSES = Workload(classes=1, objects=2.2, detections=20)
"""COCO val2017 has about 11,000 people."""
DENSE = Workload(images=667, classes=15, objects=150, detections=300)
ROUNDS = {"boxscore": 15, "hotcoco": 15, "faster-coco-eval": 1, "pycocotools": 1}


def time_geometry(workload: Workload, geometry: str) -> None:
    print(geometry)
    beside_peers(ROUNDS, *shape_workloads.files(workload, geometry), geometry)
    growth_and_sliders(workload, geometry)


def growth_and_sliders(workload: Workload, geometry: str) -> None:
    tenth = score(
        "boxscore",
        *shape_workloads.files(replace(workload, images=workload.images // 10), geometry),
        geometry,
    )
    own, boxes = (
        score("boxscore", *shape_workloads.files(workload, geometry), each, "again")
        for each in (geometry, "box")
    )
    print(f"Ten times the images take {own['both'] / tenth['both']:.1f} times as long")
    for step in ("both", "evaluate", "first matrix", "new IoU", "new confidence"):
        print(f"{step}: {1000 * own[step]:.1f} ms, {own[step] / boxes[step]:.2f} times that of its boxes")


def main() -> None:
    time_geometry(POSES, "keypoints")
    print(f"\nrotated: {DENSE.images * DENSE.detections:,} detections, {DENSE.objects} objects an image")
    growth_and_sliders(DENSE, "rotated")
