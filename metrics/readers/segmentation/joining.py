"""A truth and its models' masks, as counts on shared images and classes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from metrics.core.arrays import Floats, Ints, Values, as_values, as_written
from metrics.core.unique_names import numbered
from metrics.messages import InputError, Message, Notice, Repair, Settings, choose_among, examples
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Image
from metrics.readers.detection.joining.image_links import link_images
from metrics.readers.detection.joining.metadata import image_fields
from metrics.readers.files import limits
from metrics.readers.segmentation import legends
from metrics.readers.segmentation.colours import COLOURED, colour_name, read_classes
from metrics.readers.segmentation.counting import FINE_BITS, Counted, count, fine_steps
from metrics.readers.segmentation.decoding import Map
from metrics.readers.segmentation.masks import ClassList, Masks
from metrics.readers.segmentation.misnumbering import Overlaps, ask_about_numbers
from metrics.readers.segmentation.model_legend import gives_probabilities, model_numbers
from metrics.readers.segmentation.pairing import Side, images_of, places_in
from metrics.readers.segmentation.truth_legend import truth_legend
from metrics.readers.segmentation.values import SideValues
from metrics.segmentation.counts import IGNORED, NO_CLASS, PixelCounts, PixelData, counted_sweep

_MOST_LISTED_CLASSES = 100
_VOC_BORDER = COLOURED | 0xE0E0C0
# The last count of each model, so that a new name, slice or repair decodes nothing.
_counted: WeakKeyDictionary[Masks, tuple[tuple[Any, ...], Counted]] = WeakKeyDictionary()


class Input(NamedTuple):
    name: str
    masks: Masks
    options: Options

    @property
    def classes(self) -> ClassList:
        given = read_classes(self.options.class_names, self.options.encoding)
        return given if given.names else self.masks.classes


@dataclass(frozen=True, eq=False)
class Legend:
    """The settled meaning of a side's values, by which the viewer reads its pixels as they were counted."""

    side: Side
    values: Floats
    classes: Ints
    by_palette: bool
    top: int = 0
    """For probabilities: the value of certainty."""

    def classes_of(self, values: np.ndarray) -> Ints:
        if self.top or not len(self.values):
            return np.full(values.shape, 1 if self.top else NO_CLASS, dtype=np.int32)
        return self.classes[np.searchsorted(self.values, values).clip(max=len(self.values) - 1)]

    def read(self, found: Map) -> tuple[Ints, Floats | None]:
        """Each pixel's class and score."""
        if found.is_missing:
            return np.full(found.values.shape, NO_CLASS), None
        if found.objects:
            labels, scores = found.objects
            return self.classes_of(labels)[found.values], scores[found.values]
        values = (
            found.palette[found.values] if self.by_palette and found.palette is not None else found.values
        )
        return self.classes_of(values), as_written(values) / self.top if self.top else None


class Joined(NamedTuple):
    data: PixelData
    truth: Legend
    models: dict[str, Legend]
    valid: Side | None


def join_masks(
    truth: Input,
    models: Mapping[str, Input],
    valid: Input | None,
    metadata: Mapping[str, Mapping[str, Any]],
    group_by: str | None,
) -> Joined:
    images, sides, notices = _pair(truth, models)
    actual, *found = sides
    area = valid and Side(valid.name, valid.masks, places_in(valid.masks, valid.name, images, truth.masks))
    if area and area.masks.files and (area.index < 0).any():
        raise InputError(_lacking(area, images), Message("Give a mask for each image."), file=area.name)
    with limits.within_memory(truth.name):
        counted = [_count(actual, each, area) for each in found]
    true_sides = [_values(each, is_truth=True) for each in counted]
    true_values = true_sides[0]
    legend = truth_legend(actual, true_values, _shared_classes(truth, models), truth.options)
    if not any(number is not None for number in legend.numbers.values()) or not len(true_values.distinct):
        problem = Message("None of its pixels counts.")
        raise InputError(
            problem, Message("Check the value to ignore (--ignore) and the valid area."), file=truth.name
        )
    read = [
        _read_model(*each, legend, wants_colours=true_values.is_coloured, truth=actual)
        for each in zip(found, counted, true_sides, models.values(), strict=True)
    ]
    numbers = _class_numbers(legend, [own for _, own in read if own], truth.name)
    limits.check_rows(len(numbers) * len(images), truth.name)
    places = {number: at for at, number in enumerate(numbers)}
    true_legend = Legend(actual, *legends.lookup(legend.numbers, places, IGNORED), true_values.by_palette)
    own_legends, counts = {}, {}
    below = NO_CLASS if legend.background is None else places.get(legend.background, NO_CLASS)
    for name, side, tallied, true_side, (values, own) in zip(
        models, found, counted, true_sides, read, strict=True
    ):
        top = values.top if own is None else 0
        own_legends[name] = Legend(side, *legends.lookup(own or {}, places, NO_CLASS), values.by_palette, top)
        counts[name] = _counts(tallied, true_side, values, true_legend, own_legends[name], below)
        notices += _notices(side.name, counts[name])
    usual = ("background", "object") if numbers == [0, 1] else [*map(str, numbers)]
    classes = tuple(numbered(legend.names.get(number, usual[at]) for at, number in enumerate(numbers)))
    notices += _unlabelled_notices(truth.name, legend, numbers, [*counts.values()])
    fields, strays = image_fields(images, metadata)
    if len(classes) <= _MOST_LISTED_CLASSES:
        fields.setdefault("contains", _contents(next(iter(counts.values())), classes, len(images)))
    given = [notice for each in (truth, *models.values()) for notice in each.masks.notices]
    data = PixelData(
        _titles(images),
        classes,
        counts,
        fields,
        group_by,
        legend.ignored,
        area is not None,
        tuple(dict.fromkeys([*given, *notices, *strays])),
    )
    return Joined(data, true_legend, own_legends, area)


def _pair(truth: Input, models: Mapping[str, Input]) -> tuple[list[Image], list[Side], list[Notice]]:
    images = images_of(truth.masks)
    if truth.masks.outlines and not truth.masks.outlines.lists_empty_images:
        # In YOLO's format an image without objects needs no file, so only a model's mask tells of it.
        for each in (each.masks for each in models.values() if each.masks.are_named and each.masks.files):
            own = images_of(each)
            images += [own[at] for at in np.flatnonzero(link_images(images, own).index < 0)]
    own_places = np.where(np.arange(len(images)) < len(truth.masks.names), np.arange(len(images)), -1)
    places = [
        own_places,
        *(places_in(each.masks, each.name, images, truth.masks) for each in models.values()),
    ]
    sides = [
        Side(each.name, each.masks, index, each.options.mask_values, each.options.resize)
        for each, index in zip((truth, *models.values()), places, strict=True)
    ]
    notices, kept, which = [], np.ones(len(images), dtype=bool), truth.options.score_images
    for side in sides[1:]:
        if extra := [
            side.masks.names[at] for at in np.setdiff1d(np.arange(len(side.masks.names)), side.index)
        ]:
            notice = Notice(
                "images_unlabelled",
                "{file}: {count:,} image has no truth, and is not scored: {names}.",
                "{file}: {count:,} images have no truth, and are not scored: {names}.",
                file=side.name,
                count=len(extra),
                names=examples(extra, 3),
            )
            notices.append(notice)
        if side.masks.files and (side.index < 0).any():
            if which is None:
                repairs = [
                    Repair({"score_images": "all"}, Message("All their pixels count as missed.")),
                    Repair(
                        {"score_images": "detected"}, Message("Those images are left out, for every model.")
                    ),
                ]
                raise choose_among(_lacking(side, images), repairs, file=side.name)
            notices.append(
                Notice("masks_missing", "{where}: {text}", where=side.name, text=_lacking(side, images))
            )
            kept &= (side.index >= 0) | (which != "detected")
    if not kept.any():
        raise InputError(
            Message("No image has a mask from every model."),
            Message("Give a mask for each image."),
            file=truth.name,
        )
    kept_images = [images[at] for at in np.flatnonzero(kept)]
    return kept_images, [replace(side, index=side.index[kept]) for side in sides], notices


def _lacking(side: Side, images: Sequence[Image]) -> Message:
    names = [images[at].title for at in np.flatnonzero(side.index < 0).tolist()]
    return Message(
        "It has no mask for {count:,} image: {names}.",
        "It has no mask for {count:,} images: {names}.",
        count=len(names),
        names=examples(names),
    )


def _count(truth: Side, model: Side, valid: Side | None) -> Counted:
    key = truth.masks, valid and valid.masks, *(side.decoding for side in (truth, model, valid) if side)
    if model.masks not in _counted or _counted[model.masks][0] != key:
        _counted[model.masks] = key, count(truth, model, valid)
    return _counted[model.masks][1]


def _values(counted: Counted, *, is_truth: bool, wants_colours: bool = False) -> SideValues:
    tallies = counted.tallies
    return SideValues(
        [each.rows.truth if is_truth else each.rows.predicted for each in tallies],
        np.concatenate([each.rows.pixels for each in tallies]),
        [each.truth if is_truth else each.model for each in tallies],
        wants_colours and any(each.model.palette is not None for each in tallies),
    )


def _shared_classes(truth: Input, models: Mapping[str, Input]) -> ClassList:
    """A list that is given for the models serves a truth that has none."""
    has_names = truth.masks.outlines and any(truth.masks.outlines.label_names)
    # As in ADE20K, whose list starts at the truth's 1.
    is_unlabelled_first = truth.options.value_map.get("0", "") is None and any(
        each.options.class_offset == 1 for each in models.values()
    )
    for each in (truth, *(() if has_names else models.values())):
        listed = each.classes
        if not listed.names:
            continue
        if each.masks.outlines:
            return replace(listed, names=legends.with_background(listed.names))
        if is_unlabelled_first and not listed.colours:
            names = legends.with_background(listed.names)
            return replace(listed, names={number: name for number, name in names.items() if number})
        return listed
    return ClassList()


def _read_model(
    side: Side,
    counted: Counted,
    true_values: SideValues,
    given: Input,
    legend: legends.TruthLegend,
    *,
    wants_colours: bool,
    truth: Side,
) -> tuple[SideValues, legends.Numbers | None]:
    """None for probabilities."""
    values = _values(counted, is_truth=False, wants_colours=wants_colours)
    if gives_probabilities(side, values, legend):
        return values, None
    numbers = model_numbers(side, values, legend, given.classes, given.options)
    if not given.options.given.keys() & {"class_offset", "value_map"}:
        actual = _numbers_by_row(true_values, legend.numbers)
        predicted = _numbers_by_row(values, numbers)
        known = ~(np.isnan(actual + predicted) | values.is_missing)
        overlaps = Overlaps(actual[known].astype(int), predicted[known].astype(int), values.row_pixels[known])
        is_cityscapes = truth.meaning is None and any(
            re.search("gtFine_labelIds", each.path) for each in truth.masks.files[:1]
        )
        ask_about_numbers(
            overlaps, side.name, has_objects=bool(side.masks.outlines), is_cityscapes=is_cityscapes
        )
    return values, numbers


def _numbers_by_row(values: SideValues, numbers: legends.Numbers) -> Floats:
    known = np.array(
        [*(numbers.get(each) for each in values.distinct.astype(int).tolist()), None], dtype=float
    )
    return known[np.searchsorted(values.distinct, values.by_row)]


def _class_numbers(legend: legends.TruthLegend, models: Sequence[legends.Numbers], file: str) -> list[int]:
    """Those that are listed; without a list, those that either side has."""
    if legend.names:
        return sorted(legend.names)
    own = {each for each in legend.numbers.values() if each is not None} | (
        {0, 1} if legend.is_binary else set()
    )
    predicted = {each for numbers in models for each in numbers.values() if each is not None and each >= 0}
    numbers = sorted(own | predicted - {255, legend.ignored})
    limits.check_classes(len(numbers), file)
    return numbers


def _counts(
    counted: Counted, true_values: SideValues, values: SideValues, truth: Legend, model: Legend, below: int
) -> PixelCounts:
    tallies, outlines = counted.tallies, model.side.masks.outlines
    actual = truth.classes_of(true_values.by_row)
    predicted = np.where(values.is_missing, NO_CLASS, model.classes_of(values.by_row))
    score = np.ones(len(actual))
    if outlines:
        score = np.concatenate([np.asarray(each.scores) for each in tallies])
    elif model.top:
        score = np.where(values.is_missing, 1.0, values.by_row / model.top)
    is_stepped = values.for_rows([each.is_stepped for each in tallies])
    areas = None
    if model.top and is_stepped.any() and not truth.by_palette:
        exact = ~is_stepped
        true_class = np.append(truth.classes_of(counted.fine[0] >> FINE_BITS), actual[exact])
        steps = np.append(
            counted.fine[0] & (1 << FINE_BITS) - 1, fine_steps(score[exact] * (predicted[exact] == 1))
        )
        pixels = np.append(counted.fine[1], values.row_pixels[exact]) * (true_class != IGNORED)
        sweep = counted_sweep(
            true_class[pixels > 0] == 1, steps[pixels > 0].astype(float), pixels[pixels > 0]
        )
        areas = sweep.roc_auc, sweep.average_precision
    kept = actual != IGNORED
    image = values.for_rows(range(len(tallies))).astype(np.int32)
    at_edges = np.concatenate([each.rows.at_edges for each in tallies])
    return PixelCounts(
        image[kept],
        actual[kept],
        predicted[kept],
        score[kept],
        values.row_pixels[kept],
        at_edges[kept],
        scores="probabilities"
        if model.top
        else "instances"
        if outlines and outlines.score is not None
        else "none",
        below=below,
        areas=areas,
        is_stepped=bool(is_stepped.any()),
        knows_edges=not (truth.side.meaning in ("binary", "nearest") and true_values.is_smeared),
    )


def _notices(file: str, counts: PixelCounts) -> list[Notice]:
    notices = []
    if pixels := int(counts.pixels[counts.predicted == NO_CLASS].sum()):
        notice = Notice(
            "no_class_predicted",
            "{file}: {count:,} pixel is predicted as no class, and counts as missed.",
            "{file}: {count:,} pixels are predicted as no class, and count as missed.",
            file=file,
            count=pixels,
        )
        notices.append(notice)
    if counts.scores == "probabilities" and counts.sweep.roc_auc < 0.4:
        notice = Notice(
            "auc_below_chance",
            "{file}: its AUC is below chance, so its values may be the background's probabilities.",
            file=file,
        )
        notices.append(notice)
    return notices


def _unlabelled_notices(
    file: str, legend: legends.TruthLegend, numbers: Sequence[int], models: Sequence[PixelCounts]
) -> list[Notice]:
    """ADE20K's 0 and the colour of VOC's borders are no classes, but would count with an IoU of 0."""
    suspects = {colour_name(_VOC_BORDER): legend.numbers.get(_VOC_BORDER)}
    if len(numbers) > 2:
        suspects["0"] = legend.numbers.get(0)
    predicted = np.concatenate([each.predicted for each in models])
    missed = {numbers[at] for at in np.setdiff1d(models[0].truth, predicted).tolist()}
    return [
        Notice(
            "class_never_predicted",
            "{file}: no model predicts its value {value}. If that marks unlabelled pixels, give {option}.",
            file=file,
            value=value,
            option=Settings({"truth_value_map": {value: None}}),
        )
        for value, number in suspects.items()
        if number in missed
    ]


def _contents(counts: PixelCounts, classes: Sequence[str], images: int) -> Values:
    """The true classes of each image, to slice by."""
    present = np.zeros((images, len(classes)), dtype=bool)
    present[counts.image, counts.truth] = True
    present[:, present.all(axis=0)] = False
    return as_values([[classes[at] for at in np.flatnonzero(row).tolist()] for row in present])


def _titles(images: Sequence[Image]) -> tuple[str, ...]:
    """Without folders, unless those tell two images apart."""
    short = [each.title.rpartition("/")[2] for each in images]
    return tuple(numbered(short if len({*short}) == len(short) else (each.title for each in images)))
