"""Coordinates that are not in the photo's pixels: from 0 to 1000, or in those of a resized photo."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from metrics.core.arrays import Floats
from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings, choose_among
from metrics.options import OPTIONS
from metrics.readers.detection.boxes.annotations import Annotations
from metrics.readers.detection.joining.candidates import possible_readings
from metrics.readers.detection.joining.evidence import Evidence
from metrics.readers.detection.joining.sizes import pixel_scale, unknown_sizes

_GRID = 1000
_PATCH, _FEWEST_PATCHES, _MOST_PATCHES = 28, 4, 16384
"""Qwen2.5-VL's defaults."""
# Of the mean IoU of the confident detections with their nearest objects.
_LEAST_CLOSENESS = 0.35
_SURE_CLOSENESS = 0.8
_RUNNER_UP_RATIO = 0.75
_CLEAR_GAP = 0.02


def in_scale(boxes: Annotations, scale: str, sizes: Floats) -> Annotations:
    """As fractions of the image, unless they are the photo's pixels already."""
    if scale in ("pixels", "stated") or boxes.is_normalised or not len(boxes.image):
        return boxes
    extents = np.full(sizes.shape, float(_GRID)) if scale == "1000" else _resized_by_qwen(sizes)
    if np.isnan(extents[boxes.image]).any():
        raise unknown_sizes(boxes, np.isnan(extents[:, 0]))
    return as_fractions(boxes, extents)


def as_fractions(boxes: Annotations, extents: Floats) -> Annotations:
    """`extents` are each image's width and height in the boxes' units."""
    reading = possible_readings(boxes)[0]
    settled = boxes.read_as(reading).hinted(layouts=boxes.hints.layouts)
    own = extents[boxes.image]
    numbers = settled.numbers / np.tile(own[:, ::-1] if reading.layout == "yxyx" else own, 2)
    return settled.changed(numbers=numbers, shapes=boxes.shapes.scaled(1 / own), area=None).hinted(
        normalised=True
    )


def scaled_truth(truth: Annotations, sizes: Floats) -> Annotations:
    scales = [truth.options.box_scale] if truth.options.box_scale else _possible(truth)
    if len(scales) > 1:
        raise _which_scale(truth, dict.fromkeys(scales), "truth_box_scale")
    return in_scale(truth, scales[0], sizes)


def scaled_model(truth: Annotations, model: Annotations, sizes: Floats) -> Annotations:
    """In the scale that was chosen, or the one that the format allows and the truth singles out."""
    scales = [model.options.box_scale] if model.options.box_scale else _possible(model)
    if len(scales) == 1:
        return in_scale(model, scales[0], sizes)
    if np.array_equal(_resized_by_qwen(sizes)[model.image], sizes[model.image]):
        scales = [each for each in scales if each != "qwen2.5"]
    fits = {scale: _closeness(truth, model, scale, sizes) for scale in scales}
    best, *others = sorted(scales, key=lambda scale: -(fits[scale] or 0))
    top = fits[best] or 0

    def is_ruled_out(other: str) -> bool:
        if (fit := fits[other]) is None:
            return top >= _SURE_CLOSENESS and "1000" in (best, other)
        # A photo is resized by little, so those two scales are never far apart.
        return fit < _RUNNER_UP_RATIO * top if "1000" in (best, other) else fit < top - _CLEAR_GAP

    if others and (top < _LEAST_CLOSENESS or not all(map(is_ruled_out, others))):
        raise _which_scale(model, {scale: fits[scale] for scale in (best, *others)}, "box_scale")
    notice = Notice(
        "scale_inferred",
        "{file}: the coordinates are read as “{scale}”, which the data single out. To be sure, set {flags}.",
        file=model.name,
        scale=OPTIONS["box_scale"].choices[best],
        flags=Settings({"box_scale": best}),
    )
    return in_scale(model, best, sizes).noting(notice)


def check_scale(truth: Annotations, model: Annotations, sizes: Floats, closeness: float) -> None:
    """For boxes that miss: a script may have copied a model's numbers from 0 to 1000 into any format."""
    if (
        closeness >= _LEAST_CLOSENESS
        or model.options.box_scale
        or model.is_normalised
        or not _fits_grid(model)
    ):
        return
    on_grid = _closeness(truth, model, "1000", sizes) or 0
    if on_grid >= _LEAST_CLOSENESS and closeness < _RUNNER_UP_RATIO * on_grid:
        raise _which_scale(model, {"1000": on_grid, "pixels": closeness}, "box_scale")


def _possible(boxes: Annotations) -> list[str]:
    if boxes.is_normalised or not len(boxes.image):
        return ["pixels"]
    return [each for each in boxes.hints.scales if each != "1000" or _fits_grid(boxes)] or ["pixels"]


def _fits_grid(boxes: Annotations) -> bool:
    """A model may overshoot a little, or now and then."""
    return bool((boxes.shared_numbers.max(axis=1, initial=0) > 1.03 * _GRID).sum() <= 0.02 * len(boxes.image))


def _closeness(truth: Annotations, model: Annotations, scale: str, sizes: Floats) -> float | None:
    """None where it takes image sizes that are unknown."""
    with suppress(NeedsChoice):
        scaled = in_scale(model, scale, sizes)
        evidence = Evidence(truth, scaled, pixel_scale(truth, scaled, sizes))
        readings = (
            (ours, theirs) for ours in possible_readings(truth) for theirs in possible_readings(scaled)
        )
        return max(evidence.overlaps(*each).closeness for each in readings)
    return None


def _which_scale(boxes: Annotations, fits: Mapping[str, float | None], option: str) -> NeedsChoice:
    repairs = []
    for scale, fit in fits.items():
        title = OPTIONS["box_scale"].choices[scale]
        evidence = Message("{scale}.", scale=title)
        if fit is not None:
            evidence = Message(
                "{scale}: confident boxes overlap the truth by {iou:.2f} on average.", scale=title, iou=fit
            )
        repairs.append(Repair({option: scale}, evidence))
    return choose_among(Message("Its coordinates can be on more than one scale."), repairs, file=boxes.name)


def _resized_by_qwen(sizes: Floats) -> Floats:
    """Its `smart_resize`: whole patches along each side, and neither too few nor too many in all."""
    patches = np.maximum(np.rint(sizes / _PATCH), 1)
    count, area = patches.prod(axis=1, keepdims=True), sizes.prod(axis=1, keepdims=True)
    patches = np.where(count > _MOST_PATCHES, np.floor(sizes * np.sqrt(_MOST_PATCHES / area)), patches)
    patches = np.where(count < _FEWEST_PATCHES, np.ceil(sizes * np.sqrt(_FEWEST_PATCHES / area)), patches)
    return np.maximum(patches, 1) * _PATCH
