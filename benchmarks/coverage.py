"""How often the 95% intervals hold the true value: on simulated street scenes, and on real models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

import metrics
from benchmarks import claims, videos
from metrics.core.arrays import Ints, expand_ranges, running_total
from metrics.core.estimates import estimate
from metrics.detection.dataset import Dataset, Detections, Objects
from metrics.detection.evaluation import Evaluation
from metrics.detection.subsets.scorers import scorer_of
from sample_data.street_detectors import DETECTORS
from sample_data.street_scenes import CLASSES, lay_out

POPULATION = 5_000
TRIALS = 300
RESAMPLES = 100
REAL = Path(__file__).resolve().parents[2] / "shared" / "data"


def simulate(random: np.random.Generator, count: int = POPULATION) -> list[Evaluation]:
    """`eager`, `careful` and eager's twin: the same simulated detector with other luck."""
    scenes = [lay_out(random) for _ in range(count)]

    def columns(side: Sequence[Sequence[Any]]) -> list[Any]:
        rows = np.array(
            [
                (at, CLASSES.index(label), *box, last)
                for at, boxes in enumerate(side)
                for label, box, last in boxes
            ]
        )
        corners = np.hstack([rows[:, 2:4], rows[:, 2:4] + rows[:, 4:6]])
        return [*rows[:, :2].T.astype(int), corners, rows[:, 4] * rows[:, 5], rows[:, 6]]

    truth = [[(thing.label, thing.box, thing.crowd) for thing in scene] for scene in scenes]
    eager, careful, twin = (
        [list(DETECTORS[name].detect(scene, random)) for scene in scenes]
        for name in ("eager", "careful", "eager")
    )
    # Each scene is there twice, with the twins' luck swapped, so that their true difference is exactly 0.
    image, label, corners, area, crowd = columns(truth * 2)
    objects = Objects(image, label, corners, area, area, crowd > 0, np.zeros(len(crowd), dtype=bool))
    frame = tuple(map(str, range(2 * count))), np.full((2 * count, 2), np.nan), CLASSES, len(CLASSES)
    sides = eager + twin, careful * 2, twin + eager
    return [Evaluation(Dataset(*frame, objects, Detections(*columns(side)))) for side in sides]


@lru_cache
def _by_image(boxes: Any, images: int) -> tuple[Ints, Ints]:
    return np.argsort(boxes.image, kind="stable"), np.bincount(boxes.image, minlength=images)


def drawn(model: Evaluation, images: Ints) -> Evaluation:
    """A test set of these images, which may repeat."""

    def side(boxes: Any) -> Any:
        order, count = _by_image(boxes, len(model.dataset.images))
        rows = order[expand_ranges(running_total(count)[images], count[images])]
        held = {each.name: getattr(boxes, each.name) for each in fields(boxes)}
        taken = {name: each[rows] for name, each in held.items() if isinstance(each, np.ndarray)}
        return replace(boxes, **taken | {"image": np.repeat(np.arange(len(images)), count[images])})

    data = model.dataset
    sides: dict[str, Any] = {
        "image_sizes": data.image_sizes[images],
        "image_fields": {},  # Each is drawn alone, so these are independent even where they are frames.
        "objects": side(data.objects),
        "predictions": side(data.predictions),
    }
    return Evaluation(replace(data, images=tuple(map(str, images)), **sides), model.protocol).only(
        model.classes
    )


def coverage(
    models: Sequence[Evaluation], size: int, metric: str = "map", trials: int = TRIALS
) -> list[float]:
    """The shares held for the first model and for its difference from the second, the intervals' width
    over that of an exact one, and with a twin the share of false alarms."""
    true = [scorer_of(model.at(), metric).whole[0] for model in models]
    random, rows = np.random.default_rng(size), []
    for trial in range(trials):
        images = random.integers(len(models[0].dataset.images), size=size)
        first, *others = (
            estimate(scorer_of(drawn(model, images).at(), metric), RESAMPLES, trial).overall
            for model in models
        )
        intervals = [first.interval, *(first.minus(other).interval() for other in others)]
        held = [
            low <= value <= high
            for (low, high), value in zip(intervals, (true[0], true[0] - true[1], 0), strict=False)
        ]
        rows.append([first.value, np.diff(first.interval)[0], *held])
    table = np.array(rows)
    _, width, one, difference, *level = table[~np.isnan(table[:, 1])].mean(axis=0)
    return [one, difference, width / (3.92 * np.nanstd(table[:, 0])), *(1 - each for each in level)]


def cases() -> Iterator[tuple[str, Sequence[Evaluation], int, str]]:
    real = {
        "voc2007-test-3-models/full": ("Annotations.zip", ["yolov3", "yolov2_150ep"], "voc", 200),
        "coco-val2017-100-yolact-4-models": (
            "ground_truth.json",
            ["yolact_base.json", "yolact_resnet50.json"],
            "coco",
            100,
        ),
        "slices-kaist-day-night": ("ground_truth.json", ["mlpd.json", "mbnet.json"], "coco", 200),
    }
    for folder, (truth, names, protocol, size) in real.items():
        if (REAL / folder).exists():
            found = metrics.compare(
                REAL / folder / truth, {n: REAL / folder / n for n in names}, protocol=protocol
            )
            yield folder.partition("/")[0], list(found.models.values()), size, "map"
    street = simulate(np.random.default_rng(0))
    for title, classes in {"common classes": CLASSES[:-1], "with the rare class": CLASSES}.items():
        for size in (50, 200, 1000):
            yield title, [model.only(classes) for model in street], size, "map"
    yield "the class “bus”", [model.only("bus") for model in street], 100, "map"
    for metric in ("ap50_95", "precision", "recall", "f1"):
        yield "with the rare class", street, 50, metric


def main() -> None:
    print(f"{TRIALS} test sets a row, drawn with repeats; the true values are those of all the images")
    print(f"{'':54}{'value':>7}{'difference':>12}{'width':>7}{'false alarms':>14}")
    for title, models, size, metric in cases():
        one, difference, width, *alarms = coverage(models, size, metric)
        row = f"{f'{title}, {size} images, {metric}':54}{one:7.1%}{difference:12.1%}{width:7.2f}"
        print(row + "".join(f"{each:14.1%}" for each in alarms), flush=True)
    videos.main(TRIALS)
    claims.main(REAL)
