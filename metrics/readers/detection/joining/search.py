"""The search for the reading under which the two sides fit: candidates, a score, then accept or ask.

A candidate is accepted only where the format leaves the reading open. One that goes against the format or
the options is a repair, which is offered with its evidence and never applied.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from metrics.core.arrays import Floats
from metrics.messages import Message, Notice, Repair
from metrics.options import Options
from metrics.readers.detection.boxes.annotations import Annotations, Names, Reading
from metrics.readers.detection.boxes.options import CLASS_ORDERS
from metrics.readers.detection.joining import candidates, questions
from metrics.readers.detection.joining.candidates import Changes, plausible_readings, possible_readings
from metrics.readers.detection.joining.checks import without_bad_boxes
from metrics.readers.detection.joining.classes import DROPPED, ClassLinks, TruthClasses, link_classes
from metrics.readers.detection.joining.evidence import Evidence, Overlaps

# Of a reading's closeness: the mean IoU of the confident detections with their nearest objects.
_LEAST_ACCEPTED_CLOSENESS = 0.35
_RUNNER_UP_RATIO = 0.75
_EXACT_CLOSENESS = 0.8
# Of the share of confident detections that match an object of their class.
_LITTLE_SHARE = 0.2
_SEARCH_BELOW = 0.75
_REPAIR_MUST_EXCEED = 0.5
_LEAST_GAIN = 0.25
_LEAST_GAIN_OF_LEARNED_ORDER = 0.2
# A few boxes can fit another reading by chance.
_FEWEST_MATCHES = 5
_FEWEST_TO_LEARN = 10
_LAYOUT_OPTIONS = frozenset({"box_format", "truth_box_format", "score_column"})


class ReadingScorer(NamedTuple):
    """Scores one side's readings against the other side, whose own reading may still be open."""

    closeness: Callable[[Reading], float]
    is_other_side_open: bool = False


def settle_truth(
    truth: Annotations, models: Sequence[tuple[Annotations, Evidence]], sizes: Floats
) -> tuple[Reading, Annotations]:
    """The truth's reading, and its boxes as read so."""

    def against(model: Annotations, evidence: Evidence) -> ReadingScorer:
        possible = possible_readings(model)
        theirs = plausible_readings(model, possible, sizes)
        return ReadingScorer(
            lambda ours: max(evidence.overlaps(ours, each).closeness for each in theirs), len(possible) > 1
        )

    return _settle(truth, [against(*each) for each in models], sizes, "truth_box_format")


def settle_model(
    model: Annotations, truth_reading: Reading, evidence: Evidence, sizes: Floats
) -> tuple[Reading, Annotations]:
    scorer = ReadingScorer(lambda ours: evidence.overlaps(truth_reading, ours).closeness)
    return _settle(model, [scorer], sizes, "box_format")


def _settle(
    boxes: Annotations, scorers: Sequence[ReadingScorer], sizes: Floats, option: str
) -> tuple[Reading, Annotations]:
    reading = _accepted_reading(boxes, scorers, sizes, option)
    settled = boxes.read_as(reading).noting(*questions.inference_notices(boxes, reading, option))
    repair = partial(_upright_repair, reading, scorers[0], option)
    return reading, without_bad_boxes(settled, repair, is_truth=option == "truth_box_format")


def _accepted_reading(
    boxes: Annotations, scorers: Sequence[ReadingScorer], sizes: Floats, option: str
) -> Reading:
    """The one that alone lands on the other side's boxes, or else the only plausible one."""
    possible = possible_readings(boxes)
    if len(possible) == 1:
        return possible[0]
    plausible = plausible_readings(boxes, possible, sizes)
    for closeness, is_other_side_open in scorers:
        # Two sides that are misread in the same way agree with each other, so agreement is no proof.
        if is_other_side_open and Reading("lbrt") in plausible and len(plausible) > 1:
            raise questions.which_reading(boxes, plausible, [option, "box_format"], None)
        for readings in [plausible] if is_other_side_open else [possible, plausible]:
            best, *others = sorted(readings, key=closeness, reverse=True)
            is_alone = all(closeness(each) < _RUNNER_UP_RATIO * closeness(best) for each in others)
            if is_alone and closeness(best) >= _LEAST_ACCEPTED_CLOSENESS:
                return best
    if len(plausible) > 1:
        shown = scorers[0].closeness if option == "box_format" else None
        raise questions.which_reading(boxes, plausible, [option], shown)
    return plausible[0]


def _upright_repair(
    reading: Reading, scorer: ReadingScorer, option: str, boxes: Annotations
) -> Repair | None:
    best = max(candidates.upright_readings(boxes, reading), key=scorer.closeness, default=None)
    # Any positive numbers are upright as sizes, so that reading must also land on the other side's boxes.
    if best is None or (best.layout != "lbrt" and scorer.closeness(best) < scorer.closeness(reading)):
        return None
    return questions.upright_repair(option, best)


class _Trial(NamedTuple):
    changes: Changes
    matched: int
    total: int
    links: ClassLinks

    @property
    def share(self) -> float:
        return self.matched / self.total if self.total else 0.0


@dataclass(frozen=True)
class RepairSearch:
    """For one model whose reading is settled, every other layout with every other order of classes."""

    evidence: Evidence
    classes: TruthClasses
    model: Annotations
    names: Names | None
    options: Options
    truth_reading: Reading
    reading: Reading

    def check(self, links: ClassLinks) -> list[Notice]:
        """Ask where a repair fits. Where the user has chosen already, only say so."""
        current, name = self._trial({}, {}, links), self.model.name
        if links.is_linked and (current.share >= _SEARCH_BELOW or not current.total):
            return []
        best, is_little = self._best_trial(current), current.share < _LITTLE_SHARE
        repair = questions.matching_repair(best.changes, best.share, current.share) if best else None
        is_partial = best is not None and self._leaves_classes_over(best)
        if not links.is_linked:
            raise questions.unlinked_classes(self.model, self.classes, None if is_partial else repair)
        if best is None or repair is None:
            is_enough = current.total >= _FEWEST_TO_LEARN
            return [questions.little_matches(name, current.share)] if is_little and is_enough else []
        if self._answered_options().issuperset(repair.changes) or self.model.hints.is_from_version_1:
            return [] if is_partial else [questions.fits_better(name, repair)]
        if is_partial:
            raise questions.unknown_class_order(name, best.share, current.share, self._keeping(repair))
        raise questions.accept_or_keep(name, repair, self._keeping(repair), is_little=is_little)

    def _leaves_classes_over(self, trial: _Trial) -> bool:
        """An order that was learned from a sample is wrong if it leaves classes over on both sides."""
        if trial.changes.get("class_order", "listed") in CLASS_ORDERS:
            return False
        linked = trial.links.detections[:-1][self.model.is_label_used]
        unpaired = np.setdiff1d(trial.links.truth[:-1][self.classes.is_used], [*linked, DROPPED])
        return bool(len(unpaired) and (linked >= trial.links.truth_classes).any())

    def _overlaps(self, changes: Changes) -> Overlaps:
        truth = self.truth_reading._replace(layout=changes.get("truth_box_format", self.truth_reading.layout))
        layout, column = changes.get("box_format"), changes.get("score_column")
        reading = Reading(layout or self.reading.layout, column or self.reading.score_column)
        return self.evidence.overlaps(truth, reading)

    def _trial(self, layout: Changes, classes: Changes, links: ClassLinks) -> _Trial:
        matched, total = self._overlaps(layout).matched(links.truth, links.detections)
        return _Trial(layout | classes, matched, total, links)

    def _linked(self, changes: Changes) -> ClassLinks:
        return link_classes(self.classes, self.model, self.names, self.options.updated(changes))

    def _best_trial(self, current: _Trial) -> _Trial | None:
        layouts = list(
            candidates.layout_changes(self.evidence.truth, self.truth_reading, self.model, self.reading)
        )
        orders = candidates.class_changes(self.classes, self.model, self.names, self.options)
        relinked = [({}, current.links), *((each, self._linked(each)) for each in orders)]
        trials = [self._trial(layout, *classes) for layout in layouts for classes in relinked]
        fitting = [trial for trial in trials if self._fits(trial, current)]
        layout = max(layouts, key=lambda each: self._overlaps(each).closeness - 0.1 * len(each))
        overlaps = self._overlaps(layout)
        if learned := candidates.learned_class_changes(
            self.classes, self.model, self.options, overlaps, current.links
        ):
            trial = self._trial(layout, learned, self._linked(learned))
            # An order that is fitted to the data always does a little better than the true one.
            is_needed = all(trial.share > other.share + _LEAST_GAIN_OF_LEARNED_ORDER for other in fitting)
            if is_needed and self._fits(trial, current) and trial.matched >= _FEWEST_TO_LEARN:
                return trial
        # The first of equals is the simplest, and each further change must earn its place.
        return max(fitting, key=lambda trial: trial.share - 0.05 * len(trial.changes), default=None)

    def _fits(self, trial: _Trial, current: _Trial) -> bool:
        # A weak model matches under half even when it is read rightly, but then many times as much.
        is_many_times = trial.matched >= max(2 * _FEWEST_TO_LEARN, 5 * current.matched)
        if (
            trial.share <= _REPAIR_MUST_EXCEED and not is_many_times
        ) or trial.share < current.share + _LEAST_GAIN:
            return False
        # Fewer matches will do where they leave no class over, or fit a usual layout or an offset exactly.
        had_extra_classes = len(current.links.classes) > current.links.truth_classes
        explains_classes = had_extra_classes and len(trial.links.classes) == trial.links.truth_classes
        is_layout = _LAYOUT_OPTIONS.issuperset(trial.changes)
        is_common = is_layout and not any(each in trial.changes.values() for each in ("yxyx", "lbrt"))
        is_exact = is_common and self._overlaps(trial.changes).closeness > _EXACT_CLOSENESS
        is_shift = set(trial.changes) == {"class_offset"} and trial.matched == trial.total > 1
        return trial.matched >= _FEWEST_MATCHES or explains_classes or is_exact or is_shift

    def _answered_options(self) -> set[str]:
        """The options not to ask about. Setting one, or one that does the same job, is the user's answer."""
        options = self.options
        has_class_choice = options.class_offset is not None or options.class_order is not None
        is_answered = {
            "box_format": options.box_format is not None,
            "truth_box_format": bool(self.evidence.truth.options.box_format or options.box_format),
            "score_column": options.score_column is not None,
            "class_offset": has_class_choice,
            "class_order": has_class_choice or options.class_names is not None,
            "class_map": has_class_choice or bool(options.class_map),
        }
        return {option for option, answered in is_answered.items() if answered}

    def _keeping(self, repair: Repair) -> Repair:
        """The options that decline a repair."""
        current = {
            "box_format": self.reading.layout,
            "truth_box_format": self.truth_reading.layout,
            "score_column": self.reading.score_column,
        }
        kept: Changes = {option: current[option] for option in repair.changes if option in current}
        if len(kept) < len(repair.changes):
            kept["class_offset"] = self.options.class_offset or 0
        return Repair(kept, Message("Score the file as it is."))
