"""What there is to say of segmentation models."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import heading
from dashboard.output.figures import segmentation as figures
from dashboard.output.pictures.pixels import SMALL, cards_of, colour_key, image_title, picture_of
from dashboard.output.tables.segmentation import edge_sentence, measure_name, settings_line
from dashboard.output.write_ups import wording
from dashboard.write_up import (
    COUNTS,
    Breakdown,
    Brief,
    ExampleImage,
    ExampleImages,
    Panel,
    Quantity,
    Score,
    WriteUp,
    chosen_among,
)
from metrics.core.slice_words import field_words, slice_words, value_words
from metrics.core.uncertainty import NO_INTERVAL, Interval
from metrics.messages import Message
from metrics.segmentation.metric_names import OF_A_CLASS
from metrics.segmentation.result import SegmentationResult
from metrics.segmentation.scores import CLASS_MEASURES, PixelScores

MATRIX_CLASSES, WIDE_MATRIX_CLASSES, PICTURES = 7, 15, 4


def segmentation_write_up(whole: SegmentationResult, models: Sequence[str] = ()) -> WriteUp:
    names = chosen_among(whole.data.models, models, "model")
    result = whole.only(names) if models else whole
    summaries = {model.name: model.summary() for model in result.models}
    values, measure = result.values(), measure_name(result.metric)
    best = result[wording.leader(values)]

    worst = best.worst_images[:PICTURES].tolist()

    def interval(name: str, key: str) -> Interval:
        return result.estimates(name, key).overall.interval if key in result.metrics else NO_INTERVAL

    breakdowns = {
        field.name: Breakdown(
            field_words(field.name).render(translate), result.metrics, partial(_sliced, result, field.name)
        )
        for field in result.data.fields.useful
    }
    by_class = {"classes": Breakdown(tr("Class"), CLASS_MEASURES, partial(_by_class, result))}
    keys = dict.fromkeys((*summaries[best.name], *CLASS_MEASURES))
    return WriteUp(
        title=tr("Segmentation report"),
        setting=tr("Results by pixel ({setting}).", setting=settings_line(result)),
        models=names,
        quantities={key: Quantity(heading(key), COUNTS.get(key, 1), key not in COUNTS) for key in keys},
        usual=["dice", "iou", "roc_auc"] if result.is_binary else ["miou", "mean_dice", "pixel_accuracy"],
        value=lambda name, key: summaries[name].get(
            key, result[name].class_mean(key) if key in CLASS_MEASURES else math.nan
        ),
        interval=interval,
        breakdowns=by_class | breakdowns | by_class,
        figures=_figures(result, best),
        examples=ExampleImages(
            result.data.images,
            lambda: [result.data.images[at] for at in worst],
            partial(_example, result),
            colour_key(),
        ),
        methods=_methods(result),
        digests=result.inputs.digests_of(names),
        brief=lambda: Brief(
            wording.choice(values, result.pairs(), measure),
            wording.certainty(best.name, interval(best.name, result.metric), result.pairs(), measure),
            _meaning(best),
            weak_spots=_weak_spots(best),
            cards=lambda: cards_of(result.inputs, best, worst) if result.inputs.photos else (),
            cards_key=colour_key(),
        ),
        notices=result.notices,
    )


def _sliced(result: SegmentationResult, field: str, key: str) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    for row in result.slices(field).to_dict("records"):
        score = Score(row[key], (row["low"], row["high"]) if key == result.metric else NO_INTERVAL)
        found.setdefault(value_words(row["value"]).render(translate), {})[row["model"]] = score
    return found


def _by_class(result: SegmentationResult, key: str) -> dict[str, dict[str, Score]]:
    found: dict[str, dict[str, Score]] = {}
    mean = next((name for name in ("miou", "mean_dice", "mean_accuracy") if OF_A_CLASS[name] == key), None)
    for model in result.models:
        for row in model.class_rows():
            ends = result.estimates(model.name, mean).class_interval(row["name"]) if mean else NO_INTERVAL
            found.setdefault(row["name"], {})[model.name] = Score(row[key], ends)
    return found


def _figures(result: SegmentationResult, best: PixelScores) -> dict[str, Callable[[bool], dict[str, Any]]]:
    def matrix(is_wide: bool) -> dict[str, Any]:
        most, title = (
            WIDE_MATRIX_CLASSES if is_wide else MATRIX_CLASSES,
            tr("Confusion matrix of {name}", name=best.name),
        )
        return figures.pixel_matrix_figure(best, most, title=title)

    def curve(at: int, _: bool) -> dict[str, Any]:
        return figures.curve_figures(result.models)[at]

    found: dict[str, Callable[[bool], dict[str, Any]]] = {"confusion_matrix": matrix}
    if result.is_binary:
        found = {"pr_curve": partial(curve, 0), **found, "roc_curve": partial(curve, 1)}
    else:
        found = {"class_iou": lambda _: figures.class_iou_figure(result.models), **found}
    return found | {"intervals": lambda _: figures.standings_figure(result)}


def _example(result: SegmentationResult, image: str) -> ExampleImage:
    pictures = [picture_of(result.inputs, each.name, image, SMALL) for each in result.models]
    panels = [
        Panel(model.name, picture.outcome_layers(model), image_title(model, image))
        for model, picture in zip(result.models, pictures, strict=True)
    ]
    truth = Panel(tr("Truth"), pictures[0].truth_layers(result.models[0]), image)
    return ExampleImage(image, pictures[0].size, pictures[0].backdrop.data_url(), [truth, *panels])


def _meaning(model: PixelScores) -> list[Message]:
    summary = model.summary()
    if model.is_binary and not math.isnan(summary["recall"] + summary["precision"]):
        return [
            Message(
                "Of 100 pixels that are “{label}”, “{name}” finds {found:.0f}. Of 100 that it marks, "
                "{right:.0f} are right.",
                label=model.data.classes[1],
                name=model.name,
                found=wording.of_100(summary["recall"]),
                right=wording.of_100(summary["precision"]),
            )
        ]
    return [
        Message(
            "“{name}” is right on {right:.0f} of 100 pixels. Always guessing the largest class is right on "
            "{guessed:.0f}.",
            name=model.name,
            right=wording.of_100(summary["pixel_accuracy"]),
            guessed=wording.of_100(model.baseline_accuracy),
        )
    ]


def _weak_spots(model: PixelScores) -> list[Message]:
    weakest = model.per_class.query("pixels > 0 and iou < 1").nsmallest(1, "iou").to_dict("records")
    lines = [
        Message("The weakest class is “{name}”, with an IoU of {iou:.3f}.", name=row["name"], iou=row["iou"])
        for row in weakest
    ] + [
        Message(
            "“{truth}” is taken for “{predicted}” in {share:.0%} of its pixels.",
            truth=row["truth"],
            predicted=row["predicted"],
            share=row["share"],
        )
        for row in model.confusion.top_confusions(1).to_dict("records")
    ]
    return [*lines * (not model.is_binary), *filter(None, [edge_sentence(model)])]


def _methods(result: SegmentationResult) -> list[Message]:
    data = result.data
    lines = [
        Message(
            "The test set has {images:,} images in {classes:,} classes, and {pixels:,} pixels count.",
            images=len(data.images),
            classes=len(data.classes),
            pixels=int(result.models[0].totals.truth.sum()),
        ),
        Message(
            "IoU and Dice come from one confusion matrix of all pixels. A mean is over the classes that the "
            "truth or the prediction has, with any background among them."
        ),
    ]
    if result.conditions:
        lines.append(Message("Only this slice is scored: {slice}.", slice=slice_words(result.conditions)))
    if result.is_binary:
        lines.append(
            Message("Dice, IoU, precision and recall are of the class “{label}”.", label=data.classes[1])
        )
    if data.ignored is not None:
        lines.append(Message("Pixels whose true value is {value} count nowhere.", value=data.ignored))
    if data.has_valid_area:
        lines.append(Message("Only the pixels inside each image's valid area count."))
    if listed := ", ".join(f"{each.name} {each.threshold:g}" for each in result.models if each.has_scores):
        lines.append(Message("A pixel is predicted from this score up: {listed}.", listed=listed))
    if any(each.counts.scores == "instances" for each in result.models):
        lines.append(Message("Instance masks are painted from the lowest score to the highest."))
    if result.inputs.resized(data.models):
        lines.append(Message("Predictions of another size are resized to their truth, by the nearest pixel."))
    halves = Message(
        "The 95% intervals and paired tests come from {count:,} random halves of the images.",
        count=len(result.estimates(result.models[0].name).overall.halves),
    )
    return [*lines, halves, *filter(None, [data.groups.message]), *wording.correction(result.pairs())]
