"""One model's overlaps under one protocol, and the match that they give at any IoU."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from metrics.core import parallel
from metrics.core.activity import doing
from metrics.core.arrays import Flags, Floats, Ints, first_highest, running_total, stable_order
from metrics.detection.dataset import ALL_CLASSES, Dataset
from metrics.detection.geometry.choice import measure_for
from metrics.detection.geometry.overlaps import Candidates, find_candidates
from metrics.detection.matching.assignment import Claims
from metrics.detection.matching.exemptions import lists_checked_classes, repeated, unverifiable
from metrics.detection.matching.ranking import rank_detections
from metrics.detection.protocols import Protocol
from metrics.messages import Message

FALSE, HIT, IGNORED = 0, 1, 2
CLOSE = 0.5
USUAL_FLOOR = 0.05
"""Overlaps below the slider's range are kept only once a lower threshold asks for them."""


@dataclass(frozen=True, eq=False)
class Assignment:
    """Which detections are hits and which are ignored, as ascending positions. The rest are false."""

    hits: Ints
    hit_objects: Ints
    ignored: Ints


@dataclass(frozen=True, eq=False)
class Nearest:
    """By position: the counted object that a detection overlaps most, or -1, and that overlap."""

    object: Ints
    iou: Floats


class Matcher:
    def __init__(self, dataset: Dataset, protocol: Protocol) -> None:
        self.dataset, self.protocol = dataset, protocol
        _say_scoring(dataset)
        rank = partial(rank_detections, dataset, protocol)
        # Another core ranks while shapes are prepared. For boxes it would only cost memory.
        ranking = parallel.aside(rank).result if protocol.scores_shapes else rank
        self.geometry = measure_for(dataset, protocol)
        self.ranking, objects = ranking(), dataset.objects
        nothing = np.zeros(len(objects), dtype=bool)
        removes_crowds = protocol.ignores == "crowds removed"
        self.is_removed: Flags = objects.crowd | repeated(objects) if removes_crowds else nothing
        """The protocol treats these objects as absent, so a detection on one is false."""
        self.is_region: Flags = (objects.label == ALL_CLASSES) & ~self.is_removed
        is_blank, crowd = (
            self.geometry.is_blank,
            self.is_region if protocol.ignores == "nothing" else objects.crowd,
        )
        self.absorbing: Flags = crowd | (
            (objects.difficult | is_blank) & (protocol.ignores == "crowd and difficult")
        )
        self.counted: Flags = ~(self.absorbing | self.is_region | self.is_removed | is_blank)
        self.object_counts = self.count_objects(self.counted)
        self._over_detection = self.is_region | (objects.crowd & (protocol.ignores == "crowd"))
        self._candidates: dict[tuple[str, float], Candidates] = {}
        self._asked_for_others = False
        self._claims: dict[float, Claims] = {}
        self._nearest: dict[float, tuple[Nearest, Nearest]] = {}

    @property
    def nbytes(self) -> int:
        pairs = sum(len(candidates.object) for candidates in list(self._candidates.values()))
        return 100 * (len(self.ranking) + len(self.dataset.objects)) + 12 * pairs

    def count_objects(self, chosen: Flags | Ints) -> Ints:
        return np.bincount(self.dataset.objects.label[chosen], minlength=len(self.dataset.classes))

    def count_detections(self, ranks: Ints) -> Ints:
        return np.bincount(self.ranking.label[ranks], minlength=len(self.dataset.classes))

    def measure(self, ranks: Ints, objects: Ints, row: Ints | None = None, floor: float = 0.0) -> Floats:
        """The overlap of each of `ranks`, or of `ranks[row]`, with its object. Below `floor` it may be 0."""
        source = self.ranking.source.take(ranks)
        source = source if row is None else source.take(row)
        iou = self.geometry.overlap_from(floor, source, objects, self._over_detection.take(objects))
        # One step down, an overlap reaches a threshold only if it was above it.
        return np.nextafter(iou, 0) if self.protocol.is_strict else iou

    @cached_property
    def image(self) -> Ints:
        """Each detection's image."""
        return self.dataset.predictions.image[self.ranking.source]

    @cached_property
    def object_keys(self) -> Ints:
        """Each object's image and class, as in `RankedDetections.group_keys`."""
        objects = self.dataset.objects
        return objects.image.astype(np.int64) * len(self.dataset.classes) + objects.label

    def same_class(self, threshold: float) -> Candidates:
        """Candidates of a detection's own class. Rows are positions."""
        return self._same_class(_floor_for(threshold))

    def _same_class(self, floor: float) -> Candidates:
        if ("same", floor) not in self._candidates:
            _say_scoring(self.dataset)
            ranking = self.ranking
            objects = self._in_preference(~(self.is_region | self.is_removed), self.object_keys)
            keys = self.object_keys[objects]
            group = np.searchsorted(ranking.group_keys, keys)
            detected = np.append(ranking.group_keys, -1)[group] == keys
            count = np.bincount(group[detected], minlength=len(ranking.group_keys))
            positions = np.flatnonzero((count > 0)[ranking.group][ranking.by_class])
            groups = ranking.group[ranking.by_class[positions]]

            def measure_own(at: Ints, row: Ints, paired: Ints) -> Floats:
                iou = self.measure(ranking.by_class[at], paired, row, floor)
                if self.protocol.matching == "best":
                    # Two pairs matter: the best object, and for the error type the best counted one.
                    best = first_highest(iou, row) | first_highest(iou * self.counted.take(paired), row)
                    iou *= best
                return iou

            self._candidates["same", floor] = find_candidates(
                positions,
                running_total(count)[groups],
                count[groups],
                objects[detected],
                measure_own,
                floor,
            )
        return self._candidates["same", floor]

    def other_class(self, threshold: float, kept: int | None = None) -> Candidates:
        """Candidates among other classes' counted objects, for the first `kept` or more. Rows are ranks."""
        floor = _floor_for(threshold)
        if ("other", floor) not in self._candidates:
            # A command asks once, and needs only the kept detections. A second call measures and keeps all.
            asks_once, self._asked_for_others = not self._asked_for_others, True
            if asks_once and kept is not None:
                return self._within_images(self.counted, reachable(threshold), kept)
            self._candidates["other", floor] = self._within_images(self.counted, floor)
        return self._candidates["other", floor]

    def nearest(self, threshold: float) -> tuple[Nearest, Nearest]:
        """Of each detection's own class, and of any other."""
        floor = _floor_for(threshold)
        if floor not in self._nearest:
            same, other = self.same_class(threshold), self.other_class(threshold)
            position = np.empty_like(self.ranking.by_class)
            position[self.ranking.by_class] = np.arange(len(position))
            self._nearest[floor] = (
                self._best_counted(same, same.detection),
                self._best_counted(other, position[other.detection]),
            )
        return self._nearest[floor]

    def _best_counted(self, candidates: Candidates, positions: Ints) -> Nearest:
        nearest = Nearest(np.full(len(self.ranking), -1, dtype=np.int32), np.zeros(len(self.ranking)))
        rows, pair = np.arange(len(positions)), candidates.start[:-1]
        while len(rows):
            found = self.counted[candidates.object[pair]]
            nearest.object[positions[rows[found]]] = candidates.object[pair[found]]
            nearest.iou[positions[rows[found]]] = candidates.iou[pair[found]]
            goes_on = ~found & (pair + 1 < candidates.start[rows + 1])
            rows, pair = rows[goes_on], pair[goes_on] + 1
        return nearest

    def claims(self, threshold: float) -> Claims:
        # Most matches are at IoU 0.5 or more, where far fewer pairs matter.
        floor = CLOSE if threshold >= CLOSE else _floor_for(threshold)
        if floor not in self._claims:
            is_measured_apart = self.geometry.gains_by_floor and ("same", USUAL_FLOOR) not in self._candidates
            candidates = self._same_class(floor if is_measured_apart else _floor_for(floor)).reaching(floor)
            best_only = self.protocol.matching == "best"
            self._claims[floor] = Claims(candidates, self.absorbing, best_only=best_only)
        return self._claims[floor]

    def match(self, threshold: float, counted: Flags | None = None) -> Assignment:
        """Match within class. Objects outside `counted` are ignored, as a size band needs."""
        counted = self.counted if counted is None else counted
        threshold = reachable(threshold)
        positions, objects = self.claims(threshold).settle(threshold, counted)
        is_hit = counted[objects]
        hits, ignored = positions[is_hit], positions[~is_hit]
        if self.is_region.any():
            covered = np.flatnonzero(self._region_cover >= threshold)
            ignored = np.union1d(ignored, np.setdiff1d(covered, hits))
        if self.is_excused is not None:
            is_ignored = self.is_excused[self.ranking.group[self.ranking.by_class]]
            is_ignored[ignored], is_ignored[hits] = True, False
            ignored = np.flatnonzero(is_ignored)
        return Assignment(hits, objects[is_hit], ignored)

    @cached_property
    def is_excused(self) -> Flags | None:
        """By group: an unmatched detection is ignored, since the truth cannot call it false."""
        if not (self.protocol.is_federated and lists_checked_classes(self.dataset)):
            return None
        return unverifiable(self.dataset, self.ranking.group_keys, self.object_keys[~self.is_region])

    @cached_property
    def _region_cover(self) -> Floats:
        """By position: the largest share of the detection that lies in one ignored region."""
        regions = self._within_images(self.is_region, _floor_for(0))
        cover = np.zeros(len(self.ranking))
        cover[regions.detection] = regions.best
        return cover[self.ranking.by_class]

    def _within_images(self, chosen: Flags, floor: float, kept: int | None = None) -> Candidates:
        truth = self.dataset.objects
        objects = self._in_preference(chosen, truth.image)
        count = np.bincount(truth.image[objects], minlength=len(self.dataset.images))
        if len(self.dataset.classes) == 1 and not self.is_region[objects].any():
            count[:] = 0

        def measure_others(ranks: Ints, row: Ints, paired: Ints) -> Floats:
            differs = self.ranking.label[ranks].take(row) != truth.label.take(paired)
            if not self.geometry.is_costly:
                return self.measure(ranks, paired, row) * differs
            iou = np.zeros(len(paired))
            iou[differs] = self.measure(ranks, paired[differs], row[differs], floor)
            return iou

        image = self.image[:kept]
        first, own = (each.astype(np.int32)[image] for each in (running_total(count), count))
        ranks = np.arange(len(image), dtype=np.int32)
        return find_candidates(ranks, first, own, objects, measure_others, floor)

    def _in_preference(self, chosen: Flags, keys: Ints) -> Ints:
        """The chosen objects by key, and within a key in the order that settles equal overlaps."""
        objects = np.flatnonzero(chosen)
        if self.protocol.iou_ties == "last":
            objects = objects[::-1]
        return objects[stable_order(keys[objects])]


def reachable(threshold: float) -> float:
    """Rounding can leave identical boxes just short of IoU 1."""
    return min(threshold, 1 - 1e-10)


def _say_scoring(dataset: Dataset) -> None:
    doing(Message("Scoring {file}", file=dataset.predictions.origin.source))


def _floor_for(threshold: float) -> float:
    return USUAL_FLOOR if threshold >= USUAL_FLOOR else float(np.finfo(float).tiny)
