"""Twenty slices of the standard workload, and the search for a weak spot, against one evaluation."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import metrics
from benchmarks.workloads import STANDARD
from metrics.detection.evaluation import Evaluation


def main() -> None:
    dataset = metrics.evaluate(*STANDARD.files()).dataset
    random, images = np.random.default_rng(0), len(dataset.images)
    fields = {name: random.choice(list("abcde"), images).astype(object) for name in "wxyz"}

    def seconds(work: Callable[[Evaluation], object]) -> float:
        """The best of three, after the evaluation, on data that nothing is remembered of."""
        times = []
        for _ in range(3):
            result = Evaluation(replace(dataset, image_fields=fields))
            result.at().to_dict()
            start = time.perf_counter()
            work(result)
            times.append(time.perf_counter() - start)
        return min(times)

    whole = seconds(lambda result: Evaluation(result.dataset).at().to_dict())
    print(f"one evaluation, without reading: {whole:.2f} s")
    for title, work in {
        "twenty slices, five metrics": lambda result: result.at().slices(*fields),
        "the search for a weak spot": lambda result: result.at().weak_spots(),
    }.items():
        print(f"{title}: {(taken := seconds(work)):.2f} s, {taken / whole:.2f} evaluations")
