"""The address at which browsers fetch frames. It runs no page, so a drag costs no more than its frames."""

from __future__ import annotations

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from dashboard.state.frames import ANSWER_SECONDS, film_named

PATH = "frames/{name}"
_for_a_hand = ThreadPoolExecutor(max_workers=1, thread_name_prefix="boxscore-frames")
_ahead = ThreadPoolExecutor(max_workers=1, thread_name_prefix="boxscore-frames")


class Wanted(msgspec.Struct):
    settings: Annotated[list[dict[str, str]], msgspec.Meta(min_length=1, max_length=128)]
    """Nearest first."""
    urgent: bool = False
    """A hand is on the first setting already."""


async def serve_frames(request: Request) -> Response:
    film = film_named(request.path_params["name"])
    if film is None:
        return Response(status_code=404)
    try:
        wanted = msgspec.json.decode(request.query_params.get("wanted", ""), type=Wanted)
    except msgspec.DecodeError:
        return Response(status_code=400)
    if any(set(setting) != set(film.controls) for setting in wanted.settings):
        return Response(status_code=400)
    answer = partial(film.answer, wanted.settings, seconds=0 if wanted.urgent else ANSWER_SECONDS)
    body = await asyncio.get_running_loop().run_in_executor(_for_a_hand if wanted.urgent else _ahead, answer)
    return Response(body, media_type="application/json", headers={"Cache-Control": "no-store"})
