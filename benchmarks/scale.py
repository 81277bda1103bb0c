"""`boxscore evaluate` on large, dense and many-class data, against the standard workload and hotcoco."""

from __future__ import annotations

from benchmarks import processes
from benchmarks.engine import score
from benchmarks.workloads import STANDARD, STRESS


def main() -> None:
    base = None
    for name, workload in {"standard": STANDARD, **STRESS}.items():
        files = workload.files()
        ours = processes.fastest(*processes.BOXSCORE, "evaluate", *files, "--json", "--max-detections=0")
        base, peer = base or ours, score("hotcoco", *files)
        print(
            f"{name:20} {ours.seconds:6.2f} s ({ours.seconds / base.seconds:4.1f}×) "
            f"{ours.megabytes:6.0f} MB ({ours.megabytes / base.megabytes:4.1f}×)   "
            f"hotcoco, with its cap of 100: {peer['process']:5.2f} s {peer['MB']:5.0f} MB",
            flush=True,
        )
