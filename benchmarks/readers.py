"""What reading costs beside the bare parsers, and what a key that nothing uses adds."""

from __future__ import annotations

import timeit
from collections.abc import Callable

import msgspec
import pandas as pd
from pyarrow import csv

import metrics
from benchmarks.workloads import STANDARD


def seconds(*jobs: Callable[[], object]) -> list[float]:
    """The best of seven, in turns, so that a noisy moment falls on all."""
    turns = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(7)]
    return [min(each) for each in zip(*turns, strict=True)]


def main() -> None:
    truth, results = STANDARD.files()
    extra, table = results.with_name("extra_key.json"), results.with_name("table.csv")
    if not table.exists():
        records = msgspec.json.decode(results.read_bytes())
        extra.write_bytes(msgspec.json.encode([each | {"track": 7} for each in records]))
        frame = pd.DataFrame(records)
        frame[["x", "y", "width", "height"]] = frame.pop("bbox").tolist()
        frame.to_csv(table, index=False)
    plain, with_key = seconds(
        lambda: metrics.evaluate(truth, results).coco, lambda: metrics.evaluate(truth, extra).coco
    )
    print(f"COCO results with an extra key: {with_key:.2f} s, {with_key / plain:.2f}× a plain run")
    ours, arrow = seconds(lambda: metrics.read_detections(table), lambda: csv.read_csv(table))
    print(f"CSV: {ours:.3f} s, {ours / arrow:.1f}× Arrow's own")
