"""30 visitors moving sliders on loopback, and memory over rounds of uploading and leaving."""

from __future__ import annotations

import asyncio
import json
import random
import time

import numpy as np
import psutil
from playwright.sync_api import sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.processes import BOXSCORE
from benchmarks.workloads import Workload
from tests.browser.reading import go_to, upload_detections
from tests.servers import launch_chromium, running

VISITORS = 30
SECONDS = 120
PAUSE_SECONDS = (0.5, 2.5)
UPLOAD_ROUNDS = 50


async def rerun(socket: ClientConnection, moves: dict[str, dict[str, object]]) -> tuple[dict[str, str], str]:
    """Send the sliders' states as a browser does. Gives the sliders' ids and the charts' data."""
    request = BackMsg()
    request.rerun_script.SetInParent()
    for widget, move in moves.items():
        request.rerun_script.widget_states.widgets.add(id=widget, json_value=json.dumps({"move": move}))
    await socket.send(request.SerializeToString())
    sliders, charts = {}, ""
    while (reply := ForwardMsg.FromString(await socket.recv(decode=False))).WhichOneof(
        "type"
    ) != "script_finished":
        element = reply.delta.new_element
        if element.HasField("exception"):
            raise SystemExit(element.exception.message)
        if element.bidi_component.component_name == "live_slider":
            sliders[element.bidi_component.id.split("-")[-1]] = element.bidi_component.id
        charts += element.bidi_component.json
    return sliders, charts


async def visitor(url: str, seed: int, seconds: float) -> list[float]:
    """Moves a slider, waits for the whole page, and pauses."""
    chance, times = random.Random(seed), []
    moves: dict[str, dict[str, object]] = {}
    async with connect(f"{url.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as socket:
        sliders, _ = await rerun(socket, moves)
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            await asyncio.sleep(chance.uniform(*PAUSE_SECONDS))
            key, word = chance.choice([("iou_slider", "IoU"), ("confidence_slider", "confidence")])
            value, start = chance.randrange(5, 96) / 100, time.perf_counter()
            moves[sliders[key]] = {"value": value, "settled": True, "serial": str(start)}
            if f"{word} {value:.2f}" not in (await rerun(socket, moves))[1]:
                raise SystemExit("A visitor was shown another value than they chose.")
            times.append(time.perf_counter() - start)
    return times


async def crowd(url: str, visitors: int, seconds: float) -> np.ndarray:
    return 1000 * np.concatenate(
        await asyncio.gather(*(visitor(url, seed, seconds) for seed in range(visitors)))
    )


def megabytes(pid: int) -> float:
    return float(psutil.Process(pid).memory_info().rss / 1e6)


def move_sliders() -> None:
    with running([*BOXSCORE, "serve", "--no-browser"]) as (url, server):
        alone = np.median(asyncio.run(crowd(url, 1, 20)))
        print(f"1 visitor: median {alone:.0f} ms, {megabytes(server.pid):.0f} MB", flush=True)
        times = asyncio.run(crowd(url, VISITORS, SECONDS))
        median, slow = np.percentile(times, [50, 95])
        print(
            f"{VISITORS} visitors, {len(times):,} moves, no error: "
            f"median {median:.0f} ms ({median / alone:.1f}×), "
            f"95th percentile {slow:.0f} ms, {megabytes(server.pid):.0f} MB",
            flush=True,
        )


def upload_and_leave() -> None:
    files = Workload(images=1000).files()
    with running([*BOXSCORE, "serve", "--no-browser"]) as (url, server), sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for done in range(1, UPLOAD_ROUNDS + 1):
            page = browser.new_page()
            upload_detections(page, url, *files)
            go_to(page, "Overview")
            page.close()
            if done == 1 or done % 10 == 0:
                print(
                    f"after {done} uploads of 100,000 detections: {megabytes(server.pid):.0f} MB", flush=True
                )


def main() -> None:
    move_sliders()
    upload_and_leave()
