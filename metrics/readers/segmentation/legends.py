"""What each value of a side stands for. A doubt about that is a question."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from metrics.core.arrays import Floats, Ints
from metrics.messages import InputError, Message, NeedsChoice, Repair, Settings, choose_among, examples
from metrics.options import Options
from metrics.readers.segmentation import cityscapes
from metrics.readers.segmentation.colours import COLOURED, channels, colour_name, value_of
from metrics.readers.segmentation.masks import ClassList, Outlines
from metrics.readers.segmentation.pairing import Side
from metrics.readers.segmentation.values import MOST_COLOURS, SideValues

Numbers = dict[int, int | None]
"""The class number of each value. None is ignored in a truth, and no class in a prediction."""
_BACKGROUND = re.compile(
    r"[\W_]*(background|bg|backgr|unlabell?ed|void|none|other|背景)[\W_]*", re.IGNORECASE
)
_FAR_APART = 32
"""Grey levels that are meant for the eye differ by at least this much."""
_MOST_EXTRA_CLASSES = 8


@dataclass(frozen=True)
class TruthLegend:
    numbers: Numbers
    names: Mapping[int, str]
    """By class number. Empty where nothing names the classes."""
    is_binary: bool
    colours: Mapping[int, int] = field(default_factory=dict)
    label_numbers: Mapping[int, int] = field(default_factory=dict)
    """For outlines, by each label's id."""
    ignored: int | None = None
    has_own_numbers: bool = True
    """False for colours without a list, whose numbers say nothing."""

    @property
    def background(self) -> int | None:
        """The class of a pixel that no object covers."""
        if self.is_binary or not self.names:
            return 0
        return next((number for number, name in self.names.items() if _BACKGROUND.fullmatch(name)), None)


def with_background(names: Mapping[int, str]) -> dict[int, str]:
    """A detector's list names the objects alone."""
    if not names or any(map(_BACKGROUND.fullmatch, names.values())):
        return dict(names)
    return {0: "background"} | {number + (0 in names): name for number, name in names.items()}


def truth_legend(side: Side, values: SideValues, listed: ClassList, options: Options) -> TruthLegend:
    if side.masks.outlines:
        return _of_outlines(side.masks.outlines, with_background(listed.names))
    _refuse_smear(side, values, "truth_mask_values")
    names, colours = dict(listed.names), dict(listed.colours) or values.palette
    numbers = _mended(side, values, colours)
    if values.is_coloured or (listed.colours and not values.palette and {*numbers.values()} <= {*colours}):
        renamed = _renamed(options.value_map, "truth_value_map")
        kept = {value: own for value, own in numbers.items() if own not in renamed}
        colours = dict(listed.colours) or _own_colours(side, kept, names)
        names = names or {number: colour_name(colour) for colour, number in colours.items()}
        _refuse_other_colours(side, kept, colours)
        numbers = {value: (colours | renamed)[own] for value, own in numbers.items() if own is not None}
    else:
        numbers = _as_asked(numbers, side, options, "truth_value_map")
    if side.meaning == "cityscapes-ids" and len(names) != len(cityscapes.CLASSES):
        names = dict(enumerate(cityscapes.CLASSES.values()))
    used = {*numbers.values()} - {None}
    objects = [*filter(None, used)]
    if len(names) <= 2 and len(objects) == 1 and objects[0] >= _FAR_APART and objects[0] not in names:
        numbers = {value: number and 1 for value, number in numbers.items()}
        return TruthLegend(numbers, _binary_names(names), True, colours)
    ignored = _ignored(side, sorted(objects), names, options)
    numbers = {value: None if number == ignored else number for value, number in numbers.items()}
    names = _fitted(side, {number: name for number, name in names.items() if number != ignored}, numbers)
    is_binary = {*numbers.values(), *names} <= {0, 1, None}
    names = _binary_names(names) if is_binary else names
    return TruthLegend(
        numbers,
        names,
        is_binary,
        colours,
        ignored=ignored if ignored in used else None,
        has_own_numbers=bool(is_binary or listed.colours or not values.is_coloured),
    )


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
    is_mask = len(values.distinct[values.distinct != 0]) < 2 or levels.max(initial=0) <= _MOST_EXTRA_CLASSES
    if not truth.is_binary or values.is_coloured or values.palette or is_mask or values.distinct.min() < 0:
        return False
    as_scores = Repair(
        {"mask_values": "probabilities"}, Message("Each value is a share of {top}.", top=values.top)
    )
    if values.is_lossy:
        problem = Message("Its masks are compressed with loss, as by JPEG, which smears their edges.")
        raise choose_among(problem, [_as_binary("mask_values"), as_scores], file=side.name)
    if 2 * values.distinct.max() < values.top:
        raise choose_among(
            Message(
                "Its values go up to {high:g} of {top}, which fits both classes and low probabilities.",
                high=values.distinct.max(),
                top=values.top,
            ),
            [as_scores, _as_labels("mask_values")],
            file=side.name,
        )
    return True


def model_numbers(
    side: Side, values: SideValues, truth: TruthLegend, own: ClassList, options: Options
) -> Numbers:
    if side.masks.outlines:
        numbers = _of_labels(side, truth, own.names)
    else:
        _refuse_smear(side, values, "mask_values")
        colours = own.colours or truth.colours
        numbers = _mended(side, values, colours)
        used = {*numbers.values()}
        objects = [*filter(None, used)]
        is_one_object = truth.is_binary and len(objects) == 1 and objects[0] >= _FAR_APART
        if is_one_object and not (values.is_coloured and used <= {*colours}):
            numbers = {value: number and 1 for value, number in numbers.items()}
        elif (
            values.is_coloured
            or values.wants_colours
            or (used <= {*colours} and not used <= {*truth.numbers.values()})
        ):
            numbers = _by_colour(
                side, values, numbers, {**colours, **_renamed(options.value_map, "value_map")}
            )
            options = options.updated({"value_map": None})
        elif not (truth.has_own_numbers or options.value_map):
            raise _needs_colours(side)
        numbers = _by_name(_as_asked(numbers, side, options, "value_map"), own.names, truth.names)
    keeps = (0,) if side.masks.outlines else ()
    for value, number in numbers.items():
        if number is not None and value not in keeps:
            numbers[value] = number + (options.class_offset or 0)
    return numbers


def lookup(numbers: Numbers, classes: Mapping[int, int], missing: int) -> tuple[Floats, Ints]:
    """The values in order, and the place of each one's class."""
    values = sorted(numbers)
    places = [
        missing if numbers[each] is None else classes.get(numbers[each] or 0, missing) for each in values
    ]
    return np.array(values, dtype=float), np.array(places, dtype=np.int32)


def _as_binary(option: str) -> Repair:
    return Repair({option: "binary"}, Message("The brighter half is the object, and the rest is background."))


def _as_labels(option: str) -> Repair:
    return Repair({option: "labels"}, Message("Every value is a class, as it stands."))


def _refuse_smear(side: Side, values: SideValues, option: str) -> None:
    if side.meaning is not None or not values.is_smeared:
        return
    problem = (
        Message("Its masks are compressed with loss, as by JPEG, which smears their edges.")
        if values.is_lossy
        else Message("Its masks have blended values along their edges, as smooth resizing or JPEG leaves.")
    )
    nearest = Repair({option: "nearest"}, Message("Each pixel takes the class nearest to it."))
    repairs = [*[_as_binary(option)] * values.is_two_tone, nearest, _as_labels(option)]
    raise choose_among(problem, repairs, file=side.name)


def _mended(side: Side, values: SideValues, colours: Mapping[int, int]) -> Numbers:
    """Each value as it was before it was smeared."""
    written = values.distinct.astype(int)
    meant = written
    if side.meaning == "binary":
        brightness = channels(written).max(axis=-1) if values.is_coloured else written
        meant = 255 * (2 * brightness > max(brightness.max(initial=0), _FAR_APART))
    elif side.meaning == "nearest" and values.is_coloured:
        if not colours:
            raise _needs_colours(side)
        known, nearest = np.array([*colours]), np.full(len(written), np.inf)
        meant, own = written.copy(), channels(written)
        for colour, rgb in zip(known, channels(known), strict=True):
            distance = ((own - rgb) ** 2).sum(axis=-1)
            meant[distance < nearest], nearest = colour, np.minimum(distance, nearest)
    return dict(zip(written.tolist(), meant.tolist(), strict=True))


def _needs_colours(side: Side) -> NeedsChoice:
    return NeedsChoice(
        Message("Nothing says which class each colour of the masks is."),
        Message("Give a list with a line such as “road 128 64 128” for each class (--class-names)."),
        options=["class_names"],
        file=side.name,
    )


def _own_colours(side: Side, numbers: Numbers, names: Mapping[int, str]) -> dict[int, int]:
    """Without a list, each colour is a class. Names alone cannot say which is whose, beyond two."""
    colours = sorted(
        {0, *filter(None, numbers.values())} if len(numbers) < 2 else {each or 0 for each in numbers.values()}
    )
    if len(colours) > MOST_COLOURS or (names and not (len(colours) == 2 and colours[0] == 0)):
        raise _needs_colours(side)
    return {colour: number for number, colour in enumerate(colours)}


def _refuse_other_colours(side: Side, numbers: Numbers, colours: Mapping[int, int]) -> None:
    others = [colour_name(each or 0) for each in dict.fromkeys(numbers.values()) if each not in colours]
    if others:
        problem = Message(
            "These of its colours are not in the list of classes: {names}.", names=examples(others)
        )
        repair = (
            Repair({"truth_value_map": dict.fromkeys(others)}, Message("Their pixels count nowhere."))
            if len(others) <= _MOST_EXTRA_CLASSES
            else Repair(
                {"truth_mask_values": "nearest"}, Message("Each pixel takes the class nearest to it.")
            )
        )
        raise choose_among(problem, [repair], file=side.name)


def _by_colour(
    side: Side, values: SideValues, numbers: Numbers, colours: Mapping[int, int | None]
) -> Numbers:
    is_known = np.array([numbers[value] in colours for value in values.distinct.astype(int).tolist()])
    is_lit = values.distinct != 0
    if not colours or values.pixels[is_lit & ~is_known].sum() > values.pixels[is_lit & is_known].sum():
        raise _needs_colours(side)
    return {value: colours.get(own or 0) for value, own in numbers.items()}


def _renamed(pairs: Mapping[str, str | None], option: str) -> Numbers:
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


def _as_asked(numbers: Numbers, side: Side, options: Options, option: str) -> Numbers:
    renamed = _renamed(options.value_map, option)
    if side.meaning == "cityscapes-ids":
        return {value: renamed.get(value, cityscapes.TRAINING_IDS.get(value)) for value in numbers}
    return {value: None if own is None else renamed.get(own, own) for value, own in numbers.items()}


def _by_name(numbers: Numbers, own: Mapping[int, str], truth: Mapping[int, str]) -> Numbers:
    """A model with a list of its own may have the truth's classes in another order."""
    known = {name.casefold(): number for number, name in truth.items()}
    moved = {number: known.get(name.casefold()) for number, name in own.items()}
    is_same_list = [*own.values()] == [*truth.values()][-len(own) :]
    if is_same_list or not any(each is not None for each in moved.values()):
        return numbers
    return {value: None if number is None else moved.get(number) for value, number in numbers.items()}


def _binary_names(names: Mapping[int, str]) -> dict[int, str]:
    listed = [names[number] for number in sorted(names)]
    if len(listed) == 1:
        listed = [*listed, "object"] if _BACKGROUND.fullmatch(listed[0]) else ["background", *listed]
    return dict(enumerate(listed))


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
    are_greys = len(used) > 1 and np.diff([0, *used]).min() >= _FAR_APART
    if 255 in used and (are_greys or used[-1] > 255):
        raise choose_among(
            Message("Its value 255 may be a class, or may mark the pixels to ignore."),
            [
                Repair({"ignore": -1}, Message("Every value is a class, as it stands.")),
                Repair({"ignore": 255}, Message("Their pixels count nowhere.")),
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
    if len(used) == len(names) and np.diff(used).min() >= _FAR_APART:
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


def as_cityscapes(*options: str) -> Repair:
    evidence = Message("Cityscapes' ids become its 19 training classes, and the rest count nowhere.")
    return Repair(dict.fromkeys(options, "cityscapes-ids"), evidence)


def _of_outlines(outlines: Outlines, names: dict[int, str]) -> TruthLegend:
    known = {name.casefold(): number for number, name in names.items()}
    numbers: Numbers = {0: 0}
    by_id: dict[int, int] = {}
    is_used = np.bincount(outlines.label, minlength=len(outlines.label_ids)) > 0
    names = names or {0: "background"}
    labels = sorted(
        enumerate(zip(outlines.label_ids, outlines.label_names, strict=True)),
        key=lambda each: (each[1][0] or 0, each[1][1] or ""),
    )
    for at, (id, name) in labels:
        own = None if id is None or (name and known) else id + outlines.counts_from_zero
        number = known.get((name or "").casefold(), own)
        if number == 0 and not is_used[at]:
            continue  # Roboflow lists a parent of all classes under 0.
        number = max(names) + 1 if number is None else number
        names.setdefault(number, name or str(id))
        numbers[at + 1] = number
        by_id |= {} if id is None else {id: number}
    legend = TruthLegend(numbers, names, False, label_numbers=by_id)
    if len(names) > 2:
        return legend
    numbers, by_id = {value: number and 1 for value, number in numbers.items()}, dict.fromkeys(by_id, 1)
    return replace(legend, numbers=numbers, names=_binary_names(names), is_binary=True, label_numbers=by_id)


def _of_labels(side: Side, truth: TruthLegend, own: Mapping[int, str]) -> Numbers:
    """By name where the two share names, and else by id."""
    outlines = side.masks.outlines
    assert outlines
    known = {name.casefold(): number for number, name in truth.names.items()}
    own = {} if any(map(_BACKGROUND.fullmatch, own.values())) else own
    labels = [
        (id, name or own.get(id if id is not None else -1))
        for id, name in zip(outlines.label_ids, outlines.label_names, strict=True)
    ]
    by_name = any((name or "").casefold() in known for _, name in labels)
    first = int(outlines.counts_from_zero and truth.background == 0)
    numbers: Numbers = {0: truth.background}
    for value, (id, name) in enumerate(labels, 1):
        if by_name:
            numbers[value] = known.get((name or "").casefold())
        elif truth.is_binary and len(labels) == 1:
            numbers[value] = 1
        elif id is None:
            raise NeedsChoice(
                Message("Nothing says which of the truth's classes “{name}” is.", name=name),
                Message("Give the truth's classes their names (--truth-class-names)."),
                options=["truth_class_names"],
                file=side.name,
            )
        elif truth.label_numbers and not (outlines.counts_from_zero and 0 not in truth.label_numbers):
            numbers[value] = truth.label_numbers.get(id)
        elif truth.label_numbers:
            numbers[value] = dict(enumerate(sorted(truth.label_numbers.values()))).get(id)
        else:
            numbers[value] = id + first
    return numbers
