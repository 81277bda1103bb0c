"""A model's metrics on each slice of the images, and its recall by the objects' attributes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from metrics.core.arrays import ratio
from metrics.core.estimates import LEAST_RESAMPLES, Progress, estimate
from metrics.core.fields import Fields, Slice
from metrics.detection.dataset import Dataset
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.images import image_fields
from metrics.detection.subsets.scorers import SubsetScorer, metrics_of, scorer_of


def slices_of(dataset: Dataset, fields: Iterable[str]) -> list[Slice]:
    return image_fields(dataset).slices(fields)


def slice_rows(
    point: PointResult,
    slices: Sequence[Slice],
    *,
    interval_of: str | None = None,
    progress: Progress | None = None,
) -> list[dict[str, Any]]:
    """Each slice's size and metrics, and the `low` and `high` of one metric's 95% interval."""
    objects, subsets = scorer_of(point, "recall").image_weights, [each.chosen for each in slices]
    rows: list[dict[str, Any]] = [
        {
            "field": each.field,
            "value": each.value,
            "images": int(each.chosen.sum()),
            "objects": int(objects[each.chosen].sum()),
        }
        for each in slices
    ]
    for metric in metrics_of([point.evaluation.dataset]):
        for row, value in zip(rows, scorer_of(point, metric).values(subsets).tolist(), strict=True):
            row[metric] = value
    if interval_of:
        scorer = scorer_of(point, interval_of)
        for done, (row, chosen) in enumerate(zip(rows, subsets, strict=True), start=1):
            row["low"], row["high"] = estimate(scorer.within(chosen), LEAST_RESAMPLES).overall.interval
            if progress:
                progress(done / len(rows))
    return rows


def class_rows(point: PointResult, classes: Sequence[str], *, interval_of: str) -> list[dict[str, Any]]:
    """As `slice_rows`, for classes that have objects."""
    known = metrics_of([point.evaluation.dataset])
    scorers: dict[str, SubsetScorer] = {metric: scorer_of(point, metric) for metric in known}
    recall, estimates = scorers["recall"], estimate(scorer_of(point, interval_of), by_class=True)
    columns: dict[str, Any] = {
        "images": (recall.classes, recall.class_images),
        "objects": (recall.classes, recall.weight.sum(axis=1)),
        **{metric: (scorer.classes, scorer.whole[1]) for metric, scorer in scorers.items()},
    }
    by_name = {
        key: dict(zip(names, values.tolist(), strict=True)) for key, (names, values) in columns.items()
    }
    return [
        {"field": "class", "value": name}
        | {key: values[name] for key, values in by_name.items()}
        | dict(zip(("low", "high"), estimates.class_interval(name), strict=True))
        for name in classes
    ]


def recall_by_attribute(point: PointResult) -> list[dict[str, Any]]:
    """For each value of each attribute of the counted objects, such as `occluded`."""
    evaluation, truth = point.evaluation, point.evaluation.dataset.objects
    counted = evaluation.matcher.counted.copy()
    counted[counted] = evaluation.selected[truth.label[counted]]
    columns = {name: column[counted] for name, column in truth.fields.items() if not _is_an_id(name)}
    attributes, found = Fields(int(counted.sum()), columns), ~point.is_missed[counted]
    rows = []
    for each in attributes.slices(field.name for field in attributes.useful):
        objects, tp = int(each.chosen.sum()), int(np.count_nonzero(found[each.chosen]))
        rows.append(
            {
                "field": each.field,
                "value": each.value,
                "objects": objects,
                "tp": tp,
                "recall": ratio(tp, objects),
            }
        )
    return rows


def _is_an_id(name: str) -> bool:
    return name == "id" or name.endswith("_id")
