"""The label audit: planted errors found, beside cleanlab's ObjectLab; and its time, against one evaluation.

`python -m benchmarks.audit TRUTH.json DETECTIONS...` plants the errors in any COCO truth instead.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import metrics
import sample_data
from benchmarks.workloads import STANDARD
from metrics.detection.audit.suspects import find_suspects
from metrics.detection.dataset import Dataset
from metrics.detection.evaluation import Evaluation
from sample_data.label_errors import Planted, plant

SEEDS = range(3)
STREET = [
    Path(sample_data.__file__).parent / "street" / name
    for name in ("ground_truth.json", "eager.json", "careful.json", "budget.csv")
]
OBJECTLAB_THRESHOLDS = {"default": (0.5, 0.95), "lowered": (0.2, 0.5)}
"""Few detections reach its default thresholds, so it is also run with lower ones."""
Named = tuple[Any, int, Any]
"""A suspect's annotation id (None for a missing label), its image's id and its corners."""


def share_found(suspects: Sequence[Named], planted: Sequence[Planted]) -> float:
    """Among twice as many suspects as there are errors."""
    first = suspects[: 2 * len(planted)]
    blamed = {id for id, _, _ in first}

    def is_found(error: Planted) -> bool:
        x, y, width, height = error.bbox
        added = (box for id, image, box in first if id is None and image == error.image_id and not error.ids)
        overlaps = (metrics.pair_iou(box, (x, y, x + width, y + height)) for box in added)
        return bool(blamed.intersection(error.ids)) or any(iou >= 0.5 for iou in overlaps)

    return float(np.mean([is_found(error) for error in planted]))


def ours(models: Iterable[Dataset]) -> list[Named]:
    named = {str(at): dataset for at, dataset in enumerate(models)}
    ids: Any = named["0"].image_ids
    return [(each.annotation_id, ids[each.image_index], each.box) for each in find_suspects(named)]


def objectlab(dataset: Dataset, low: float, high: float) -> list[Named]:
    """Its three scores for each box, in one list. It takes one model."""
    from cleanlab.object_detection import rank

    truth, found = dataset.objects, dataset.predictions
    images = range(len(dataset.images))
    rows = [np.flatnonzero((truth.image == at) & ~truth.crowd) for at in images]
    table = np.column_stack([found.corners, found.score]).astype(np.float32)
    labels = [{"bboxes": truth.corners[own].astype(np.float32), "labels": truth.label[own]} for own in rows]
    predictions = []
    for at in images:
        own, by_class = found.image == at, np.empty(len(dataset.classes), dtype=object)
        for label in range(len(by_class)):
            by_class[label] = table[own][found.label[own] == label]
        predictions.append(by_class)
    given: dict[str, Any] = {"labels": labels, "predictions": predictions}
    scores = (
        rank.compute_overlooked_box_scores(**given, high_probability_threshold=high),
        rank.compute_badloc_box_scores(**given, low_probability_threshold=low),
        rank.compute_swap_box_scores(**given, high_probability_threshold=high),
    )
    scored: list[tuple[float, Any]] = []
    for at, missing, misplaced, swapped in zip(images, *scores, strict=True):
        image, boxes = dataset.image_ids[at], np.concatenate(list(predictions[at]))[:, :4]
        scored += [
            (score, (None, image, box)) for score, box in zip(missing, boxes, strict=True) if score < 1
        ]
        worst = zip(np.minimum(misplaced, swapped), truth.fields["id"][rows[at]], strict=True)
        scored += [(score, (id, image, None)) for score, id in worst]
    return [named for _, named in sorted(scored, key=lambda each: each[0])]


def damaged_sets(
    truth: Path, detections: Sequence[Path], seeds: Iterable[int]
) -> Iterator[tuple[Mapping[str, Dataset], list[Planted]]]:
    """For each seed: the models, joined with the truth after errors were planted in it; and those errors."""
    models = {path.stem: metrics.read_detections(path) for path in detections}
    for seed in seeds:
        damaged, planted = plant(json.loads(truth.read_bytes()), seed)
        results = metrics.compare(damaged, models).models
        yield {name: result.dataset for name, result in results.items()}, planted


def compare(truth: Path, detections: Sequence[Path]) -> None:
    shares: dict[str, list[float]] = {}
    for datasets, planted in damaged_sets(truth, detections, SEEDS):
        lists = {"Boxscore, all models": ours(datasets.values())}
        for name, dataset in datasets.items():
            lists[f"Boxscore, {name}"] = ours([dataset])
            for title, thresholds in OBJECTLAB_THRESHOLDS.items():
                lists[f"ObjectLab, {title} thresholds, {name}"] = objectlab(dataset, *thresholds)
        for title, suspects in lists.items():
            shares.setdefault(title, []).append(share_found(suspects, planted))
    for title, each in shares.items():
        print(f"{title}: {np.mean(each):.0%} of {len(planted)} planted errors, over {len(each)} seeds")


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    compare(STREET[0], STREET[1:])
    dataset = metrics.evaluate(*STANDARD.files()).dataset
    whole = min(_seconds(lambda: Evaluation(dataset).at().to_dict()) for _ in range(3))
    taken = min(_seconds(lambda: find_suspects({"": dataset})) for _ in range(3))
    print(f"the standard workload, without reading: {taken:.2f} s, {taken / whole:.2f} evaluations")


if __name__ == "__main__":
    compare(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:]])
