"""The intervals and the verdict for two models of 500,000 detections, against one `boxscore evaluate`."""

from __future__ import annotations

from benchmarks.processes import BOXSCORE, fastest
from benchmarks.workloads import Workload


def main() -> None:
    truth, first, second = Workload(models=2).files()
    evaluate = fastest(*BOXSCORE, "evaluate", truth, first, "--json")
    compare = fastest(*BOXSCORE, "compare", truth, first, second, "--json")
    print(f"boxscore evaluate: {evaluate.seconds:.2f} s, {evaluate.megabytes:.0f} MB")
    ratio = compare.seconds / evaluate.seconds
    print(f"boxscore compare: {compare.seconds:.2f} s, {compare.megabytes:.0f} MB, {ratio:.1f} times as long")
