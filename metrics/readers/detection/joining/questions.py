"""The wording of what the search for a reading asks, offers and reports."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from operator import attrgetter
from typing import Any

from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings, choose_among, examples
from metrics.readers.detection.boxes.annotations import Annotations, Reading
from metrics.readers.detection.boxes.corners import describe
from metrics.readers.detection.joining.classes import TruthClasses


def inference_notices(boxes: Annotations, reading: Reading, option: str) -> list[Notice]:
    """Say what was inferred, and where an option overrules what the format says."""
    chosen = boxes.options.box_format
    open_options = [option] * (chosen is None and len(boxes.hints.layouts) > 1)
    open_options += ["score_column"] * (reading.score_column is not None and not boxes.options.score_column)
    if open_options and len(boxes.image):
        changes = {name: reading.layout if name == option else reading.score_column for name in open_options}
        notice = Notice(
            "layout_inferred",
            "{file}: the boxes are read as {reading}, which the data single out. To be sure, set {flags}.",
            file=boxes.name,
            reading=describe(reading),
            flags=Settings(changes),
        )
        return [notice]
    if chosen is not None and boxes.hints.layout_is_fixed and chosen != reading.layout:
        notice = Notice(
            "layout_fixed",
            "{file}: the format names each coordinate, so the box format that was set does not apply to it.",
            file=boxes.name,
        )
        return [notice]
    return []


def which_reading(
    boxes: Annotations,
    readings: Sequence[Reading],
    options: Sequence[str],
    closeness: Callable[[Reading], float] | None,
) -> NeedsChoice:
    layouts, columns = ({getattr(each, part) for each in readings} for part in Reading._fields)
    repairs = []
    for reading in sorted(readings, key=attrgetter("layout"), reverse=True):
        changes: dict[str, Any] = dict.fromkeys(options, reading.layout) if len(layouts) > 1 else {}
        changes |= {"score_column": reading.score_column} if len(columns) > 1 else {}
        evidence = Message("Read the boxes as {reading}.", reading=describe(reading))
        if closeness is not None:
            evidence = Message(
                "As {reading}, confident boxes overlap the truth by {iou:.2f} on average.",
                reading=describe(reading),
                iou=closeness(reading),
            )
        repairs.append(Repair(changes, evidence))
    return choose_among(Message("Its numbers can be read in more than one way."), repairs, file=boxes.name)


def upright_repair(option: str, reading: Reading) -> Repair:
    evidence = Message("As {reading}, every box is upright.", reading=describe(Reading(reading.layout)))
    return Repair({option: reading.layout}, evidence)


def matching_repair(changes: Mapping[str, Any], better: float, now: float) -> Repair:
    causes = [_cause(option, value) for option, value in changes.items()]
    cause = causes[0]
    for further in causes[1:]:
        cause = Message("{first} and {second}", first=cause, second=further)
    evidence = Message(
        "With {cause}, {better:.0%} of confident boxes match, not {now:.0%}.",
        cause=cause,
        better=better,
        now=now,
    )
    return Repair(changes, evidence)


def fits_better(file: str, repair: Repair) -> Notice:
    return Notice(
        "repair_fits_better",
        "{file}: another reading fits better. {evidence} Try {flags}.",
        file=file,
        evidence=repair.evidence,
        flags=Settings(repair.changes),
    ).offering(repair)


def little_matches(file: str, share: float) -> Notice:
    return Notice(
        "little_matches",
        "{file}: only {share:.0%} of confident boxes match an object at IoU 0.5, and no other layout or "
        "class order fits. A weak model does this, and so do boxes on the scale of resized images.",
        file=file,
        share=share,
    )


def unknown_class_order(file: str, better: float, now: float, keep: Repair) -> NeedsChoice:
    return NeedsChoice(
        Message(
            "Its class ids are in another order than the truth's: {better:.0%} of confident boxes would "
            "match, not {now:.0%}. There are too few to work out the whole order.",
            better=better,
            now=now,
        ),
        Message(
            "Give the model's own names file (--class-names), or score the file as it is with {keep}.",
            keep=Settings(keep.changes),
        ),
        options=["class_names"],
        repairs=[keep],
        file=file,
    )


def accept_or_keep(file: str, repair: Repair, keep: Repair, *, is_little: bool) -> NeedsChoice:
    remedy = Message(
        "{evidence} Accept this with {flags}, or score the file as it is with {keep}.",
        evidence=repair.evidence,
        flags=Settings(repair.changes),
        keep=Settings(keep.changes),
    )
    if "class_order" in repair.changes:
        remedy = Message("{remedy} The model's own names file (--class-names) is the surest.", remedy=remedy)
    return NeedsChoice(
        Message("Very few of its boxes match the truth.")
        if is_little
        else Message("Another reading of it fits the truth much better."),
        remedy,
        options=list(repair.changes),
        repairs=[repair, keep],
        file=file,
    )


def unlinked_classes(model: Annotations, classes: TruthClasses, repair: Repair | None) -> NeedsChoice:
    remedy = Message("Give the names of the ids, in a names file or a data.yaml, with --class-names.")
    if repair:
        remedy = Message(
            "{remedy} Or accept {flags}. {evidence}",
            remedy=remedy,
            flags=Settings(repair.changes),
            evidence=repair.evidence,
        )
    return NeedsChoice(
        Message(
            "One side has class names and the other only ids, with nothing to link them. "
            "It has {ours}; the truth has {theirs}.",
            ours=examples(label.title for label in model.labels),
            theirs=examples(classes.titles.values()),
        ),
        remedy,
        options=["class_names" if classes.has_names else "truth_class_names"],
        repairs=[repair] if repair else [],
        file=model.name,
    )


def _cause(option: str, value: Any) -> Message:
    if option == "class_offset":
        return Message("class ids {offset}", offset=f"{value:+d}".replace("-", "−"))
    if option == "class_order":
        return {
            "coco80": Message("class ids as COCO's classes from 0 to 79"),
            "coco91": Message("class ids as COCO's classes from 1 to 90"),
            "listed": Message("class ids as positions in the truth's list"),
            "alphabetical": Message("class ids in alphabetical order"),
            "as-written": Message("classes joined by id"),
        }.get(value, Message("the classes in another order"))
    return {
        "box_format": Message("the boxes read as {layout}", layout=value),
        "truth_box_format": Message("the truth's boxes read as {layout}", layout=value),
        "score_column": Message("the score in the other column"),
        "class_map": Message("the classes renamed"),
    }[option]
