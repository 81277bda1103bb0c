"""The twelve COCO numbers of 500,000 detections, beside four other tools."""

from __future__ import annotations

import json
import sys
from typing import Any

import numpy as np

from benchmarks import processes
from benchmarks.workloads import STANDARD

ROUNDS = {"boxscore": 7, "hotcoco": 7, "ultrafast-pycocotools": 7, "faster-coco-eval": 1, "pycocotools": 1}
FAST_PEERS = ("hotcoco", "ultrafast-pycocotools")


def score(tool: str, *arguments: object) -> dict[str, Any]:
    finished = processes.run(sys.executable, "-m", "benchmarks.scorer", tool, *arguments)
    result: dict[str, Any] = json.loads(finished.output.splitlines()[-1])
    both = result["read"] + result["evaluate"]
    return result | {"both": both, "process": finished.seconds, "MB": finished.megabytes}


def beside_peers(rounds: dict[str, int], *arguments: object) -> dict[str, dict[str, float]]:
    """Print and give each tool's medians, and check our numbers against pycocotools'."""
    runs: dict[str, list[dict[str, Any]]] = {tool: [] for tool in rounds}
    # In turns, so that a noisy minute falls on all of them.
    for round_number in range(max(rounds.values())):
        for tool in (tool for tool, count in rounds.items() if round_number < count):
            runs[tool].append(score(tool, *arguments))
    columns = ("read", "evaluate", "both", "process", "MB")
    medians = {tool: {c: float(np.median([run[c] for run in runs[tool]])) for c in columns} for tool in runs}
    ours = medians["boxscore"]
    print(f"{'median; × is its share of ours':32}" + "".join(f"{column:>18}" for column in columns))
    for tool, row in medians.items():
        print(f"{tool:32}" + "".join(f"{row[c]:9.2f} ({row[c] / ours[c]:5.2f}×)" for c in columns))
    gap = np.abs(np.nan_to_num(runs["boxscore"][0]["stats"], nan=-1) - runs["pycocotools"][0]["stats"]).max()
    print(f"Largest difference from pycocotools: {gap:.1e}")
    if not gap < 1e-9:
        raise SystemExit("The results differ.")
    return medians


def main() -> None:
    files = STANDARD.files()
    medians = beside_peers(ROUNDS, *files)
    command = processes.fastest(*processes.BOXSCORE, "evaluate", *files, "--json")
    ratio = medians["pycocotools"]["process"] / command.seconds
    print(
        f"boxscore evaluate: {command.seconds:.2f} s, {command.megabytes:.0f} MB, "
        f"{ratio:.0f} times as fast as pycocotools"
    )

    peers = {tool: score(tool, *files, "again")["new IoU"] for tool in FAST_PEERS}
    peer, steps = min(peers, key=peers.__getitem__), score("boxscore", *files, "again")
    print(f"{peer} scores one new IoU, with no matrix, in {1000 * peers[peer]:.0f} ms")
    for step in ("first matrix", "new IoU", "new confidence"):
        print(f"{step}: {1000 * steps[step]:.1f} ms, {steps[step] / peers[peer]:.3f} of that")
