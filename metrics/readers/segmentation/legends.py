"""What the truth's and the models' legends share: class numbers, repairs of values, and their questions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.messages import InputError, Message, NeedsChoice, Repair, Settings, choose_among
from metrics.options import Options
from metrics.readers.segmentation import cityscapes
from metrics.readers.segmentation.colours import COLOURED, channels, value_of
from metrics.readers.segmentation.pairing import Side
from metrics.readers.segmentation.values import SideValues

Numbers = dict[int, int | None]
"""The class number of each value. None is ignored in a truth, and no class in a prediction."""
BACKGROUND_NAME = re.compile(
    r"[\W_]*(background|bg|backgr|unlabell?ed|void|none|other|背景)[\W_]*", re.IGNORECASE
)
FAR_APART = 32
"""Grey levels that are meant for the eye differ by at least this much."""
MOST_EXTRA_CLASSES = 8


@dataclass(frozen=True)
class TruthLegend:
    numbers: Numbers
    names: Mapping[int, str]
    """By class number. Empty where nothing names the classes."""
    is_binary: bool
    colours: Mapping[int, int] = field(default_factory=dict)
    label_numbers: Mapping[int, int] = field(default_factory=dict)
    """For outlines, by each label's id."""
    counts_from_zero: bool = False
    """Those ids are YOLO's."""
    ignored: int | None = None
    has_own_numbers: bool = True
    """False for colours without a list, whose numbers say nothing."""

    @property
    def background(self) -> int | None:
        """The class of a pixel that no object covers."""
        if self.is_binary or not self.names:
            return 0
        return next((number for number, name in self.names.items() if BACKGROUND_NAME.fullmatch(name)), None)


def with_background(names: Mapping[int, str]) -> dict[int, str]:
    """A detector's list names the objects alone."""
    if not names or any(map(BACKGROUND_NAME.fullmatch, names.values())):
        return dict(names)
    return {0: "background"} | {number + (0 in names): name for number, name in names.items()}


def lookup(numbers: Numbers, classes: Mapping[int, int], missing: int) -> tuple[Floats, Ints]:
    """The values in order, and the place of each one's class."""
    values = sorted(numbers)
    places = [
        missing if numbers[each] is None else classes.get(numbers[each] or 0, missing) for each in values
    ]
    return np.array(values, dtype=float), np.array(places, dtype=np.int32)


def as_binary(option: str) -> Repair:
    return Repair({option: "binary"}, Message("The brighter half is the object, and the rest is background."))


def as_labels(option: str) -> Repair:
    return Repair({option: "labels"}, Message("Every value is a class, as it stands."))


def refuse_smear(side: Side, values: SideValues, option: str) -> None:
    if side.meaning is not None or not values.is_smeared:
        return
    problem = (
        Message("Its masks are compressed with loss, as by JPEG, which smears their edges.")
        if values.is_lossy
        else Message("Its masks have blended values along their edges, as smooth resizing or JPEG leaves.")
    )
    nearest = Repair({option: "nearest"}, Message("Each pixel takes the class nearest to it."))
    repairs = [*[as_binary(option)] * values.is_two_tone, nearest, as_labels(option)]
    raise choose_among(problem, repairs, file=side.name)


def refuse_two_scales(side: Side, values: SideValues, option: str, as_it_is: Repair) -> None:
    if values.has_two_scales:
        raise choose_among(
            Message("Some of its masks mark the object with 1, and the others with 255."),
            [Repair({option: {"255": "1"}}, Message("Both are the object.")), as_it_is],
            file=side.name,
        )


def mended(side: Side, values: SideValues, colours: Mapping[int, int]) -> Numbers:
    """Each value as it was before it was smeared."""
    written = values.distinct.astype(int)
    meant = written
    if side.meaning == "binary":
        brightness = channels(written).max(axis=-1) if values.is_coloured else written
        meant = 255 * (2 * brightness > max(brightness.max(initial=0), FAR_APART))
    elif side.meaning == "nearest" and values.is_coloured:
        if not colours:
            raise needs_colours(side)
        known, nearest = np.array([*colours]), np.full(len(written), np.inf)
        meant, own = written.copy(), channels(written)
        for colour, rgb in zip(known, channels(known), strict=True):
            distance = ((own - rgb) ** 2).sum(axis=-1)
            meant[distance < nearest], nearest = colour, np.minimum(distance, nearest)
    return dict(zip(written.tolist(), meant.tolist(), strict=True))


def needs_colours(side: Side) -> NeedsChoice:
    return NeedsChoice(
        Message("Nothing says which class each colour of the masks is."),
        Message("Give a list with a line such as “road 128 64 128” for each class (--class-names)."),
        options=["class_names"],
        file=side.name,
    )


def renamed_values(pairs: Mapping[str, str | None], option: str) -> Numbers:
    numbers: Numbers = {}
    for old, new in pairs.items():
        value, number = value_of(old), None if new is None else value_of(new)
        if value is None or (new is not None and (number is None or number >= COLOURED)):
            raise InputError(
                Message(
                    "“{value}” is not a value of {option}.",
                    value=f"{old}={new or ''}",
                    option=Settings(option),
                ),
                Message(
                    "Give a number or a colour such as #804080, then =, then a class's number or nothing."
                ),
            )
        numbers[value] = number
    return numbers


def as_asked(numbers: Numbers, side: Side, options: Options, option: str) -> Numbers:
    renamed = renamed_values(options.value_map, option)
    if side.meaning == "cityscapes-ids":
        return {value: renamed.get(value, cityscapes.TRAINING_IDS.get(value)) for value in numbers}
    return {value: None if own is None else renamed.get(own, own) for value, own in numbers.items()}


def binary_names(names: Mapping[int, str]) -> dict[int, str]:
    listed = [names[number] for number in sorted(names)]
    if len(listed) == 1:
        listed = [*listed, "object"] if BACKGROUND_NAME.fullmatch(listed[0]) else ["background", *listed]
    return dict(enumerate(listed))


def as_cityscapes(*options: str) -> Repair:
    evidence = Message("Cityscapes' ids become its 19 training classes, and the rest count nowhere.")
    return Repair(dict.fromkeys(options, "cityscapes-ids"), evidence)
