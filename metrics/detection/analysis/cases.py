"""From a count to the boxes behind it, worst first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics.core.arrays import Flags, Ints
from metrics.detection.analysis.errors import ERROR_TYPES, MISS
from metrics.detection.point_result import PointResult

NONE = -1


@dataclass(frozen=True, eq=False)
class Cases:
    """Each case is a detection (its rank), an object, or both. The absent side is `NONE`."""

    detections: Ints
    objects: Ints

    def __len__(self) -> int:
        return len(self.detections)

    def __add__(self, other: Cases) -> Cases:
        return Cases(np.append(self.detections, other.detections), np.append(self.objects, other.objects))

    def __getitem__(self, chosen: Flags | Ints | slice) -> Cases:
        return Cases(self.detections[chosen], self.objects[chosen])


def cell_cases(point: PointResult, rows: int | Sequence[int], columns: int | Sequence[int]) -> Cases:
    """The cases that a cell of the confusion matrix counts, or a block of cells. Mistakes come first."""
    matcher = point.evaluation.matcher
    background = len(matcher.dataset.classes)
    in_rows, in_columns = (np.isin(np.arange(background + 1), each) for each in (rows, columns))
    missed = false_negatives(point, in_rows[:-1])
    false = false_positives(point, in_columns[:-1] & in_rows[background])
    return (
        missed[in_columns[np.append(matcher.ranking.label, background)[missed.detections]]]
        + false[false.objects == NONE]
        + true_positives(point, (in_rows & in_columns)[:-1])
    )


def true_positives(point: PointResult, classes: Flags) -> Cases:
    """The loosest fit first."""
    matcher = point.evaluation.matcher
    hits = Cases(point.hits, point.hit_objects)[classes[matcher.ranking.label[point.hits]]]
    return hits[np.argsort(matcher.measure(hits.detections, hits.objects), kind="stable")]


def false_positives(point: PointResult, classes: Flags) -> Cases:
    """The most confident first, each with the object that the matrix pairs it with."""
    label, ranks = point.evaluation.matcher.ranking.label, point.false_ranks
    ranks = ranks[classes[label[ranks]]]
    partner = np.full(len(label), NONE)
    partner[point.mix_ups[0]] = point.mix_ups[1]
    return Cases(ranks, partner[ranks])


def false_negatives(point: PointResult, classes: Flags) -> Cases:
    """Objects taken for another class, the most confident first; then the rest, the largest first."""
    label = point.evaluation.dataset.objects.label
    mixed = Cases(*point.mix_ups)
    unseen = point.is_missed & classes[label]
    unseen[mixed.objects] = False
    return mixed[classes[label[mixed.objects]]] + object_cases(point, np.flatnonzero(unseen))


def all_mistakes(point: PointResult, classes: Flags) -> Cases:
    """False positives and misses, each spread evenly through the list. A mix-up is listed once."""
    false, missed = false_positives(point, classes), false_negatives(point, classes)
    missed = missed[~np.isin(missed.detections, false.detections)]
    depth = np.concatenate([np.linspace(0, 1, len(each), endpoint=False) for each in (false, missed)])
    return (false + missed)[np.argsort(depth, kind="stable")]


def object_cases(point: PointResult, objects: Ints) -> Cases:
    """These objects, the largest first, each with the detection that finds it."""
    truth = point.evaluation.dataset.objects
    objects = objects[np.argsort(-truth.box_area[objects], kind="stable")]
    finder = np.full(len(truth), NONE)
    finder[point.hit_objects] = point.hits
    return Cases(finder[objects], objects)


def error_cases(point: PointResult, error_type: str, classes: Flags) -> Cases:
    """The cases of one TIDE type, each with the object that it comes nearest to."""
    matcher, errors, kind = point.evaluation.matcher, point.matches.errors, ERROR_TYPES.index(error_type)
    if kind == MISS:
        missed = errors.misses(point.kept, point.is_missed) & classes[matcher.dataset.objects.label]
        return object_cases(point, np.flatnonzero(missed))
    ranks = np.sort(errors.ranks(kind, point.kept))
    ranks = ranks[classes[matcher.ranking.label[ranks]]]
    return Cases(ranks, errors.aimed_at(ranks))


def errors_not_kept(point: PointResult, error_type: str, classes: Flags) -> int:
    """How many errors of a type score under the threshold. Its cost counts them, and its count does not."""
    ranking = point.evaluation.matcher.ranking
    ranks = point.matches.errors.ranks(ERROR_TYPES.index(error_type), len(ranking.label))
    return int(classes[ranking.label[ranks[~point.keeps(ranks)]]].sum())
