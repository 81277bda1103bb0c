"""The entry point of semantic segmentation."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from metrics.api.keywords import with_options
from metrics.options import Options
from metrics.project.loader import Models, load
from metrics.segmentation.result import SegmentationResult, Thresholds
from metrics.segmentation.scores import DEFAULT_THRESHOLD


@with_options(["segmentation"])
def evaluate_segmentation(
    truth: Any, predictions: Any = (), *, threshold: Thresholds = DEFAULT_THRESHOLD, **options: Any
) -> SegmentationResult:
    """Score one segmentation model or several, pixel by pixel.

    Parameters
    ----------
    truth : a folder or zip of masks, polygons in any detection format, arrays, or a saved project
        Arrays are one image, a batch, a list of either, or a mapping by image name.
    predictions : the same, or probabilities; several as a list of paths, or as a mapping by model
        A batch with a score for each class has the shape (images, classes, height, width).
    threshold : float, a mapping by model, or None for each model's best Dice
        A probability, or an instance's score, counts from this value up.
    ignore, valid : the true value, and the masks outside which, pixels count nowhere
    class_names : a file, a list, or a mapping from numbers to names or from names to colours
    **options
        How the masks are read, where they raise a question.

    Returns
    -------
    SegmentationResult
        `summary()` has a row for each model, and `result[name]` is one of them.

    Notes
    -----
    mIoU comes from one matrix of all pixels. A class that neither side has is left out of it.

    Examples
    --------
    >>> import metrics
    >>> result = metrics.evaluate_segmentation([[0, 1], [2, 2]], [[0, 1], [1, 2]])
    >>> round(result.models[0].miou, 3)
    0.667
    """
    work = load("segmentation", truth, _models_in(predictions, truth), Options(**options))
    joined = work.joined("segmentation")
    return SegmentationResult(joined.data, threshold, inputs=joined, work=work)


def _models_in(given: Any, truth: Any) -> Models:
    if isinstance(given, Mapping):
        # Its keys are images where they are the truth's, or where each has one image and the truth has files.
        is_by_image = isinstance(truth, Mapping) and not given.keys().isdisjoint(truth)
        are_single = len(given) > 1 and all(getattr(each, "ndim", 0) == 2 for each in given.values())
        return [given] if is_by_image or (are_single and _is_path(truth)) else given
    return given if isinstance(given, list | tuple) and all(map(_is_path, given)) else [given]


def _is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike) or hasattr(value, "readline")
