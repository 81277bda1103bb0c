"""The synthetic clips sample: short videos, and two simulated detectors with three seeds each."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from sample_data.make_street import coco_truth, write_json, write_table
from sample_data.street_detectors import DETECTORS
from sample_data.street_scenes import lay_out

SEED, CLIPS, FRAMES, SEEDS = 11, 30, 4, 3
FAMILIES = {
    "large": (DETECTORS["careful"], 41, 88),
    "small": (replace(DETECTORS["careful"], slip=0.06), 9, 12),
}
"""Each one's detector, with a made-up latency and size."""


def write(folder: Path) -> None:
    """The camera stands still, so a detector makes the same mistakes throughout a clip."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(SEED)
    clips = [lay_out(random) for _ in range(CLIPS)]
    frames = {number: (number - 1) // FRAMES for number in range(1, CLIPS * FRAMES + 1)}
    videos: dict[int, dict[str, object]] = {n: {"video": f"clip{clip + 1:02}"} for n, clip in frames.items()}
    write_json(
        folder / "ground_truth.json", coco_truth({n: clips[clip] for n, clip in frames.items()}, videos)
    )
    costs = ["model,latency (ms),size (MB)"]
    for family, (detector, latency, size) in FAMILIES.items():
        for seed in range(1, SEEDS + 1):
            seen = [list(detector.detect(things, random)) for things in clips]
            found = [
                (number, label, box, round(score * random.uniform(0.95, 1), 4))
                for number, clip in frames.items()
                for label, box, score in seen[clip]
            ]
            write_table(folder / f"{family}-seed{seed}.csv", found)
            costs.append(f"{family}-seed{seed},{latency},{size}")
    (folder / "costs.csv").write_text("\n".join(costs) + "\n", encoding="utf-8")
