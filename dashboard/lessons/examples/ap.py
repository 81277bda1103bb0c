"""One class, two detectors, three ways to take the area, and a number that is not AP."""

from __future__ import annotations

from functools import cache

import numpy as np

from dashboard.i18n.language import later, tr, translate
from dashboard.lessons.controls import Choice, Slider
from dashboard.lessons.drawing import layout
from dashboard.lessons.drawing.layout import rounded
from dashboard.lessons.drawing.nodes import Node, node
from dashboard.lessons.drawing.plot import pr_plot
from dashboard.lessons.examples.scenes import Placed, evaluate_scene, slot
from metrics.core.arrays import ratio
from metrics.detection.evaluation import Evaluation
from metrics.detection.iou_result import HIT

ALL_IMAGES = 10
OBJECTS_BY_IMAGE = (3, 2, 2)
# From the highest score down: the score, the image, and whether it hits an object.
DETECTORS = {
    "A": (
        (0.95, 0, True), (0.90, 1, True), (0.80, 0, False), (0.70, 2, True), (0.65, 0, True),
        (0.55, 1, False), (0.45, 2, False), (0.40, 1, True), (0.30, 2, True), (0.20, 2, False),
    ),
    "B": ((0.90, 0, True), (0.75, 1, True), (0.60, 2, True)),
}  # fmt: skip
METHODS = {"voc": later("All-point"), "voc07": later("11-point"), "coco": later("101-point")}
_MARKS = {"voc": "model-0", "voc07": "model-1.disc", "coco": "model-2.stroke.dotted"}
CONTROLS = (
    Slider("kept", later("Confidence threshold"), 0, 1, 0.05, 0),
    Choice("detector", later("Model"), {name: name for name in DETECTORS}),
    Choice("method", later("Area"), METHODS),
)


@cache
def evaluated(detector: str, protocol: str = "coco") -> Evaluation:
    free = [[slot(at) for at in range(count)] for count in OBJECTS_BY_IMAGE]
    objects = [Placed("cat", box, image=image) for image, boxes in enumerate(free) for box in boxes]
    nowhere = slot(max(OBJECTS_BY_IMAGE))
    detections = [
        Placed("cat", free[image].pop() if hits else nowhere, score, image)
        for score, image, hits in DETECTORS[detector]
    ]
    return evaluate_scene(objects, detections, protocol)


def over_all_images(detector: str, confidence: float) -> float:
    """The per-image precisions divided by every image, also those without the class."""
    mean = evaluated(detector).at(confidence=confidence).mean_image_precision
    return ratio(mean * len(OBJECTS_BY_IMAGE), ALL_IMAGES)


def draw(kept: float, detector: str, method: str) -> Node:
    def across(name: Node | str, values: list[float]) -> list[Node | str]:
        return [name, *layout.best_marked(values, 3)]

    areas = [
        across(
            layout.legend((tr("{method} AP", method=translate(name)), _MARKS[key])),
            [evaluated(each, key).at().map for each in DETECTORS],
        )
        for key, name in METHODS.items()
    ]
    per_image = [evaluated(each).at(confidence=kept).mean_image_precision for each in DETECTORS]
    others = [
        across(tr("Mean per-image precision"), per_image),
        across(
            tr("The same ÷ all {count} images", count=ALL_IMAGES),
            [over_all_images(d, kept) for d in DETECTORS],
        ),
    ]
    counts = evaluated(detector).at(confidence=kept).counts
    here = tr(
        "At the threshold: precision {precision}, recall {recall}",
        precision=rounded(counts.precision),
        recall=rounded(counts.recall),
    )
    marks = layout.legend((tr("Raw"), "tn.stroke"), (here, "model-0.disc"))
    styles = ["current" * (key == method) for key in METHODS] + ["apart.per-image", "per-image"]
    return node(
        "div",
        layout.row(
            node("div", _ranked_table(detector, kept), marks),
            node(
                "div",
                curve(detector, kept, method),
                node("div.method", layout.table(["", *DETECTORS], areas + others, styles)),
            ),
            style="tight",
        ),
        layout.formulas(_area_formula(detector, method)),
    )


def curve(detector: str, confidence: float, method: str | None = None) -> Node:
    """The points and their envelope. With a method, also the heights that 11 and 101 points sample."""
    point, plot = evaluated(detector).at(confidence=confidence), pr_plot()
    raw = point.matches.sweep.pr_curve
    samples = []
    for protocol, mark in (("coco", "model-2.tiny"), ("voc07", "model-1.small")) if method else ():
        sampled = evaluated(detector, protocol).matches(0.5).mean_pr_curve
        faded = f"{mark}.method.{'' if protocol == method else 'ghost'}"
        samples += [plot.dot(x, y, faded) for x, y in zip(sampled.x, sampled.y, strict=True)]
    return plot.draw(
        plot.area(raw.envelope(), "model-0"),
        plot.line(raw.x, raw.y, "tn.thin"),
        *(plot.dot(x, y, "tn.tiny") for x, y in zip(raw.x, raw.y, strict=True)),
        plot.steps(raw.envelope(), "model-0"),
        *samples,
        plot.dot(point.counts.recall, point.counts.precision, "model-0"),
        style="medium" if method else "",
    )


def _ranked_table(detector: str, confidence: float) -> Node:
    matches = evaluated(detector).matches(0.5)
    raw = matches.sweep.pr_curve
    rows: list[list[layout.Part]] = [
        [
            rounded(raw.scores[at]),
            str(image + 1),
            layout.term("TP", "tp") if matches.outcome[at] == HIT else layout.term("FP", "fp"),
            rounded(raw.y[at]),
            rounded(raw.x[at]),
        ]
        for at, (_, image, _) in enumerate(DETECTORS[detector])
    ]
    header = [tr("Score"), tr("Image"), "", tr("Precision"), tr("Recall")]
    listed = layout.table(header, rows, ["later" * bool(score < confidence) for score in raw.scores])
    return layout.panel(tr("{count} cat to find", "{count} cats to find", count=matches.objects), listed)


def _area_formula(detector: str, method: str) -> Node:
    point = evaluated(detector, method).at()
    matches = point.matches
    if method == "voc":
        heights = matches.sweep.pr_curve.envelope().y[matches.outcome == HIT]
        top, bottom = " + ".join(map(layout.exact, heights)), matches.objects
    else:
        heights = matches.mean_pr_curve.y
        levels, repeats = np.unique(heights, return_counts=True)
        terms = (
            f"{count}×{layout.exact(level)}" for level, count in zip(levels[::-1], repeats[::-1], strict=True)
        )
        top, bottom = " + ".join(terms), len(heights)
    return layout.formula("AP", layout.fraction(top, str(bottom)), value=point.map, digits=3)
