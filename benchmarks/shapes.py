"""Keypoints beside three other tools, and rotated boxes beside their upright ones. `masks` does the like."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from benchmarks import shape_workloads
from benchmarks.engine import score
from benchmarks.workloads import Workload

POSES = Workload(classes=1, objects=2.2, detections=20)
"""COCO val2017 has about 11,000 people."""
DENSE = Workload(images=667, classes=15, objects=150, detections=300)
PEERS = ("hotcoco", "faster-coco-eval", "pycocotools")


def beside_peers(workload: Workload, geometry: str, peers: Sequence[str] = PEERS) -> None:
    files = shape_workloads.files(workload, geometry)
    runs = {tool: score(tool, *files, geometry) for tool in ("boxscore", *peers)}
    ours, columns = runs["boxscore"], ("read", "evaluate", "both", "process", "MB")
    print(f"{geometry + '; × is its share of ours':34}" + "".join(f"{column:>18}" for column in columns))
    for tool, row in runs.items():
        print(f"{tool:34}" + "".join(f"{row[c]:9.2f} ({row[c] / ours[c]:5.2f}×)" for c in columns))
    gap = np.abs(np.nan_to_num(ours["stats"], nan=-1) - runs[peers[-1]]["stats"]).max()
    print(f"Largest difference from {peers[-1]}: {gap:.1e}")
    if not gap < 1e-9:
        raise SystemExit("The results differ.")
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
    beside_peers(POSES, "keypoints")
    print(f"\nrotated: {DENSE.images * DENSE.detections:,} detections, {DENSE.objects} objects an image")
    growth_and_sliders(DENSE, "rotated")
