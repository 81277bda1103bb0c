"""The results of the calls in `python_calls.txt`, as plain values that JSON can hold."""

import inspect
import json
import math
import pickle
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

import dashboard
import metrics
import sample_data

SAMPLES = Path(sample_data.__file__).parent
LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
CALLS = [line for line in LINES if line and not line.startswith("#")]


def names_for_calls(folder):
    """`folder` takes the files that the calls write."""
    truth, eager, careful, budget = (
        SAMPLES / "street" / name
        for name in ("ground_truth.json", "eager.json", "careful.json", "budget.csv")
    )
    both = metrics.compare(truth, {"eager": eager, "careful": careful})
    result = both.models["eager"]
    pose_files = [SAMPLES / "keypoints" / name for name in ("ground_truth.json", "mirrored.json")]
    qrels, *run_files = (SAMPLES / "retrieval" / f"{name}.txt" for name in ("qrels", "keyword", "hybrid"))
    screening = SAMPLES / "classification" / "screening.csv"
    audit = metrics.audit(truth.with_name("flawed_truth.json"), {"eager": eager, "careful": careful})
    (folder / "class").mkdir()
    shutil.copy(eager, folder / "class")
    return {
        "inspect": inspect,
        "json": json,
        "pickle": pickle,
        "metrics": metrics,
        "dashboard": dashboard,
        "plots": dashboard.plots,
        "attributes": lambda value, names: {name: getattr(value, name) for name in names.split()},
        "traces": lambda figure: sorted({trace.type for trace in figure.data}),
        "accumulated": accumulated,
        "folder": folder,
        "submissions": folder / "class",
        "truth": truth,
        "eager": eager,
        "qrels": qrels,
        "pose_files": pose_files,
        "targets": [{"boxes": [[0, 0, 10, 10], [20, 20, 30, 30]], "labels": [1, 1]}],
        "outputs": [{"boxes": [[0, 0, 10, 10]], "labels": [1], "scores": [0.9]}],
        "result": result,
        "point": result.at(iou=0.5, confidence=0.25),
        "advice": result.at().advice(metrics.Goal("precision", 0.9)),
        "poses": metrics.evaluate(*pose_files, geometry="keypoints"),
        "both": both,
        "lopsided": weak_on_crowded_images(),
        "resampled": both.bootstrap(metric="f1", iou=0.6, confidence=0.3, resamples=100, seed=0),
        "gate": both.gate("eager", "careful", by_class=True, slice_by=["objects_per_image"], tolerance=0.01),
        "changes": both.changes("eager", "careful", iou=0.6, confidence=0.3),
        "history": metrics.compare(truth, {"epoch1": careful, "epoch2": eager, "epoch3": budget}).history(
            metric="map"
        ),
        "audit": audit,
        "reviewed": audit.accept(0, 1, 2).reject(3).accept(4, label="van").undo(),
        "classifiers": metrics.evaluate_classifiers(metrics.read_predictions(screening)),
        "runs": metrics.evaluate_runs(metrics.read_qrels(qrels), metrics.read_runs(*run_files)),
    }


def accumulated(targets, outputs):
    seen = metrics.Accumulator(protocol="voc")
    seen.update(targets, outputs)
    return seen


def weak_on_crowded_images():
    """One model finds everything, and the other only each image's first object."""
    boxes = [[20 * at, 0, 20 * at + 10, 10] for at in range(8)]

    def images(counts):
        return [{"boxes": boxes[:n], "labels": [1] * n, "scores": [0.9] * n} for n in counts]

    truth = [{key: image[key] for key in ("boxes", "labels")} for image in images([1, 8] * 50)]
    return metrics.compare(truth, {"sound": images([1, 8] * 50), "weak": images([1] * 100)})


def plain(value):
    """A column stands for itself by its length, its first value and, for numbers, their sum."""
    if isinstance(value, pd.Series):
        total = [value.replace([np.inf, -np.inf], np.nan).sum()] if value.dtype.kind in "iuf" else []
        return plain([len(value), *value.head(1), *total])
    if isinstance(value, Mapping | pd.DataFrame):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, float):
        return round(value, 9) if math.isfinite(value) else None
    return None if value is pd.NA else value
