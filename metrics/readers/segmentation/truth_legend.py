"""The class of each of the truth's values, and the classes' names."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from metrics.messages import Message, Repair, choose_among, examples
from metrics.options import Options
from metrics.readers.segmentation import cityscapes
from metrics.readers.segmentation.colours import colour_name
from metrics.readers.segmentation.legends import (
    FAR_APART,
    MOST_EXTRA_CLASSES,
    Numbers,
    TruthLegend,
    as_asked,
    as_cityscapes,
    binary_names,
    mended,
    needs_colours,
    refuse_smear,
    refuse_two_scales,
    renamed_values,
    with_background,
)
from metrics.readers.segmentation.masks import ClassList
from metrics.readers.segmentation.outline_legends import legend_of_outlines
from metrics.readers.segmentation.pairing import Side
from metrics.readers.segmentation.values import MOST_COLOURS, SideValues

_IGNORE_255 = Repair({"ignore": 255}, Message("Their pixels count nowhere."))


def truth_legend(side: Side, values: SideValues, listed: ClassList, options: Options) -> TruthLegend:
    if side.masks.outlines:
        return legend_of_outlines(side.masks.outlines, with_background(listed.names))
    refuse_smear(side, values, "truth_mask_values")
    if len(listed.names) <= 2 and not (options.value_map or "ignore" in options.given):
        refuse_two_scales(side, values, "truth_value_map", _IGNORE_255)
    names, colours = dict(listed.names), dict(listed.colours) or values.palette
    numbers = mended(side, values, colours)
    if values.is_coloured or (listed.colours and not values.palette and {*numbers.values()} <= {*colours}):
        renamed = renamed_values(options.value_map, "truth_value_map")
        kept = {value: own for value, own in numbers.items() if own not in renamed}
        colours = dict(listed.colours) or _own_colours(side, kept, names)
        names = names or {number: colour_name(colour) for colour, number in colours.items()}
        _refuse_other_colours(side, kept, colours)
        numbers = {value: (colours | renamed)[own] for value, own in numbers.items() if own is not None}
    else:
        numbers = as_asked(numbers, side, options, "truth_value_map")
    if side.meaning == "cityscapes-ids" and len(names) != len(cityscapes.CLASSES):
        names = dict(enumerate(cityscapes.CLASSES.values()))
    used = {*numbers.values()} - {None}
    objects = [*filter(None, used)]
    if len(names) <= 2 and len(objects) == 1 and objects[0] >= FAR_APART and objects[0] not in names:
        numbers = {value: number and 1 for value, number in numbers.items()}
        return TruthLegend(numbers, binary_names(names), True, colours)
    ignored = _ignored(side, sorted(objects), names, options)
    numbers = {value: None if number == ignored else number for value, number in numbers.items()}
    names = _fitted(side, {number: name for number, name in names.items() if number != ignored}, numbers)
    is_binary = {*numbers.values(), *names} <= {0, 1, None}
    names = binary_names(names) if is_binary else names
    return TruthLegend(
        numbers,
        names,
        is_binary,
        colours,
        ignored=ignored if ignored in used else None,
        has_own_numbers=bool(is_binary or listed.colours or not values.is_coloured),
    )


def _own_colours(side: Side, numbers: Numbers, names: Mapping[int, str]) -> dict[int, int]:
    """Without a list, each colour is a class. Names alone cannot say which is whose, beyond two."""
    colours = sorted(
        {0, *filter(None, numbers.values())} if len(numbers) < 2 else {each or 0 for each in numbers.values()}
    )
    if len(colours) > MOST_COLOURS or (names and not (len(colours) == 2 and colours[0] == 0)):
        raise needs_colours(side)
    return {colour: number for number, colour in enumerate(colours)}


def _refuse_other_colours(side: Side, numbers: Numbers, colours: Mapping[int, int]) -> None:
    others = [colour_name(each or 0) for each in dict.fromkeys(numbers.values()) if each not in colours]
    if others:
        problem = Message(
            "These of its colours are not in the list of classes: {names}.", names=examples(others)
        )
        repair = (
            Repair({"truth_value_map": dict.fromkeys(others)}, Message("Their pixels count nowhere."))
            if len(others) <= MOST_EXTRA_CLASSES
            else Repair(
                {"truth_mask_values": "nearest"}, Message("Each pixel takes the class nearest to it.")
            )
        )
        raise choose_among(problem, [repair], file=side.name)


def _ignored(side: Side, used: list[int], names: Mapping[int, str], options: Options) -> int:
    """`used` leaves out 0."""
    if "ignore" in options.given:
        return int(options.ignore)
    if used and used[0] < 0:
        repair = Repair({"ignore": used[0]}, Message("Their pixels count nowhere."))
        raise choose_among(
            Message("It has the value {value}, which is no class.", value=used[0]), [repair], file=side.name
        )
    if len(names) > 255 and 255 in names:
        return -1
    are_greys = len(used) > 1 and np.diff([0, *used]).min() >= FAR_APART
    if 255 in used and (are_greys or used[-1] > 255):
        raise choose_among(
            Message("Its value 255 may be a class, or may mark the pixels to ignore."),
            [
                Repair({"ignore": -1}, Message("Every value is a class, as it stands.")),
                _IGNORE_255,
            ],
            file=side.name,
        )
    return int(options.ignore)


def _fitted(side: Side, names: dict[int, str], numbers: Numbers) -> dict[int, str]:
    """A name for every class of the truth, or none."""
    used = sorted({each for each in numbers.values() if each is not None})
    if not names or {*used} <= {*names}:
        return names
    if {*used} <= {*(longer := with_background(names))}:
        return longer
    if len(used) == len(names) and np.diff(used).min() >= FAR_APART:
        return dict(zip(used, names.values(), strict=True))
    nameless = [each for each in used if each not in names]
    problem = Message(
        "Class {ids} has no name: the names go from {low} to {high}.",
        ids=examples(nameless),
        low=min(names),
        high=max(names),
    )
    repairs = [
        Repair({"truth_value_map": dict.fromkeys(map(str, nameless))}, Message("Their pixels count nowhere."))
    ]
    if len(names) == len(cityscapes.CLASSES) and used[-1] <= cityscapes.LAST_ID:
        repairs.insert(0, as_cityscapes("truth_mask_values"))
    raise choose_among(problem, repairs, file=side.name)
