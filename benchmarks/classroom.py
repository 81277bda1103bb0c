"""100 visitors dragging sliders on loopback, each asking the server for what a browser asks."""

from __future__ import annotations

import asyncio
import json
import random
import time
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.processes import BOXSCORE
from tests.servers import running

VISITORS = 100
SECONDS = 45
ARRIVAL_SECONDS = 10
DRAG_SECONDS = (1.0, 3.0)
PAUSE_SECONDS = (0.5, 2.5)
FRAMES_ASKED = 48
STEPS = {"iou": range(5, 96), "confidence": range(101)}
WORDS = {"iou": "IoU", "confidence": "confidence"}


def is_last(reply: ForwardMsg) -> bool:
    return reply.HasField("script_finished") and reply.script_finished != reply.FINISHED_EARLY_FOR_RERUN


@dataclass
class Visitor:
    """Drags a slider, lets go, waits for the whole page, and pauses. Frames are fetched all the while."""

    url: str
    socket: ClientConnection
    chance: random.Random
    steps: dict[str, int] = field(default_factory=lambda: {"iou": 50, "confidence": 25})
    dragged: str | None = None
    source: str = ""
    frames: set[tuple[int, ...]] = field(default_factory=set)
    sliders: dict[str, str] = field(default_factory=dict)
    cached: set[str] = field(default_factory=set)
    query: str = ""
    page_times: list[float] = field(default_factory=list)
    steps_with_frame: list[bool] = field(default_factory=list)

    async def page(self, move: dict[str, object] | None = None) -> str:
        """Gives the data of the page's components."""
        request, shown = BackMsg(), ""
        request.rerun_script.query_string = self.query
        request.rerun_script.cached_message_hashes.extend(self.cached)
        if move:
            widget = self.sliders[f"{move['key']}_slider"]
            request.rerun_script.widget_states.widgets.add(id=widget, json_value=json.dumps({"move": move}))
        await self.socket.send(request.SerializeToString())
        while not is_last(reply := ForwardMsg.FromString(await self.socket.recv(decode=False))):
            element = reply.delta.new_element
            part = element.bidi_component
            if element.HasField("exception"):
                raise SystemExit(element.exception.message)
            if reply.HasField("page_info_changed"):
                self.query = reply.page_info_changed.query_string
            if reply.metadata.cacheable and part.component_name not in ("chart", "finished"):
                self.cached.add(reply.hash)
            if part.component_name == "live_slider":
                self.sliders[part.id.split("-")[-1]] = part.id
            if part.component_name == "finished":
                self.source = json.loads(part.json)["source"]["name"]
            shown += part.json
        return shown

    async def drag(self) -> None:
        self.dragged = key = self.chance.choice(list(STEPS))
        path = np.linspace(self.steps[key], self.chance.choice(STEPS[key]), 10).round().astype(int).tolist()
        seconds = self.chance.uniform(*DRAG_SECONDS)
        for self.steps[key] in path:
            await asyncio.sleep(seconds / len(path))
            self.steps_with_frame.append(tuple(self.steps.values()) in self.frames)
        self.dragged, value, start = None, self.steps[key] / 100, time.perf_counter()
        shown = await self.page({"key": key, "value": value, "settled": True, "serial": str(start)})
        self.page_times.append(time.perf_counter() - start)
        if f"{WORDS[key]} {value:.2f}" not in shown:
            raise SystemExit("A visitor was shown another value than they chose.")

    def missing(self) -> list[dict[str, int]]:
        """Along the slider in use, or else the one with the nearest gap."""
        gaps = []
        for key in [self.dragged] if self.dragged else STEPS:
            along = sorted(
                (abs(step - self.steps[key]), step)
                for step in STEPS[key]
                if tuple((self.steps | {key: step}).values()) not in self.frames
            )
            if along:
                gaps.append(
                    (along[0][0], key, [self.steps | {key: step} for _, step in along[:FRAMES_ASKED]])
                )
        return min(gaps)[2] if gaps else []

    async def fetch_frames(self) -> None:
        while True:
            if not (wanted := self.missing()):
                await asyncio.sleep(0.2)
                continue
            asked = {"at": [",".join(f"{step / 100:g}" for step in each.values()) for each in wanted]}
            if self.dragged and wanted[0] == self.steps:
                asked["urgent"] = ["1"]
            query = urlencode(asked, doseq=True)
            address = urlsplit(self.url)
            reader, writer = await asyncio.open_connection(address.hostname, address.port)
            writer.write(
                f"GET /frames/{self.source}?{query} HTTP/1.0\r\nHost: {address.netloc}\r\n\r\n".encode()
            )
            body = (await reader.read()).partition(b"\r\n\r\n")[2]
            writer.close()
            self.frames.update(tuple(each.values()) for each in wanted[: len(json.loads(body))])


async def attend(url: str, seed: int, delay: float, seconds: float) -> Visitor:
    await asyncio.sleep(delay)
    stream = f"{url.replace('http', 'ws')}/_stcore/stream"
    async with connect(stream, max_size=None, proxy=None, compression=None, open_timeout=60) as socket:
        visitor = Visitor(url, socket, random.Random(seed))
        await visitor.page()
        fetching, end = asyncio.create_task(visitor.fetch_frames()), time.perf_counter() + seconds
        while time.perf_counter() < end:
            await asyncio.sleep(visitor.chance.uniform(*PAUSE_SECONDS))
            await visitor.drag()
        if fetching.done():
            fetching.result()
        fetching.cancel()
    return visitor


async def crowd(url: str, count: int, seconds: float) -> list[Visitor]:
    return await asyncio.gather(
        *(attend(url, seed, ARRIVAL_SECONDS * seed / count, seconds) for seed in range(count))
    )


def main() -> None:
    with running([*BOXSCORE, "serve", "--no-browser"]) as (url, server):
        alone = None
        for count, seconds in ((1, 10), (VISITORS, SECONDS)):
            visitors = asyncio.run(crowd(url, count, seconds))
            times = 1000 * np.concatenate([visitor.page_times for visitor in visitors])
            ready = np.concatenate([visitor.steps_with_frame for visitor in visitors]).mean()
            median, slow = np.percentile(times, [50, 95])
            alone = alone or median
            print(
                f"{count} visiting, {len(times):,} drags, no error: "
                f"page median {median:.0f} ms ({median / alone:.1f}×), 95th percentile {slow:.0f} ms; "
                f"{ready:.0%} of steps had their frame; "
                f"{psutil.Process(server.pid).memory_info().rss / 1e6:.0f} MB",
                flush=True,
            )
