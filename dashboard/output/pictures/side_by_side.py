"""Whole images with the truth and each detector, for a sheet of examples."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from dashboard.i18n.language import tr
from dashboard.output.photos import Photo, data_url
from dashboard.output.pictures.canvas import Canvas, Shape
from dashboard.output.pictures.outcomes import LOOKS, judged_shapes, worst_cards
from dashboard.output.standings import setting_of
from dashboard.state.view import View
from dashboard.write_up import ExampleImage, ExampleImages, Panel
from metrics.detection.analysis.reasons import Explainer

SUGGESTED, MOST_BOXES, LONGEST_SIDE = 3, 200, 800
_TRUTH_COLOUR = "#222222"


def example_images(views: Sequence[View], best: View) -> ExampleImages:
    """It suggests the images with the best model's worst mistakes."""
    return ExampleImages(
        best.evaluation.dataset.images,
        lambda: list(dict.fromkeys(card["image"] for card in worst_cards(best, 3 * SUGGESTED)))[:SUGGESTED],
        partial(_example, views),
        tr(
            "Thin green lines are right detections (TP), thick orange ones false alarms (FP), and dotted "
            "purple ones missed objects (FN), at {setting}.",
            setting=setting_of(views),
        ),
    )


def _example(views: Sequence[View], name: str) -> ExampleImage:
    canvas, panels, truth = Canvas.of(views[0], name), [], []
    for view in views:
        boxes, left_out = Explainer(view.point).image(view.evaluation.dataset.images.index(name), MOST_BOXES)
        boxes.sort(key=lambda box: list(LOOKS).index(box.outcome))
        shapes = list(zip((box.outcome for box in boxes), judged_shapes(view, canvas, boxes), strict=True))
        truth = [shape for outcome, shape in shapes if outcome in ("found", "fn")]
        drawn = [
            shape | {"tag": shape["name"] * (outcome != "tp")}
            for outcome, shape in shapes
            if outcome in ("tp", "fp", "fn")
        ]
        counts = (
            f"{kind.upper()} {sum(box.outcome == kind for box in boxes)}" for kind in ("tp", "fp", "fn")
        )
        note = tr("{count:,} not drawn", count=left_out) if left_out else " · ".join(counts)
        panels.append(Panel(view.model, drawn, note))
    objects = [
        each | {"colour": _TRUTH_COLOUR, "tag": each["name"]} for each in sorted(truth, key=_area)[::-1]
    ]
    first = Panel(tr("Truth"), objects, tr("{count:,} object", "{count:,} objects", count=len(objects)))
    return ExampleImage(
        name, canvas.size, _for_print(canvas.photo) if canvas.photo else None, [first, *panels]
    )


def _for_print(photo: Photo) -> str:
    picture = photo.picture.copy()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return data_url(picture, quality=88)


def _area(shape: Shape) -> float:
    left, top, right, bottom = shape["corners"]
    return float((right - left) * (bottom - top))
