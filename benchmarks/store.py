"""What a label decision costs in a project with 100 MB of photos, against saving that project as a file."""

from __future__ import annotations

import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil

from benchmarks.workloads import Workload
from dashboard.store.projects import Store
from metrics.project import Upload
from metrics.project.saved.file import save_work
from tests.store.tabs import Tab, photos

DECISIONS = 1000


def written() -> int:
    return int(psutil.Process().io_counters().write_chars)


def main() -> None:
    truth, model = (Upload(each.name, each.read_bytes()) for each in Workload(images=1000).files())
    with tempfile.TemporaryDirectory() as folder:
        tab = Tab(Store(Path(folder))).drop("truth", truth).drop("model", model)
        tab.drop("images", photos(1000, 100_000))
        seconds, before = [], written()
        for number in range(DECISIONS):
            start = perf_counter()
            tab.decide(number)
            seconds.append(perf_counter() - start)
        each, start = (written() - before) / DECISIONS, perf_counter()
        save_work(file := Path(folder, "whole.boxscore"), tab.work, photos=True)
        whole = perf_counter() - start
        print(f"saving the file: {whole * 1e3:.0f} ms, {file.stat().st_size / 1e6:.0f} MB")
    usual = median(seconds)
    print(f"a decision: {usual * 1e3:.1f} ms ({usual / whole:.4f}×), {each / 1e3:.0f} KB written")
    print(f"the slowest of {DECISIONS:,}: {max(seconds) * 1e3:.0f} ms")
