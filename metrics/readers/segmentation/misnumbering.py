"""Classes that would fit far better under other numbers. That is a question, and never a silent change."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metrics.core.arrays import Floats, Ints, ratios
from metrics.messages import Message, Repair, choose_among
from metrics.readers.segmentation.cityscapes import LAST_ID, TRAINING_IDS
from metrics.readers.segmentation.legends import as_cityscapes

_FEWEST_PIXELS, _MOST_CLASSES = 1000, 1000
_LEAST_FIT, _LEAST_GAIN = 0.2, 4
_AS_THEY_ARE = Repair({"class_offset": 0}, Message("Every value is a class, as it stands."))


@dataclass(frozen=True, eq=False)
class Overlaps:
    """The pixels of each pair of class numbers."""

    truth: Ints
    predicted: Ints
    pixels: Ints

    @cached_property
    def numbers(self) -> tuple[list[int], list[int]]:
        return np.unique(self.truth).tolist(), np.unique(self.predicted).tolist()

    @cached_property
    def table(self) -> Floats:
        rows, columns = self.numbers
        cells = np.searchsorted(rows, self.truth) * len(columns) + np.searchsorted(columns, self.predicted)
        return np.bincount(cells, self.pixels, len(rows) * len(columns)).astype(float).reshape(len(rows), -1)

    @cached_property
    def iou(self) -> Floats:
        table = self.table
        return ratios(table, table.sum(axis=0) + table.sum(axis=1, keepdims=True) - table)

    def fit(self, partner: Callable[[int], int | None], among: list[int]) -> float:
        """The mean IoU of these true classes, each against the predicted number that `partner` gives it."""
        rows, columns = ({number: at for at, number in enumerate(each)} for each in self.numbers)
        pairs = [
            (rows[number], columns.get(-(2**40) if (other := partner(number)) is None else other))
            for number in among
        ]
        return float(np.mean([0 if column is None else self.iou[row, column] for row, column in pairs]))

    def gains(self, partner: Callable[[int], int | None]) -> tuple[float, float] | None:
        """The fit now and then, of the classes that would change partners, where it is far better then."""
        moved = [number for number in self.numbers[0] if partner(number) not in (number, None)]
        if not moved or self.table[np.isin(self.numbers[0], moved)].sum() < _FEWEST_PIXELS:
            return None
        now, then = self.fit(lambda number: number, moved), self.fit(partner, moved)
        # One confused class among many is a model's error. An only object that never appears is misnumbered.
        is_only_object = len(self.numbers[0]) == 2 and moved[0] not in (0, *self.numbers[1])
        is_pattern = len(moved) > 1 or is_only_object
        return (now, then) if is_pattern and then > max(_LEAST_FIT, _LEAST_GAIN * now) else None


def ask_about_numbers(overlaps: Overlaps, file: str, *, has_objects: bool, is_cityscapes: bool) -> None:
    """`has_objects` is for painted objects, whose background keeps its class whatever theirs become."""
    truth, predicted = overlaps.numbers
    if not truth or max(len(truth), len(predicted)) > _MOST_CLASSES:
        return
    for problem, partner, repairs in _candidates(overlaps, has_objects=has_objects):
        if gains := overlaps.gains(partner):
            evidence = Message(
                "{problem} Their mean IoU is {now:.2f}, and would be {then:.2f}.",
                problem=problem,
                now=gains[0],
                then=gains[1],
            )
            raise choose_among(evidence, [*repairs, _AS_THEY_ARE], file=file)
    if is_cityscapes and len(TRAINING_IDS) <= truth[-1] <= LAST_ID:
        problem = Message("The truth has Cityscapes' 34 ids, of which its benchmark scores 19.")
        raise choose_among(
            problem, [as_cityscapes("truth_mask_values", "mask_values"), _AS_THEY_ARE], file=file
        )


def _candidates(
    overlaps: Overlaps, *, has_objects: bool
) -> Iterator[tuple[Message, Callable[[int], int | None], list[Repair]]]:
    truth, predicted = overlaps.numbers
    moved = _best_partners(overlaps)

    def explains(partner: Callable[[int], int | None]) -> bool:
        return 2 * sum(partner(number) == other for number, other in moved.items()) > len(moved)

    if not moved:
        return
    ids = {training: id for id, training in TRAINING_IDS.items()}
    mixed = Message("One side seems to have Cityscapes' ids, and the other its training ids.")
    if truth[-1] <= LAST_ID and explains(TRAINING_IDS.get):
        yield mixed, TRAINING_IDS.get, [as_cityscapes("truth_mask_values")]
    if predicted[-1] <= LAST_ID and explains(ids.get):
        yield mixed, ids.get, [as_cityscapes("mask_values")]
    for offset in (1, -1):

        def shifted(number: int, offset: int = offset) -> int | None:
            return None if number == 0 and (has_objects or offset == 1) else number - offset

        if explains(shifted) and (has_objects or len(moved) > 1):
            added = Message("{offset} is added to the predicted classes.", offset=offset)
            repairs = [Repair({"class_offset": offset}, added)]
            if offset == 1 and truth[0] == 0 and not has_objects:
                unlabelled = Message("The same, and the truth's 0 counts nowhere, as in ADE20K.")
                repairs.append(Repair({"class_offset": 1, "truth_value_map": {"0": None}}, unlabelled))
            yield Message("Its classes seem to be numbered one off from the truth's."), shifted, repairs
    renamed = {str(other): str(number) for number, other in moved.items()}
    repair = Repair({"value_map": renamed}, Message("Each value becomes the class that it overlaps most."))
    yield Message("Its classes seem to be numbered otherwise than the truth's."), moved.get, [repair]


def _best_partners(overlaps: Overlaps) -> dict[int, int]:
    """The true classes whose best predicted number is another, has them as its own best, and fits."""
    (truth, predicted), iou = overlaps.numbers, overlaps.iou
    best = iou.argmax(axis=1)
    return {
        truth[row]: predicted[column]
        for row, column in enumerate(best.tolist())
        if iou[:, column].argmax() == row
        and iou[row, column] > _LEAST_FIT
        and truth[row] != predicted[column]
    }
