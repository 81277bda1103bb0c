"""Time a whole process, and see how much memory it took."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

BOXSCORE = (sys.executable, "-c", "from dashboard.cli import main; main()")

# A child's peak memory starts at its parent's, so a small process stands between.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.run(sys.argv[1:]).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(code)
"""


@dataclass(frozen=True)
class Finished:
    seconds: float
    megabytes: float
    output: str


def run(*command: object) -> Finished:
    done = subprocess.run(
        [sys.executable, "-c", _WATCHER, *map(str, command)], capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds, peak = map(float, done.stderr.split()[-2:])
    return Finished(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, done.stdout)


def fastest(*command: object) -> Finished:
    return fastest_of_each(command, turns=3)[0]


def fastest_of_each(*commands: Sequence[object], turns: int) -> list[Finished]:
    """In turns, so that a noisy minute falls on all of them."""
    runs = [[run(*command) for command in commands] for _ in range(turns)]
    return [min(own, key=lambda finished: finished.seconds) for own in zip(*runs, strict=True)]
