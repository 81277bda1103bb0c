"""One tool's COCO summary and times, in a process of its own: TOOL TRUTH DETECTIONS [GEOMETRY] [again]."""

from __future__ import annotations

import json
import statistics
import sys
from collections.abc import Callable
from importlib import import_module
from time import perf_counter
from typing import Any

MASKS = ("mask", "boundary")
PEERS = {
    "pycocotools": ("pycocotools.coco", "pycocotools.cocoeval", "COCOeval"),
    "faster-coco-eval": ("faster_coco_eval", "faster_coco_eval", "COCOeval_faster"),
    "hotcoco": ("hotcoco", "hotcoco", "COCOeval"),
    "ultrafast-pycocotools": ("ultrafast_pycocotools", "ultrafast_pycocotools", "COCOeval"),
}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = perf_counter()
    result = work()
    return perf_counter() - start, result


def with_boxscore(truth: str, detections: str, geometry: str, again: bool) -> dict[str, Any]:
    from metrics.detection.evaluation import Evaluation
    from metrics.detection.protocols import protocol_named
    from metrics.project.loader import load_project

    # These are imported on first use. That is start-up, which the peers' times leave out too.
    for module in ("metrics.tasks.detection", *(("hotcoco", "shapely") if geometry in MASKS else ())):
        import_module(module)

    def score() -> Evaluation:
        evaluation = Evaluation(dataset, protocol_named("coco", None, geometry))
        assert evaluation.coco
        return evaluation

    def look_up(iou: float, confidence: float) -> float:
        def numbers() -> object:
            point = evaluation.at(iou=iou, confidence=confidence)
            return point.map, point.counts.f1, point.confusion.counts

        return timed(numbers)[0]

    read, dataset = timed(lambda: next(iter(load_project(truth, [detections]).models.values())))
    seconds, evaluation = timed(score)
    result = {"read": read, "evaluate": seconds, "stats": list(evaluation.protocol_summary.values())}
    if again:
        result["first matrix"] = look_up(0.5, 0.25)
        result["new IoU"] = statistics.median(look_up(step / 100, 0.25) for step in range(5, 96, 3))
        result["new confidence"] = statistics.median(look_up(0.5, step / 100) for step in range(0, 100, 3))
    return result


def with_peer(name: str, truth_path: str, detections_path: str, geometry: str, again: bool) -> dict[str, Any]:
    reader, scorer, scorer_name = PEERS[name]
    coco, evaluator = import_module(reader).COCO, getattr(import_module(scorer), scorer_name)

    def load() -> tuple[Any, Any]:
        truth = coco(truth_path)
        return truth, truth.loadRes(detections_path)

    def score(one_iou: bool = False) -> Any:
        evaluation = evaluator(*loaded, {"box": "bbox", "mask": "segm"}.get(geometry, geometry))
        if one_iou:
            # The least that it can be asked for: one IoU, one size band and one cap.
            settings = evaluation.params
            settings.iouThrs, settings.maxDets = [0.6], [100]
            settings.areaRng, settings.areaRngLbl = [[0, 1e10]], ["all"]
            evaluation.params = settings
        evaluation.evaluate()
        evaluation.accumulate()
        if not one_iou:
            evaluation.summarize()
        return evaluation

    read, loaded = timed(load)
    seconds, evaluation = timed(score)
    result = {"read": read, "evaluate": seconds, "stats": list(map(float, evaluation.stats))[:12]}
    if again:
        result["new IoU"] = min(timed(lambda: score(one_iou=True))[0] for _ in range(5))
    return result


if __name__ == "__main__":
    tool, truth_file, detections_file, *rest = sys.argv[1:]
    job = (
        truth_file,
        detections_file,
        next((each for each in rest if each != "again"), "box"),
        "again" in rest,
    )
    print(json.dumps(with_boxscore(*job) if tool == "boxscore" else with_peer(tool, *job)))
