"""How often the bootstrap's 95% intervals hold the true value, on simulated street scenes."""

from __future__ import annotations

import numpy as np

from metrics.detection.comparison.bootstrap import bootstrap
from metrics.detection.dataset import Dataset, Objects, Predictions
from metrics.detection.evaluation import Evaluation
from sample_data.street_detectors import DETECTORS
from sample_data.street_scenes import CLASSES, lay_out

POPULATION = 20_000
TRIALS = 400
MODELS = {"eager": "eager", "careful": "careful", "twin": "eager"}
"""The twin is the same simulated detector with other luck, so its true difference is 0."""


def simulate(random: np.random.Generator) -> dict[str, list[np.ndarray]]:
    """For the truth and each model, an array per image: class, x, y, width, height, and crowd or score."""
    scenes = [lay_out(random) for _ in range(POPULATION)]
    sides = {"truth": [[(thing.label, thing.box, float(thing.crowd)) for thing in scene] for scene in scenes]}
    for name, detector in MODELS.items():
        found = (DETECTORS[detector].detect(scene, random) for scene in scenes)
        sides[name] = [list(boxes) for boxes in found]  # type: ignore[arg-type]
    return {
        name: [
            np.reshape([(CLASSES.index(label), *box, last) for label, box, last in boxes], (-1, 6))
            for boxes in side
        ]
        for name, side in sides.items()
    }


def evaluate(
    sides: dict[str, list[np.ndarray]], images: np.ndarray, classes: tuple[str, ...]
) -> dict[str, Evaluation]:
    def columns(name: str) -> list[np.ndarray]:
        chosen = [sides[name][at] for at in images]
        image, rows = np.repeat(np.arange(len(images)), list(map(len, chosen))), np.concatenate(chosen)
        corners = np.hstack([rows[:, 1:3], rows[:, 1:3] + rows[:, 3:5]])
        return [image, rows[:, 0].astype(int), corners, rows[:, 3] * rows[:, 4], rows[:, 5]]

    image, label, corners, area, crowd = columns("truth")
    objects = Objects(image, label, corners, area, area, crowd > 0, np.zeros(len(crowd), dtype=bool))
    frame = tuple(map(str, range(len(images)))), np.full((len(images), 2), np.nan), CLASSES, len(CLASSES)
    return {
        name: Evaluation(Dataset(*frame, objects, Predictions(*columns(name)))).only(classes)
        for name in MODELS
    }


def main() -> None:
    random = np.random.default_rng(0)
    sides = simulate(random)
    print(f"{TRIALS} trials each; the true values are those of {POPULATION:,} scenes")
    print(f"{'':36}{'mAP':>8}{'difference':>12}{'false alarms':>14}")
    for title, classes in {"common classes": CLASSES[:-1], "with the rare class": CLASSES}.items():
        true = {
            name: model.at().map for name, model in evaluate(sides, np.arange(POPULATION), classes).items()
        }
        for size in (50, 200, 1000):
            held = []
            for trial in range(TRIALS):
                result = bootstrap(
                    evaluate(sides, random.integers(POPULATION, size=size), classes), seed=trial
                )
                apart, twins, _ = result.pairs
                checks = [
                    (result.intervals["eager"], true["eager"]),
                    (apart.interval, true["eager"] - true["careful"]),
                    (twins.interval, 0.0),
                ]
                held.append([low <= value <= high for (low, high), value in checks])
            one, difference, level = np.mean(held, axis=0)
            print(f"{title + f', {size} images':36}{one:8.1%}{difference:12.1%}{1 - level:14.1%}", flush=True)
