"""The numbers that other tools call mIoU. docs/segmentation.md says where each was checked."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np

from metrics.core.arrays import defined_mean, defined_means
from metrics.messages import Message
from metrics.segmentation.scores import PixelScores, Totals


@dataclass(frozen=True)
class Convention:
    key: str
    rule: Message
    tools: str
    value: Callable[[PixelScores], float]


def _without_first_truth(model: PixelScores, *, drops_predictions: bool) -> float:
    counts, totals = model.counts, model.totals
    size = len(totals.tp)
    false = (counts.truth == 0) & (model.predicted >= 0)
    missed = (model.predicted == 0) & drops_predictions
    rest = Totals(
        totals.tp,
        totals.truth - np.bincount(counts.truth[missed], counts.pixels[missed], size),
        totals.predicted - np.bincount(model.predicted[false], counts.pixels[false], size),
    )
    return defined_mean(rest.iou[1:])


def _true_classes_by_image(model: PixelScores) -> float:
    return defined_mean(defined_means(np.where(model.by_image.truth > 0, model.by_image.iou, np.nan)))


def _summary(key: str) -> Callable[[PixelScores], float]:
    return lambda model: model.summary()[key]


CONVENTIONS = (
    Convention(
        "miou",
        Message("One matrix of all pixels, and the mean over the classes that either side has."),
        "Boxscore; MMSegmentation; Keras MeanIoU; torchmetrics MulticlassJaccardIndex",
        _summary("miou"),
    ),
    Convention(
        "background_out_of_the_mean",
        Message("One matrix of all pixels, with the first class left out of the mean."),
        "Keras IoU(target_class_ids=…)",
        lambda model: defined_mean(model.totals.iou[1:]),
    ),
    Convention(
        "background_truth_ignored",
        Message("Pixels whose truth is the first class count nowhere."),
        "MMSegmentation reduce_zero_label=True; torchmetrics ignore_index=0",
        lambda model: _without_first_truth(model, drops_predictions=False),
    ),
    Convention(
        "background_dropped_on_both_sides",
        Message("The first row and column are cut from the matrix, which forgives missed pixels."),
        "scikit-learn confusion_matrix(labels=[1, 2, …])",
        lambda model: _without_first_truth(model, drops_predictions=True),
    ),
    Convention(
        "absent_classes_as_zero",
        Message("A class that neither side has counts as 0."),
        "scikit-learn jaccard_score(labels=…, average='macro')",
        lambda model: float(np.nan_to_num(model.totals.iou).mean()),
    ),
    Convention(
        "mean_image_miou",
        Message("Each image's mean over the classes that either side has there, averaged over images."),
        "scikit-learn jaccard_score(average='macro')",
        _summary("mean_image_miou"),
    ),
    Convention(
        "image_and_class_pairs",
        Message("One mean over every class in every image where either side has it."),
        "torchmetrics segmentation.MeanIoU",
        lambda model: defined_mean(model.by_image.iou),
    ),
    Convention(
        "true_classes_by_image",
        Message("Each image's mean over the classes of its truth, averaged over images."),
        "MONAI MeanIoU",
        _true_classes_by_image,
    ),
    Convention(
        "absent_classes_as_one",
        Message("Each image's mean over all classes, where an absent one counts as 1."),
        "segmentation_models.pytorch reduction='macro-imagewise'",
        lambda model: float(np.nan_to_num(model.by_image.iou, nan=1).mean()),
    ),
    Convention(
        "frequency_weighted_iou",
        Message("Each class weighs as much as its true pixels."),
        "scikit-learn jaccard_score(average='weighted')",
        _summary("frequency_weighted_iou"),
    ),
    Convention("mean_dice", Message("No IoU: the mean Dice."), "MMSegmentation mDice", _summary("mean_dice")),
    Convention(
        "mean_accuracy", Message("No IoU: the mean recall."), "MMSegmentation mAcc", _summary("mean_accuracy")
    ),
    Convention(
        "pixel_accuracy",
        Message("No IoU: the share of pixels that are right."),
        "MMSegmentation aAcc",
        _summary("pixel_accuracy"),
    ),
)


def by_convention(model: PixelScores) -> dict[str, float]:
    return {each.key: each.value(model) for each in CONVENTIONS}


def giving(model: PixelScores, printed: str) -> list[Convention] | None:
    """Those that round, or are cut, to the digits of a fraction or a percentage. None for no such number."""
    text = printed.strip().replace(",", ".")
    try:
        number = Decimal(text.rstrip("%％ "))
    except InvalidOperation:
        return None
    if not (number.is_finite() and 0 <= number <= 100):
        return None
    scale = 100 if number > 1 or text.endswith(("%", "％")) else 1
    step = 10.0 ** min(int(number.as_tuple().exponent), 0)
    gaps = {each: (each.value(model) * scale - float(number)) for each in CONVENTIONS}
    rounded = [each for each, gap in gaps.items() if abs(gap) <= step / 2 + 1e-6 * scale]
    return rounded or [each for each, gap in gaps.items() if 0 <= gap < step]
