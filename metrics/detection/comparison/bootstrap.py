"""How far mAP would move on other images: a paired bootstrap that reweights the existing matches."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from metrics.core.arrays import Floats, Ints, ratios
from metrics.core.uncertainty import Difference, holm, percentile_interval
from metrics.detection.evaluation import Evaluation
from metrics.detection.iou_result import IouResult
from metrics.detection.matching.average_precision import weighted_average_precision
from metrics.detection.matching.matcher import FALSE
from metrics.messages import Notice, examples

RESAMPLES = 1000
RESAMPLES_PER_PAIR = 100
"""The least p-value is 2 / resamples, times the pairs. With a fixed count, many models could never differ."""
FEW_IMAGES = 5
"""A class in fewer images than this is absent from more than 1 resample in 100."""
_CELLS_PER_BATCH = 1 << 21


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Each model's mAP with its 95% interval, and each pair's difference."""

    maps: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    pairs: tuple[Difference, ...]
    resamples: int
    notices: tuple[Notice, ...]


def bootstrap(
    models: Mapping[str, Evaluation],
    *,
    iou: float = 0.5,
    resamples: int | None = None,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> Bootstrap:
    """Compare models that were joined with one truth together. All see the same resamples of its images.

    Intervals are percentile intervals. A p-value is two-sided and Holm-corrected over the pairs.
    `progress` is told the share that is done.
    """
    if resamples is None:
        resamples = max(RESAMPLES, RESAMPLES_PER_PAIR * math.comb(len(models), 2))
    if not models or resamples < 1:
        raise ValueError("A bootstrap needs at least one model and one resample.")
    first = next(iter(models.values()))
    images = len(first.dataset.images)
    matches = {name: model.matches(iou) for name, model in models.items()}
    reweighted = {name: ReweightedMap(found) for name, found in matches.items()}
    widest = max(1, images, *(model.widest for model in reweighted.values()))
    batch = min(max(_CELLS_PER_BATCH // widest, 8), 100)
    random = np.random.default_rng(seed)
    resampled = {name: np.empty(resamples) for name in models}
    for start in range(0, resamples, batch):
        end = min(start + batch, resamples)
        draws = [random.integers(max(images, 1), size=images) for _ in range(start, end)]
        weights = np.column_stack([np.bincount(draw, minlength=images) for draw in draws]).astype(float)
        for name, model in reweighted.items():
            resampled[name][start:end] = model.maps(weights)
        if progress:
            progress(end / resamples)

    maps = {name: found.map for name, found in matches.items()}
    gaps = {(a, b): resampled[a] - resampled[b] for a, b in combinations(models, 2)}
    p_values = holm([_two_sided_p(gap) for gap in gaps.values()])
    pairs = tuple(
        Difference(a, b, maps[a] - maps[b], percentile_interval(gap), float(p_value))
        for ((a, b), gap), p_value in zip(gaps.items(), p_values, strict=True)
    )
    intervals = {name: percentile_interval(values) for name, values in resampled.items()}
    return Bootstrap(maps, intervals, pairs, resamples, _rare_class_notices(first))


class ReweightedMap:
    """mAP when each image counts some whole number of times.

    Only hits move AP, so the false positives between two hits are summed by one sparse product.
    """

    def __init__(self, matches: IouResult) -> None:
        from scipy.sparse import csr_array

        matcher, ranking, truth = matches.matcher, matches.matcher.ranking, matches.matcher.dataset.objects
        images = len(matcher.dataset.images)

        def counts(rows: Ints, image: Ints, height: int) -> csr_array:
            return csr_array((np.ones(len(rows)), (rows, image)), shape=(height, images))

        false = np.flatnonzero(matches.outcome[ranking.by_class] == FALSE)
        next_hit = np.searchsorted(matches.match.hits, false)
        ranks = ranking.by_class[false]
        matters = np.append(matches.hit_labels, -1)[next_hit] == ranking.label[ranks]
        gaps = counts(next_hit[matters], matcher.image[ranks[matters]], len(matches.hits))
        hit_image = matcher.image[matches.hits]
        bounds = np.searchsorted(matches.hit_labels, np.arange(len(matches.selected) + 1))
        labels = np.flatnonzero(matches.selected & (matcher.object_counts > 0))
        counted = matcher.counted
        self._objects = counts(truth.label[counted], truth.image[counted], len(matches.selected))[labels]
        spans = [slice(bounds[label], bounds[label + 1]) for label in labels]
        self._classes = [(hit_image[span], gaps[span]) for span in spans]
        self._matches = matches
        self.widest = int(np.diff(bounds).max(initial=0))

    def maps(self, weights: Floats) -> Floats:
        """`weights` has a row per image and a column per resample. An absent class stays out of the mean."""
        objects = self._objects @ weights
        interpolation = self._matches.matcher.protocol.interpolation
        total = np.zeros(weights.shape[1])
        for (hit_image, gaps), present in zip(self._classes, objects, strict=True):
            tp, fp = weights[hit_image].cumsum(axis=0), (gaps @ weights).cumsum(axis=0)
            total += np.nan_to_num(weighted_average_precision(tp, fp, present, interpolation))
        return ratios(total, (objects > 0).sum(axis=0)) * self._matches.if_scored(1.0)


def _two_sided_p(gaps: Floats) -> float:
    defined = gaps[~np.isnan(gaps)]
    if not defined.size:
        return math.nan
    rarer_side = min(int((defined <= 0).sum()), int((defined >= 0).sum()))
    return min(1.0, 2 * (rarer_side + 1) / (len(defined) + 1))


def _rare_class_notices(model: Evaluation) -> tuple[Notice, ...]:
    images = model.image_level.images_with_objects
    rare = np.flatnonzero(model.selected & (images > 0) & (images < FEW_IMAGES))
    if not len(rare):
        return ()
    notice = Notice(
        "rare_classes_resampled",
        "Classes in fewer than {few} images ({count}: {names}) are absent from some resamples and stay "
        "out of their mAP. Read the intervals as rough.",
        few=FEW_IMAGES,
        count=len(rare),
        names=examples(model.dataset.classes[label] for label in rare),
    )
    return (notice,)
