"""A multi-label model's macro means on random halves of its rows, for their intervals and tests."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from metrics.classification.data import Predictions
from metrics.classification.multilabel import LabelThresholds, MultilabelEvaluation
from metrics.core.arrays import Flags, Floats, Ints, defined_mean, defined_means, first_seen_codes, ratios
from metrics.core.groups import Groups, group_margin
from metrics.core.half_samples import Estimate, random_halves

HALVES, SEED = 200, 0
_MOST_CELLS = 20_000_000
"""Of the units times the halves that are held at once."""


def units_of(data: Predictions) -> Ints:
    """What each row is resampled with. They are numbered by id, so that the rows' order changes nothing."""
    groups = data.groups
    order = (
        np.arange(len(data.truth)) if data.ids is None else np.argsort(data.ids.astype(str), kind="stable")
    )
    units = np.empty(len(order), dtype=int)
    units[order] = first_seen_codes(groups.units[order], groups.unit_count)[0]
    return units


def area_estimates(model: MultilabelEvaluation, units: Ints) -> dict[str, Estimate]:
    """Of the macro means of AUC and AP."""
    data, scores = model.predictions, np.asarray(model.predictions.scores)
    batches = [
        np.array(
            [
                _areas(is_true == 1, own, units, chosen)
                for is_true, own in zip(data.truth.T, scores.T, strict=True)
            ]
        )
        for chosen in _halves(units)
    ]
    by_label, whole = np.concatenate(batches, axis=-1), model.class_scores().columns
    return {
        key: _estimate(whole[key].astype(float), by_label[:, at], data.truth == 1, data.groups)
        for at, key in enumerate(("roc_auc", "average_precision"))
    }


def f1_estimate(model: MultilabelEvaluation, threshold: LabelThresholds, units: Ints) -> Estimate:
    """The thresholds are taken as given, and are not chosen again on each half."""
    from scipy.sparse import csr_array

    data, said = model.predictions, model.predicted(threshold)
    hits, sizes = (csr_array(each.T) for each in (data.truth & said, data.truth + said))
    batches = [ratios(2 * (hits @ chosen[units]), sizes @ chosen[units]) for chosen in _halves(units)]
    whole = model.class_scores(threshold).columns["f1"].astype(float)
    return _estimate(whole, np.concatenate(batches, axis=-1), (data.truth | said) == 1, data.groups)


def _halves(units: Ints) -> Iterator[Floats]:
    batch = max(1, _MOST_CELLS // len(units))
    return (each.astype(np.float32) for each in random_halves(int(units.max()) + 1, HALVES, batch, SEED))


def _areas(positive: Flags, scores: Floats, units: Ints, chosen: Floats) -> Floats:
    """One label's AUC and AP on each half.

    Only the positives' scores matter. So rows are counted in bins, from the top: above the first of those
    scores, equal to it, between it and the next, and so on.
    """
    from scipy.sparse import csr_array

    levels = np.unique(-scores[positive])
    if not len(levels):
        return np.full((2, chosen.shape[1]), np.nan)
    bins = np.searchsorted(levels, -scores, "left") + np.searchsorted(levels, -scores, "right")

    def counted(rows: Flags) -> Floats:
        ones, shape = np.ones(rows.sum(), np.float32), (2 * len(levels) + 1, len(chosen))
        return (csr_array((ones, (bins[rows], units[rows])), shape) @ chosen).astype(float)

    hits, others = counted(positive)[1::2], counted(~positive)
    tp, fp, negatives = hits.cumsum(axis=0), others.cumsum(axis=0)[1::2], others.sum(axis=0)
    outranked = (hits * (negatives - fp + others[1::2] / 2)).sum(axis=0)
    precisions = (hits * tp / np.maximum(tp + fp, 1)).sum(axis=0)
    return np.array([ratios(outranked, tp[-1] * negatives), ratios(precisions, tp[-1])])


def _estimate(whole: Floats, halves: Floats, bears: Flags, groups: Groups) -> Estimate:
    """`whole` and `halves` are by label. `bears` says, by row and label, whether the value rests on it."""
    defined = ~np.isnan(whole)
    bears, halves = bears[:, defined], halves[defined]
    weights, half = bears.sum(axis=1).astype(float), groups.unit_count // 2
    effective = groups.effective(weights)
    return Estimate(
        value=defined_mean(whole),
        halves=defined_means(halves, axis=0),
        images=int(np.count_nonzero(weights)),
        parts=whole[defined],
        part_images=bears.sum(axis=0),
        part_units=np.array([np.count_nonzero(groups.sums(each)) for each in bears.T], dtype=int),
        units=int(np.count_nonzero(groups.sums(weights))),
        effective_units=effective,
        scale=group_margin(effective) * half / (groups.unit_count - half) if groups.field else 1,
    )
