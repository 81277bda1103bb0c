"""Fit the label audit's weights to planted errors, and compare them with those in the code.

    python -m benchmarks.audit_weights [--set TRUTH.json DETECTIONS...]...

The street sample is always used, and each `--set` adds a COCO truth with its models. A logistic regression
for each kind of error learns which candidates were planted. Every set counts the same, and is audited by
all its models together and by each alone. The comparison uses the seeds that the fit leaves out.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

import metrics
from benchmarks.audit import SEEDS, STREET, damaged_sets, ours, share_found
from metrics.core.arrays import Flags
from metrics.detection.audit.features import WEIGHTS, CandidateErrors, ErrorSearch, Kind
from metrics.detection.dataset import Dataset
from sample_data.label_errors import Planted

FIT_SEEDS = range(100, 110)
Weights = dict[Kind, dict[str, float]]


def are_planted(
    candidates: CandidateErrors, search: ErrorSearch, dataset: Dataset, planted: Sequence[Planted]
) -> Flags:
    """Those that blame a planted error's label, or that lie where a label was removed."""
    seen, found = search.unlabelled, np.zeros(len(candidates.object), dtype=bool)
    ids = dataset.objects.fields["id"][search.rows][candidates.object]
    for error in (each for each in planted if each.kind == candidates.kind):
        fits = np.isin(ids, error.ids) if error.ids else np.ones(len(found), dtype=bool)
        if error.kind == "missing":
            x, y, width, height = error.bbox
            fits &= seen.image[candidates.detection] == dataset.image_ids.index(error.image_id)
            boxes = seen.corners[candidates.detection[fits]]
            fits[fits] = metrics.pair_iou(boxes, (x, y, x + width, y + height)) >= 0.5
        found |= fits
    return found


def fit(sets: Sequence[Sequence[Path]], seeds: Sequence[int] = FIT_SEEDS) -> Weights:
    examples: dict[Kind, list[tuple[Any, Flags, Any]]] = defaultdict(list)
    for truth, *detections in sets:
        for datasets, planted in damaged_sets(truth, detections, seeds):
            models = list(datasets.values())
            for group in (models, *([each] for each in models)):
                search = ErrorSearch(group)
                # All models together count as much as each alone, taken together.
                share = 100 / len(planted) / (1 if group is models else len(models))
                for each in search.candidates():
                    rows = np.column_stack([each.features[name] for name in _feature_names(each.kind)])
                    labels = are_planted(each, search, group[0], planted)
                    examples[each.kind].append((rows, labels, np.full(len(labels), share)))
    weights: Weights = {}
    for kind, parts in examples.items():
        rows, labels, shares = map(np.concatenate, zip(*parts, strict=True))
        if len(set(labels)) < 2:
            print(f"{kind} is not fitted: that needs both planted and sound candidates. Add a --set.")
            continue
        model = LogisticRegression(C=10, max_iter=1000).fit(rows, labels, shares)
        values = np.append(model.intercept_, model.coef_).round(1).tolist()
        weights[kind] = dict(zip(["base", *_feature_names(kind)], values, strict=True))
    return weights


def _feature_names(kind: Kind) -> list[str]:
    return [name for name in WEIGHTS[kind] if name != "base"]


def compare(fitted: Weights, truth: Path, detections: Sequence[Path]) -> None:
    trials = list(damaged_sets(truth, detections, SEEDS))
    for title, weights in (("in the code", dict(WEIGHTS)), ("fitted", fitted)):
        with patch.dict(WEIGHTS, weights):
            together = [share_found(ours(models.values()), planted) for models, planted in trials]
            alone = [
                share_found(ours([each]), planted) for models, planted in trials for each in models.values()
            ]
        print(
            f"{truth.parent.name}, {title}: {np.mean(together):.1%} found by all, {np.mean(alone):.1%} by one"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--set", nargs="+", type=Path, action="append", default=[], metavar="FILE")
    sets = [STREET, *parser.parse_args().set]
    fitted = fit(sets)
    for kind, weights in fitted.items():
        for name, value in weights.items():
            print(f"{kind:12} {name:20} fitted {value:5.1f}   in the code {WEIGHTS[kind][name]:5.1f}")
    for truth, *detections in sets:
        compare(fitted, truth, detections)


if __name__ == "__main__":
    main()
