"""A synthetic detector on twenty classes, one of them rare."""

from __future__ import annotations

from functools import cache
from random import Random

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.controls import Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import Plot
from dashboard.lessons.examples.scenes import Placed, evaluate_scene, slot
from metrics.detection.evaluation import Evaluation

RARE, RARE_OBJECTS = later("sheep"), 4
COMMON = {
    later("person"): 300, later("car"): 90, later("chair"): 70, later("bottle"): 50, later("dog"): 48,
    later("bird"): 46, later("potted plant"): 44, later("cat"): 36, later("horse"): 34, later("bicycle"): 33,
    later("motorbike"): 32, later("TV monitor"): 30, later("aeroplane"): 29, later("train"): 28,
    later("boat"): 26, later("sofa"): 26, later("cow"): 25, later("bus"): 25, later("dining table"): 24,
}  # fmt: skip
COCO_STEPS = [step / 100 for step in range(50, 100, 5)]
CONTROLS = (
    Slider("sheep", later("Sheep found"), 0, RARE_OBJECTS, 1, 1),
    Slider("tightness", later("IoU threshold"), 0.5, 0.95, 0.05, 0.5),
)


@cache
def evaluated(sheep_found: int) -> Evaluation:
    """Each box slips sideways by a random amount, so that a tighter threshold loses some."""
    random = Random(9)
    objects, detections = [], []
    for label, count in COMMON.items():
        skill = random.uniform(0.6, 0.97)
        for image in range(count):
            objects.append(Placed(label, slot(0), image=image))
            if random.random() < skill:
                slip = abs(random.gauss(0, 14))
                detections.append(Placed(label, (slip, 0, 100 + slip, 100), random.uniform(0.35, 1), image))
            if random.random() > skill:
                detections.append(Placed(label, slot(1), random.uniform(0, 0.75), image))
    objects += [Placed(RARE, slot(0), image=image) for image in range(RARE_OBJECTS)]
    detections += [Placed(RARE, slot(0), 0.9 - image / 10, image) for image in range(sheep_found)]
    return evaluate_scene(objects, detections)


def draw(sheep: float, tightness: float) -> Node:
    evaluation = evaluated(round(sheep))
    point = evaluation.at(iou=tightness, confidence=0)
    aps, objects = point.matches.ap, evaluation.matcher.object_counts
    bars = layout.meters(
        *(
            (f"{translate(name)} · {count}", float(ap), "model-1" if name == RARE else "model-0")
            for name, count, ap in zip(evaluation.classes, objects, aps, strict=True)
        ),
        style="dense",
    )
    by_iou, overall = evaluation.map_by_iou()[COCO_STEPS], evaluation.averages["AP"]
    plot = Plot(tr("IoU threshold"), "mAP", x_range=(0.47, 0.98), x_ticks=(0.5, 0.6, 0.7, 0.8, 0.9))
    columns = (
        plot.block(
            iou - 0.02, 0, iou + 0.02, value, "bar.model-0" + ".ghost" * (abs(iou - tightness) > 0.025)
        )
        for iou, value in zip(COCO_STEPS, by_iou, strict=True)
    )
    over_ious = plot.draw(
        *columns,
        plot.rule(0.47, overall, 0.98, overall, "threshold"),
        plot.label(0.98, overall + 0.03, tr("mean {value}", value=rounded(overall, 3)), "end"),
    )
    first_and_last = layout.joined("+", rounded(aps[0]), "…", layout.term(rounded(aps[-1]), "model-1"))
    return layout.row(
        layout.panel(tr("AP by class, with its number of objects"), bars),
        node(
            "div",
            layout.panel(tr("mAP at ten IoU thresholds"), over_ious, style="tightness"),
            layout.formulas(
                layout.formula(
                    "mAP", layout.fraction(first_and_last, str(len(aps))), value=point.map, digits=3
                ),
                layout.formula(
                    tr("Pooled recall"),
                    layout.fraction(str(point.counts.tp), str(objects.sum())),
                    value=point.counts.recall,
                    digits=3,
                ).named("pooled"),
            ),
        ),
    )
