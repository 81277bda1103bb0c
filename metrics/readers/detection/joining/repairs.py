"""Why so little matches. Other readings are tried and offered with their evidence, never applied."""

from __future__ import annotations

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from metrics.messages import Message, NeedsChoice, Notice, Repair, Settings, examples
from metrics.readers.detection.joining.classes import ClassLinks, TruthClasses, link_classes
from metrics.readers.detection.joining.evidence import Evidence, Overlaps
from metrics.readers.detection.parts.annotations import Annotations, Names, Reading
from metrics.readers.detection.parts.options import LAYOUTS, SCORE_COLUMNS, ReadingOptions

_LITTLE, _MOST, _ENOUGH = 0.2, 0.5, 0.75
_WORTH_A_NOTICE = 0.25
_FEWEST_MATCHES = 5
"""A few boxes can fit another reading by chance."""

_FEWEST_TO_LEARN = 10
Changes = dict[str, Any]


@dataclass(frozen=True)
class _Trial:
    changes: Changes
    matched: int
    total: int
    links: ClassLinks

    @property
    def share(self) -> float:
        return self.matched / self.total if self.total else 0.0


@dataclass(frozen=True)
class Diagnosis:
    """One model as it is about to be read."""

    evidence: Evidence
    classes: TruthClasses
    model: Annotations
    names: Names | None
    options: ReadingOptions
    truth_reading: Reading
    reading: Reading

    def check(self, links: ClassLinks) -> list[Notice]:
        """Refuse where little matches and a repair fits, unless the user has already chosen."""
        current = self._trial({}, {}, links)
        if links.is_linked and (current.share >= _ENOUGH or not current.total):
            return []
        best = self._best_trial(current)
        repair = Repair(best.changes, _evidence(best, current)) if best else None
        if not links.is_linked:
            raise self._unlinked(repair)
        if best and repair and current.share < _LITTLE and not self._is_chosen(best.changes):
            raise self._offer(repair)
        if repair:
            better = Notice(
                "repair_fits_better",
                "{file}: another reading fits better. {evidence} Try {flags}.",
                file=self.model.name,
                evidence=repair.evidence,
                flags=Settings(repair.changes),
            )
            return [better.offering(repair)]
        little = Notice(
            "little_matches",
            "{file}: only {share:.0%} of confident boxes match an object at IoU 0.5, and no other layout or "
            "class order fits. A weak model does this, and so do boxes on the scale of resized images.",
            file=self.model.name,
            share=current.share,
        )
        return [little] if current.share < _LITTLE and current.total >= _FEWEST_TO_LEARN else []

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
        layouts = list(self._layout_changes())
        relinked = [({}, current.links), *((each, self._linked(each)) for each in self._class_changes())]
        trials = [self._trial(layout, *classes) for layout in layouts for classes in relinked]
        fitting = [trial for trial in trials if self._fits(trial, current)]
        layout = max(layouts, key=lambda each: self._overlaps(each).closeness - 0.1 * len(each))
        if learned := self._learned(self._overlaps(layout), current.links):
            trial = self._trial(layout, learned, self._linked(learned))
            # An order that is fitted to the data always does a little better than the true one.
            is_needed = all(trial.share > other.share + _LITTLE for other in fitting)
            if is_needed and self._fits(trial, current) and trial.matched >= _FEWEST_TO_LEARN:
                return trial
        # The first of equals is the simplest, and each further change must earn its place.
        return max(fitting, key=lambda trial: trial.share - 0.05 * len(trial.changes), default=None)

    def _fits(self, trial: _Trial, current: _Trial) -> bool:
        # A weak model matches under half even when it is read rightly, but then many times as much.
        is_manifold = trial.matched >= max(2 * _FEWEST_TO_LEARN, 5 * current.matched)
        if (trial.share <= _MOST and not is_manifold) or trial.share < current.share + _WORTH_A_NOTICE:
            return False
        had_strays = len(current.links.classes) > current.links.truth_classes
        explains_strays = had_strays and len(trial.links.classes) == trial.links.truth_classes
        is_layout = set(trial.changes) <= {"box_format", "truth_box_format", "score_column"}
        is_common = is_layout and not any(each in trial.changes.values() for each in ("yxyx", "lbrt"))
        is_exact = is_common and self._overlaps(trial.changes).closeness > 0.8
        is_shift = set(trial.changes) == {"class_offset"} and trial.matched == trial.total > 1
        return trial.matched >= _FEWEST_MATCHES or explains_strays or is_exact or is_shift

    def _layout_changes(self) -> Iterator[Changes]:
        yield {}
        columns = SCORE_COLUMNS if self.reading.score_column else (None,)
        for column in columns:
            for layout in (self.reading.layout,) if self.model.hints.layout_is_fixed else LAYOUTS:
                changes: Changes = {"box_format": layout} if layout != self.reading.layout else {}
                if changes := changes | (
                    {"score_column": column} if column != self.reading.score_column else {}
                ):
                    yield changes
        if not self.evidence.truth.hints.layout_is_fixed:
            yield from ({"truth_box_format": each} for each in LAYOUTS if each != self.truth_reading.layout)

    def _class_changes(self) -> Iterator[Changes]:
        ids = [label.id for label in self.model.labels if label.id is not None]
        if not ids or len(ids) < len(self.model.labels):
            return
        offset = self.options.class_offset or 0
        if self.names is not None or not (self.classes.has_names and self.model.labels[0].name):
            known = self.names or [key for key in self.classes.by_id if key is not None] or [0]
            offsets = dict.fromkeys([0, -1, 1, min(known) - min(ids), -2, 2])
            yield from ({"class_offset": each} for each in offsets if each != offset)
        for order in ("coco80", "coco91", "listed", "alphabetical", "as-written"):
            if not order.startswith("coco") or len(self.classes.order) > 11:
                yield {"class_order": order} | ({"class_offset": 0} if offset else {})
                yield {"class_order": order, "class_offset": -1}

    def _learned(self, overlaps: Overlaps, links: ClassLinks) -> Changes:
        """Pair each class of the detections with the truth's class that it lands on most, one to one."""
        votes = Counter(
            zip(overlaps.labels[overlaps.detection].tolist(), overlaps.object_label.tolist(), strict=True)
        )
        pairs: dict[int, str] = {}
        for (ours, theirs), _ in votes.most_common():
            title = self.classes.titles.get(theirs)
            if title and ours not in pairs and title not in pairs.values():
                pairs[ours] = title
        if not pairs or len(overlaps.detection) < 3 * len(pairs):
            return {}
        labels = self.model.labels
        if any(label.id is None for label in labels) or (labels[0].name and self.classes.has_names):
            strays = [at for at in pairs if links.detections[at] >= links.truth_classes]
            renamed = {labels[at].title: pairs[at] for at in strays}
            return {"class_map": {**self.options.class_map, **renamed}} if renamed else {}
        by_id = {
            (labels[at].id or 0) + (self.options.class_offset or 0): title for at, title in pairs.items()
        }
        if min(by_id) < 0 or max(by_id) > 2000:
            return {}
        row = io.StringIO()
        csv.writer(row, lineterminator="").writerow([by_id.get(key, "") for key in range(max(by_id) + 1)])
        return {"class_order": row.getvalue()}

    def _is_chosen(self, changes: Changes) -> bool:
        options = self.options
        has_class_choice = options.class_offset is not None or options.class_order is not None
        chosen = {
            "box_format": options.box_format is not None,
            "truth_box_format": bool(self.evidence.truth.options.box_format or options.box_format),
            "score_column": options.score_column is not None,
            "class_offset": has_class_choice,
            "class_order": has_class_choice or options.class_names is not None,
            "class_map": has_class_choice or bool(options.class_map),
        }
        return all(chosen[option] for option in changes)

    def _kept(self, changes: Changes) -> Changes:
        """The options that say to leave things as they are."""
        current = {
            "box_format": self.reading.layout,
            "truth_box_format": self.truth_reading.layout,
            "score_column": self.reading.score_column,
        }
        kept: Changes = {option: current[option] for option in changes if option in current}
        if len(kept) < len(changes):
            kept["class_offset"] = self.options.class_offset or 0
        return kept

    def _offer(self, repair: Repair) -> NeedsChoice:
        keep = Repair(self._kept(dict(repair.changes)), Message("Score the file as it is."))
        remedy = Message(
            "{evidence} Accept this with {flags}, or score the file as it is with {keep}.",
            evidence=repair.evidence,
            flags=Settings(repair.changes),
            keep=Settings(keep.changes),
        )
        if "class_order" in repair.changes:
            remedy = Message(
                "{remedy} The model's own names file (--class-names) is the surest.", remedy=remedy
            )
        return NeedsChoice(
            Message("Very few of its boxes match the truth."),
            remedy,
            options=list(repair.changes),
            repairs=[repair, keep],
            file=self.model.name,
        )

    def _unlinked(self, repair: Repair | None) -> NeedsChoice:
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
                ours=examples(label.title for label in self.model.labels),
                theirs=examples(self.classes.titles.values()),
            ),
            remedy,
            options=["class_names" if self.classes.has_names else "truth_class_names"],
            repairs=[repair] if repair else [],
            file=self.model.name,
        )


def _evidence(best: _Trial, current: _Trial) -> Message:
    causes = [_cause(option, value) for option, value in best.changes.items()]
    cause = causes[0]
    for further in causes[1:]:
        cause = Message("{first} and {second}", first=cause, second=further)
    return Message(
        "With {cause}, {better:.0%} of confident boxes match, not {now:.0%}.",
        cause=cause,
        better=best.share,
        now=current.share,
    )


def _cause(option: str, value: Any) -> Message:
    if option == "class_offset":
        return Message("class ids {offset}", offset=f"{value:+d}".replace("-", "−"))
    if option == "class_order":
        return {
            "coco80": Message("class ids 0–79 as COCO's 1–90"),
            "coco91": Message("COCO's class ids 1–90 as 0–79"),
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
