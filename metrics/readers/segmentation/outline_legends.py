"""The class of each label of polygons and instance masks, on either side."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from metrics.messages import Message, NeedsChoice
from metrics.readers.segmentation.legends import (
    BACKGROUND_NAME,
    Numbers,
    TruthLegend,
    binary_names,
)
from metrics.readers.segmentation.masks import Outlines
from metrics.readers.segmentation.pairing import Side


def legend_of_outlines(outlines: Outlines, names: dict[int, str]) -> TruthLegend:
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
    legend = TruthLegend(
        numbers, names, False, label_numbers=by_id, counts_from_zero=outlines.counts_from_zero
    )
    if len(names) > 2:
        return legend
    numbers, by_id = {value: number and 1 for value, number in numbers.items()}, dict.fromkeys(by_id, 1)
    return replace(legend, numbers=numbers, names=binary_names(names), is_binary=True, label_numbers=by_id)


def numbers_of_labels(side: Side, truth: TruthLegend, own: Mapping[int, str]) -> Numbers:
    """By name where the two share names, and else by id."""
    outlines = side.masks.outlines
    assert outlines
    known = {name.casefold(): number for number, name in truth.names.items()}
    own = {} if any(map(BACKGROUND_NAME.fullmatch, own.values())) else own
    labels = [
        (id, name or own.get(id if id is not None else -1))
        for id, name in zip(outlines.label_ids, outlines.label_names, strict=True)
    ]
    by_name = any((name or "").casefold() in known for _, name in labels)
    first = int(outlines.counts_from_zero and truth.background == 0)
    # YOLO's ids are places in the list of a truth that numbers its classes otherwise, as COCO does.
    is_by_place = outlines.counts_from_zero and not truth.counts_from_zero and 0 not in truth.label_numbers
    numbers: Numbers = {0: truth.background}
    for value, (id, name) in enumerate(labels, 1):
        is_first = id is None or id + outlines.counts_from_zero <= 1
        if by_name:
            numbers[value] = known.get((name or "").casefold())
        elif truth.is_binary and len(labels) == 1 and (is_first or not truth.label_numbers):
            numbers[value] = 1
        elif id is None:
            raise NeedsChoice(
                Message("Nothing says which of the truth's classes “{name}” is.", name=name),
                Message("Give the truth's classes their names (--truth-class-names)."),
                options=["truth_class_names"],
                file=side.name,
            )
        elif truth.label_numbers and not is_by_place:
            numbers[value] = truth.label_numbers.get(id)
        elif truth.label_numbers:
            numbers[value] = dict(enumerate(sorted(truth.label_numbers.values()))).get(id)
        else:
            numbers[value] = id + first
    return numbers
