"""`boxscore track` beside TrackEval, from MOT's files; and how often trackers' intervals hold."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import metrics
from benchmarks.processes import BOXSCORE, fastest_of_each, run
from metrics.core.arrays import Floats
from metrics.detection.comparison.trackers import Trackers

FRAMES, VIDEOS, PEOPLE, LIFETIME = 5300, 7, 22, 200
"""As MOT17's training set, which has 110,000 boxes."""
TRIALS = 100
_TRACKEVAL = """
import json, sys
from pathlib import Path
from tests.tracking.scenes import by_trackeval
print(json.dumps(by_trackeval(Path(sys.argv[1]), json.loads(sys.argv[2]))["all"]))
"""


def video(random: np.random.Generator, frames: int, people: int, lifetime: int) -> tuple[Floats, Floats]:
    """Both sides' rows. A video's tracker is lucky or unlucky throughout, and some people are harder."""
    truth, found, luck = [], [], random.normal(1.5, 0.5)
    for track in range(1, people * (frames + lifetime) // lifetime + 1):
        first = int(random.integers(1 - lifetime, frames))
        last = first + int(random.integers(lifetime // 2, 3 * lifetime // 2))
        frame = np.arange(max(first, 1), min(last, frames) + 1)
        size = np.array([0.4, 1]) * random.uniform(80, 300)
        place = random.uniform([0, 300], [1800, 700]) + np.outer(frame - first, random.normal(0, [1.5, 0.2]))
        ones, boxes = np.ones(len(frame)), np.hstack([place, np.tile(size, (len(frame), 1))])
        truth.append(np.column_stack([frame, track * ones, boxes, ones, ones, ones]))
        ids = 100 * track + np.cumsum(random.random(len(frame)) < 1.5 / lifetime)
        seen = boxes + random.normal(0, 0.04, boxes.shape) * np.tile(size, 2)
        rows = np.column_stack([frame, ids, seen, random.uniform(0.3, 1, len(frame)), -ones, -ones, -ones])
        found.append(rows[random.logistic(luck + random.normal(1.5, 1), 1, len(frame)) > 0])
    return np.vstack(truth), np.vstack(found)


def write(folder: Path, random: np.random.Generator, videos: int, *shape: int) -> dict[str, int]:
    lengths = {}
    for name in (f"video{number}" for number in range(videos)):
        paths = (
            folder / "truth" / name / "gt" / "gt.txt",
            folder / "trackers" / "mine" / "data" / f"{name}.txt",
        )
        for path, rows in zip(paths, video(random, *shape), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            rows = rows[np.argsort(rows[:, 0], kind="stable")].round(2)
            np.savetxt(path, rows, "%.10g", ",")
        lengths[name] = shape[0]
    return lengths


def sides(folder: Path) -> tuple[Path, Path]:
    return folder / "truth", folder / "trackers" / "mine" / "data"


def ours(folder: Path) -> list[object]:
    return [*BOXSCORE, "track", *sides(folder), "--json"]


def speed(folder: Path) -> None:
    random = np.random.default_rng(0)
    lengths = write(folder / "mot17", random, VIDEOS, FRAMES // VIDEOS, PEOPLE, LIFETIME)
    trackeval = [sys.executable, "-c", _TRACKEVAL, folder / "mot17", json.dumps(lengths)]
    own, peer = fastest_of_each(ours(folder / "mot17"), trackeval, turns=5)
    (model,), expected = json.loads(own.output)["models"], json.loads(peer.output)
    print(f"{model['tp'] + model['fn']:,} objects and {model['tp'] + model['fp']:,} tracked boxes")
    difference = max(abs(model[key] - expected[key]) for key in expected)
    print(f"The largest difference from TrackEval: {difference:.1e}")
    for name, each in (("boxscore", own), ("TrackEval", peer)):
        print(f"{name}: {each.seconds:.2f} s, {each.megabytes:.0f} MB")
    print(f"{peer.seconds / own.seconds:.1f} times as fast, {own.megabytes / peer.megabytes:.2f} the memory")
    for videos in (10 * VIDEOS, 1):
        write(folder / str(videos), random, videos, 10 * FRAMES // videos, PEOPLE, LIFETIME)
        large = run(*ours(folder / str(videos)))
        ratios = large.seconds / own.seconds, large.megabytes / own.megabytes
        print(
            "Ten times the frames, in {} videos: {:.1f} times the time, {:.1f} the memory".format(
                videos, *ratios
            )
        )


def coverage() -> None:
    def tracked(videos: int) -> Trackers:
        columns = ["frame", "track", "x", "y", "w", "h", "score"]
        made = [video(random, 60, 4, 30) for _ in range(videos)]
        truth, found = (
            pd.concat(
                pd.DataFrame(each[side][:, :7], columns=columns).assign(video=f"v{at}", label="a")
                for at, each in enumerate(made)
            )
            for side in (0, 1)
        )
        return metrics.evaluate_tracks(truth.drop(columns="score"), {"mine": found})

    random = np.random.default_rng(1)
    true = tracked(1000)["mine"]
    for videos in (6, 20):
        points = [tracked(videos).points["mine"] for _ in range(TRIALS)]
        for name in ("hota", "mota", "idf1"):
            held = np.mean(
                [low <= true[name] <= high for low, high in (each.interval(name) for each in points)]
            )
            print(f"{videos} videos: the interval of {name} holds in {held:.0%} of {TRIALS} sets")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        speed(Path(folder))
    coverage()
