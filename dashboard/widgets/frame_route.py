"""The address at which browsers fetch frames. It runs no page, so a drag costs no more than its frames."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from starlette.requests import Request
from starlette.responses import Response

from dashboard.state.frames import ANSWER_SECONDS, source_named

PATH = "frames/{name}"
MOST_ASKED = 64
_urgent = ThreadPoolExecutor(max_workers=1, thread_name_prefix="boxscore-frames")
_prefetch = ThreadPoolExecutor(max_workers=1, thread_name_prefix="boxscore-frames")


async def serve_frames(request: Request) -> Response:
    """Each `at` lists the controls' values, nearest first. With `urgent`, a drag waits for the first."""
    source = source_named(request.path_params["name"])
    if source is None:
        return Response(status_code=404)
    wanted = [values.split(",") for values in request.query_params.getlist("at")[:MOST_ASKED]]
    if any(len(values) != len(source.controls) for values in wanted):
        return Response(status_code=400)
    settings = [dict(zip(source.controls, values, strict=True)) for values in wanted]
    is_urgent = "urgent" in request.query_params
    answer = partial(source.answer, settings, seconds=0 if is_urgent else ANSWER_SECONDS)
    body = await asyncio.get_running_loop().run_in_executor(_urgent if is_urgent else _prefetch, answer)
    return Response(body, media_type="application/json", headers={"Cache-Control": "no-store"})
