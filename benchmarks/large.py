"""The gate, the report and the page of other tools' rules, on two models of ten times the size."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.processes import BOXSCORE, fastest_of_each
from benchmarks.waits import opened
from benchmarks.workloads import Workload
from tests.servers import launch_chromium, running


def commands(files: list[Path]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        flags = {
            "evaluate": ("--json",),
            "gate": ("--by-class", "--slice-by=objects_per_image", "--tolerance=0.9"),
            "report": ("--output", Path(folder, "report.html")),
        }
        runs = fastest_of_each(*([*BOXSCORE, name, *files, *own] for name, own in flags.items()), turns=2)
    for name, own in zip(flags, runs, strict=True):
        print(
            f"{name}: {own.seconds:.1f} s ({own.seconds / runs[0].seconds:.1f}×), "
            f"{own.megabytes:,.0f} MB ({own.megabytes / runs[0].megabytes:.2f}×)",
            flush=True,
        )


def other_tools(files: list[Path]) -> None:
    with (
        sync_playwright() as playwright,
        running([*BOXSCORE, "serve", *files, "--no-browser"]) as (url, server),
    ):
        page = opened(launch_chromium(playwright), url)
        start = time.perf_counter()
        page.goto(f"{url}/compare?tab=protocols")
        page.locator("[data-metric=coco]").wait_for()
        first = time.perf_counter() - start
        page.locator(".boxscore-table").wait_for()
        last = time.perf_counter() - start
        megabytes = psutil.Process(server.pid).memory_info().rss / 1e6
        print(f"Other tools: first rows in {first:.1f} s, all in {last:.1f} s; {megabytes:,.0f} MB")


def main() -> None:
    files = Workload(images=50_000, models=2).files()
    commands(files)
    other_tools(files)
