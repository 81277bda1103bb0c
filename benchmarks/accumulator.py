"""Batches of tensors to the twelve COCO numbers, beside two streaming evaluators."""

from __future__ import annotations

import time
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import numpy as np

import metrics
from benchmarks.workloads import STANDARD
from metrics.detection.dataset import Boxes, Dataset

BATCH = 16
Entries = list[dict[str, Any]]
Batches = list[tuple[Entries, Entries]]


def batches_of(dataset: Dataset) -> Batches:
    import torch

    def entries(boxes: Boxes, **columns: np.ndarray) -> Entries:
        columns |= {"boxes": boxes.corners.astype(np.float32), "labels": boxes.label.astype(np.int64)}
        order = np.argsort(boxes.image, kind="stable")
        parts = np.split(order, np.searchsorted(boxes.image[order], np.arange(1, len(dataset.images))))
        return [{key: torch.from_numpy(each[rows]) for key, each in columns.items()} for rows in parts]

    targets = entries(dataset.objects)
    outputs = entries(dataset.predictions, scores=dataset.predictions.score.astype(np.float32))
    return [(targets[at : at + BATCH], outputs[at : at + BATCH]) for at in range(0, len(targets), BATCH)]


def with_boxscore(batches: Batches) -> float:
    seen = metrics.Accumulator()
    for targets, outputs in batches:
        seen.update(targets, outputs)
    return seen.compute().protocol_summary["AP"]


def with_torchmetrics(batches: Batches) -> float:
    from torchmetrics.detection import MeanAveragePrecision

    seen = MeanAveragePrecision()
    for targets, outputs in batches:
        seen.update(outputs, targets)
    return float(seen.compute()["map"])


def with_hotcoco(batches: Batches) -> float:
    """It takes no tensors, so its time includes the plainest way to give it them."""
    from hotcoco import StreamingEval

    def sized(entry: dict[str, Any]) -> np.ndarray:
        corners = entry["boxes"].numpy().astype(float)
        return np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])

    seen = StreamingEval([{"id": at, "name": str(at)} for at in range(STANDARD.classes)])
    for number, (targets, outputs) in enumerate(batches):
        ids = range(number * BATCH, number * BATCH + len(targets))
        objects = [
            {"image_id": at, "bbox": box, "area": box[2] * box[3], "category_id": label, "iscrowd": 0}
            for at, each in zip(ids, targets, strict=True)
            for box, label in zip(sized(each).tolist(), each["labels"].tolist(), strict=True)
        ]
        found = [
            np.column_stack([np.full(len(each["labels"]), at), sized(each), each["scores"], each["labels"]])
            for at, each in zip(ids, outputs, strict=True)
        ]
        numbered = [each | {"id": at} for at, each in enumerate(objects, 1)]
        seen.update([{"id": at} for at in ids], numbered, np.concatenate(found))
    result = seen.finalize()
    result.accumulate()
    result.summarize()
    return float(result.stats[0])


def best_of(turns: int, score: Callable[[Batches], float], batches: Batches) -> tuple[float, float]:
    times = []
    for _ in range(turns):
        start = time.perf_counter()
        value = score(batches)
        times.append(time.perf_counter() - start)
    return min(times), value


def main() -> None:
    if not all(map(find_spec, ("torchmetrics", "torchvision"))):
        print("Left out: it needs `uv run --with torchmetrics --with torchvision`.")
        return
    batches = batches_of(metrics.evaluate(*STANDARD.files()).dataset)
    ours, expected = best_of(3, with_boxscore, batches)
    rows = {"boxscore": (ours, expected), "hotcoco": best_of(3, with_hotcoco, batches)}
    rows["torchmetrics"] = best_of(1, with_torchmetrics, batches)
    for tool, (seconds, value) in rows.items():
        print(f"{tool}: {seconds:.2f} s ({seconds / ours:.2f}×), AP {value:.6f}")
        # torchmetrics converts boxes in single precision.
        if abs(value - expected) > (1e-4 if tool == "torchmetrics" else 1e-5):
            raise SystemExit("The results differ.")
    print(f"Four times the batches take {best_of(3, with_boxscore, batches * 4)[0] / ours:.1f}× the time")
