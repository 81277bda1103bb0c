"""What a box hides: the objects whose box is right and whose shape is not, and each keypoint's error."""

from __future__ import annotations

from typing import Any

import numpy as np

from metrics.core.arrays import Ints, defined_mean
from metrics.detection.geometry.keypoints import KeypointMeasure
from metrics.detection.point_result import PointResult

NEAR = 0.5
"""A keypoint counts as found from this similarity on."""


def shape_facts(point: PointResult) -> dict[str, Any]:
    """The keys that a geometry adds to a model's JSON."""
    facts: dict[str, Any] = {}
    if point.evaluation.protocol.scores_shapes:
        facts["box_only"] = len(box_only_pairs(point)[0])
    if isinstance(point.evaluation.matcher.geometry, KeypointMeasure):
        facts["keypoints"] = keypoint_rows(point)
    return facts


def box_only_pairs(point: PointResult) -> tuple[Ints, Ints]:
    """The missed objects that are found when boxes are scored, and the ranks that find their boxes."""
    evaluation = point.evaluation
    boxes = PointResult(evaluation.as_boxes, point.iou, point.confidence, point.thresholds)
    label = evaluation.dataset.objects.label[boxes.hit_objects]
    chosen = point.is_missed[boxes.hit_objects] & evaluation.selected[label]
    return boxes.hit_objects[chosen], boxes.hits[chosen]


def box_only_columns(point: PointResult) -> dict[str, Any]:
    """The same pairs, with the widest gap between the two overlaps first."""
    evaluation, (objects, ranks) = point.evaluation, box_only_pairs(point)
    dataset, truth = evaluation.dataset, evaluation.dataset.objects
    box_iou, iou = (each.matcher.measure(ranks, objects) for each in (evaluation.as_boxes, evaluation))
    columns = {
        "image": np.array(dataset.images, dtype=object)[truth.image[objects]],
        "name": np.array(dataset.classes, dtype=object)[truth.label[objects]],
        "score": evaluation.matcher.ranking.score[ranks] * point.matches.if_scored(1.0),
        "box_iou": box_iou,
        "iou": iou,
    }
    order = np.argsort(iou - box_iou, kind="stable")
    return {name: values[order] for name, values in columns.items()}


def keypoint_rows(point: PointResult) -> list[dict[str, Any]]:
    """For each class and keypoint, over the matched objects on which it is labelled."""
    evaluation, rows = point.evaluation, []
    measure, dataset = evaluation.matcher.geometry, evaluation.dataset
    if not isinstance(measure, KeypointMeasure):
        return []
    label = dataset.objects.label[point.hit_objects]
    for each in np.flatnonzero(evaluation.selected & (evaluation.matcher.object_counts > 0)).tolist():
        objects, ranks = point.hit_objects[label == each], point.hits[label == each]
        squared, similarities = measure.compare(evaluation.matcher.ranking.source[ranks], objects)
        for at, name in enumerate(measure.names(each)):
            is_labelled = measure.is_labelled[objects, at]
            distance, similarity = (
                np.sqrt(squared[is_labelled, at]),
                np.nan_to_num(similarities[is_labelled, at]),
            )
            distance = distance[~np.isnan(distance) & dataset.in_pixels]
            rows.append(
                {
                    "name": dataset.classes[each],
                    "keypoint": name,
                    "labelled": len(similarity),
                    "distance": float(np.median(distance)) if len(distance) else np.nan,
                    "similarity": defined_mean(similarity),
                    "found": defined_mean(similarity >= NEAR),
                }
            )
    return rows
