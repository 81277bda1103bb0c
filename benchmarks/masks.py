"""The twelve COCO numbers of 500,000 masks beside three other tools, and boundaries beside their masks."""

from dataclasses import replace

from benchmarks import shape_workloads
from benchmarks.engine import score
from benchmarks.shapes import time_geometry
from benchmarks.workloads import STANDARD


def main() -> None:
    time_geometry(STANDARD, "mask")
    files = shape_workloads.files(replace(STANDARD, images=STANDARD.images // 10), "mask")
    boundary, mask = (score("boxscore", *files, geometry)["both"] for geometry in ("boundary", "mask"))
    print(f"Boundaries, on a tenth: {boundary:.1f} s, {boundary / mask:.1f} times as long as their masks")
