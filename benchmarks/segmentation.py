"""Scoring PNG label maps, beside decoding them alone and beside hotcoco; and how often the intervals hold."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from hotcoco import semantic
from PIL import Image
from scipy import ndimage

import metrics
from benchmarks.processes import BOXSCORE, run
from metrics.core import parallel
from metrics.core.arrays import Ints
from metrics.segmentation.result import SegmentationResult

IMAGES, DISTINCT, CLASSES, WIDTH, HEIGHT = 500, 20, 19, 2048, 1024
TRIALS = 200


def pair(random: np.random.Generator, width: int, height: int, classes: int) -> list[Ints]:
    """Patches of uneven classes. An image is hard or easy throughout."""

    def clouds() -> np.ndarray:
        return np.asarray(ndimage.gaussian_filter(random.normal(size=(classes, 32, 64)), (0, 2, 2)))

    scores = clouds() - np.linspace(0, 0.3, classes)[:, None, None]
    noisy = scores + random.lognormal(-0.9, 0.5) * clouds()
    return [
        np.argmax([np.asarray(Image.fromarray(each).resize((width, height))) for each in side], 0).astype(
            np.uint8
        )
        for side in (scores, noisy)
    ]


def write(folder: Path, random: np.random.Generator) -> None:
    """A few distinct maps, linked many times. Nothing that is timed knows that they repeat."""
    for number in range(DISTINCT):
        for side, values in zip(("truth", "model"), pair(random, WIDTH, HEIGHT, CLASSES), strict=True):
            Image.fromarray(values).save(first := folder / f"{side}{number}.png")
            for images in (IMAGES, 10 * IMAGES):
                (own := folder / str(images) / side).mkdir(parents=True, exist_ok=True)
                for at in range(number, images, DISTINCT):
                    os.link(first, own / f"{at}.png")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed(folder: Path) -> None:
    write(folder, np.random.default_rng(0))
    truth, model = (folder / str(IMAGES) / side for side in ("truth", "model"))
    names, found = [each.name for each in truth.iterdir()], {}

    def decoded(name: str) -> list[Ints]:
        return [np.asarray(Image.open(side / name)) for side in (truth, model)]

    def counted(name: str) -> semantic.SemanticEval:
        (peer := semantic.SemanticEval(CLASSES)).update(*decoded(name))
        return peer

    def own_decoder() -> None:
        (peer := semantic.SemanticEval(CLASSES)).update_folders(str(truth), str(model))
        found["hotcoco"] = peer.report()["metrics"]["mIoU"]

    works: dict[str, Callable[[], object]] = {
        "boxscore": lambda: found.update(own=metrics.evaluate_segmentation(truth, model).models[0].miou),
        "decoding alone": lambda: parallel.each(lambda name: len(decoded(name)), names),
        "hotcoco with the same decoding": lambda: parallel.each(counted, names),
        "hotcoco with its own decoder": own_decoder,
    }
    times = np.min([[*map(seconds, works.values())] for _ in range(3)], axis=0)
    for name, own in zip(works, times, strict=True):
        print(f"{name}: {own:.2f} s; boxscore takes {times[0] / own:.2f} times that")
    print(f"The difference from hotcoco's mIoU: {abs(found['own'] - found['hotcoco']):.1e}")
    for images in (IMAGES, 10 * IMAGES):
        done = run(
            *BOXSCORE, "segment", *(folder / str(images) / each for each in ("truth", "model")), "--json"
        )
        print(f"The command on {images:,} images: {done.seconds:.1f} s, {done.megabytes:.0f} MB")


def coverage() -> None:
    random = np.random.default_rng(1)
    for classes in (2, 8):
        truth, found = np.array([pair(random, 64, 32, classes) for _ in range(3000)]).swapaxes(0, 1)
        whole = metrics.evaluate_segmentation(truth, found)
        for images in (20, 100):
            held = 0
            for _ in range(TRIALS):
                part: SegmentationResult = replace(
                    whole, data=whole.data.within(random.permutation(3000) < images)
                )
                low, high = part.intervals()["model"]
                held += low <= whole.values()["model"] <= high
            print(
                f"{classes} classes, {images} images: {whole.metric}'s interval holds in {held / TRIALS:.0%}"
            )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        speed(Path(folder))
    coverage()
