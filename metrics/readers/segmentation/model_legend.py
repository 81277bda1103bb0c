"""Whether a model's values are probabilities, or else which of the truth's classes each one is."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from metrics.messages import InputError, Message, Repair, choose_among
from metrics.options import Options
from metrics.readers.segmentation.legends import (
    FAR_APART,
    MOST_EXTRA_CLASSES,
    Numbers,
    TruthLegend,
    as_asked,
    as_binary,
    as_labels,
    mended,
    needs_colours,
    refuse_smear,
    refuse_two_scales,
    renamed_values,
)
from metrics.readers.segmentation.masks import ClassList
from metrics.readers.segmentation.outline_legends import numbers_of_labels
from metrics.readers.segmentation.pairing import Side
from metrics.readers.segmentation.values import SideValues


def gives_probabilities(side: Side, values: SideValues, truth: TruthLegend) -> bool:
    if side.masks.outlines or side.meaning not in (None, "probabilities", "logits"):
        return False
    if side.meaning or not values.is_whole:
        if (
            not truth.is_binary
            or values.is_coloured
            or not 0 <= values.distinct.min() <= values.distinct.max() <= 65535
        ):
            raise InputError(
                Message("One probability for each pixel needs a grey map, and a truth of two classes."),
                Message("Give each pixel's class, or a score for each class."),
                file=side.name,
            )
        return True
    levels = values.distinct[(values.distinct != 0) & (values.distinct != values.top)]
    is_mask = len(values.distinct[values.distinct != 0]) < 2 or levels.max(initial=0) <= MOST_EXTRA_CLASSES
    if not truth.is_binary or values.is_coloured or values.palette or is_mask or values.distinct.min() < 0:
        return False
    as_scores = Repair(
        {"mask_values": "probabilities"}, Message("Each value is a share of {top}.", top=values.top)
    )
    if values.is_lossy:
        problem = Message("Its masks are compressed with loss, as by JPEG, which smears their edges.")
        raise choose_among(problem, [as_binary("mask_values"), as_scores], file=side.name)
    if 2 * values.distinct.max() < values.top:
        raise choose_among(
            Message(
                "Its values go up to {high:g} of {top}, which fits both classes and low probabilities.",
                high=values.distinct.max(),
                top=values.top,
            ),
            [as_scores, as_labels("mask_values")],
            file=side.name,
        )
    return True


def model_numbers(
    side: Side, values: SideValues, truth: TruthLegend, own: ClassList, options: Options
) -> Numbers:
    if side.masks.outlines:
        numbers = numbers_of_labels(side, truth, own.names)
    else:
        refuse_smear(side, values, "mask_values")
        if truth.is_binary and not (side.meaning or options.value_map):
            refuse_two_scales(side, values, "value_map", as_labels("mask_values"))
        colours = own.colours or truth.colours
        numbers = mended(side, values, colours)
        used = {*numbers.values()}
        objects = [*filter(None, used)]
        is_one_object = truth.is_binary and len(objects) == 1 and objects[0] >= FAR_APART
        if is_one_object and not (values.is_coloured and used <= {*colours}):
            numbers = {value: number and 1 for value, number in numbers.items()}
        elif (
            values.is_coloured
            or values.wants_colours
            or (used <= {*colours} and not used <= {*truth.numbers.values()})
        ):
            numbers = _by_colour(
                side, values, numbers, {**colours, **renamed_values(options.value_map, "value_map")}
            )
            options = options.updated({"value_map": None})
        elif not (truth.has_own_numbers or options.value_map):
            raise needs_colours(side)
        numbers = _by_name(as_asked(numbers, side, options, "value_map"), own.names, truth.names)
    keeps = (0,) if side.masks.outlines else ()
    for value, number in numbers.items():
        if number is not None and value not in keeps:
            numbers[value] = number + (options.class_offset or 0)
    return numbers


def _by_colour(
    side: Side, values: SideValues, numbers: Numbers, colours: Mapping[int, int | None]
) -> Numbers:
    is_known = np.array([numbers[value] in colours for value in values.distinct.astype(int).tolist()])
    is_lit = values.distinct != 0
    if not colours or values.pixels[is_lit & ~is_known].sum() > values.pixels[is_lit & is_known].sum():
        raise needs_colours(side)
    return {value: colours.get(own or 0) for value, own in numbers.items()}


def _by_name(numbers: Numbers, own: Mapping[int, str], truth: Mapping[int, str]) -> Numbers:
    """A model with a list of its own may have the truth's classes in another order."""
    known = {name.casefold(): number for number, name in truth.items()}
    moved = {number: known.get(name.casefold()) for number, name in own.items()}
    is_same_list = [*own.values()] == [*truth.values()][-len(own) :]
    if is_same_list or not any(each is not None for each in moved.values()):
        return numbers
    return {value: None if number is None else moved.get(number) for value, number in numbers.items()}
