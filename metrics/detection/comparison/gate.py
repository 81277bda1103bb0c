"""The gate between two detectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from metrics.core.estimates import Estimates, Progress
from metrics.core.gate import Gate, GateSide, gate_of
from metrics.detection.point_result import PointResult
from metrics.detection.subsets.scorers import RANKED_METRICS, scorer_of
from metrics.detection.subsets.slices import slices_of


def gate(
    baseline: PointResult,
    candidate: PointResult,
    *,
    metric: str | None = None,
    tolerance: float = 0.0,
    by_class: bool = False,
    slice_by: Iterable[str] = (),
    strict: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    known: Sequence[Estimates | None] = (None, None),
) -> Gate:
    metric = metric or baseline.evaluation.protocol.main_metric
    slices = slices_of(baseline.evaluation.dataset, [slice_by] if isinstance(slice_by, str) else slice_by)
    classes = baseline.evaluation.largest_classes() if by_class else []
    sides = [_side(point, metric, each) for point, each in zip((baseline, candidate), known, strict=True)]
    return gate_of(
        metric, sides, classes, slices, tolerance=tolerance, strict=strict, seed=seed, progress=progress
    )


def _side(point: PointResult, metric: str, known: Estimates | None) -> GateSide:
    evaluation, truth = point.evaluation, point.evaluation.dataset.objects
    found = point.matches.match.hit_objects if metric in RANKED_METRICS else point.hit_objects
    found = found[evaluation.selected[truth.label[found]]]
    return GateSide(
        scorer_of(point, metric), truth.image[found], truth.label[found], evaluation.dataset.classes, known
    )
