"""The address to which browsers send files, and the cookie that tells one browser from another."""

from __future__ import annotations

import secrets
from collections.abc import Awaitable, Callable
from itertools import accumulate
from typing import Any

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response

from dashboard.state.inbox import Delivery, inbox_named
from dashboard.store.projects import COOKIE, FRAME_COOKIE, SECRET
from metrics.project import Upload, limits

PATH = "uploads/{token}"
_COOKIE_SECONDS = 400 * 24 * 3600
"""The longest that browsers allow. Each visit starts it again."""


class _Header(msgspec.Struct):
    id: str
    target: dict[str, Any]
    files: list[tuple[str, int]]


async def receive_files(request: Request) -> Response:
    """The body is a line of JSON, and then the files that it lists, end to end. It never touches the disk."""
    inbox, length = inbox_named(request.path_params["token"]), request.headers.get("content-length", "")
    if inbox is None or not length.isdigit() or int(length) > limits.UNPACKED_BYTES:
        return Response(status_code=404 if inbox is None else 413)
    try:
        body = await request.body()
        start = body.index(b"\n") + 1
        header = msgspec.json.decode(body[:start], type=_Header)
    except (ClientDisconnect, ValueError, msgspec.DecodeError):
        return Response(status_code=400)
    ends = list(accumulate((size for _, size in header.files), initial=start))
    if ends[-1] != len(body) or ends != sorted(ends) or not 0 < len(header.files) <= limits.FILES:
        return Response(status_code=400)
    uploads = tuple(
        Upload(name, body[a:b]) for (name, _), a, b in zip(header.files, ends, ends[1:], strict=False)
    )
    return Response(str(inbox.put(Delivery(header.target, uploads), header.id)), media_type="text/plain")


def with_owner_cookie(app: Callable[..., Awaitable[None]]) -> Callable[..., Awaitable[None]]:
    """Each page comes with the browser's secret, which no script can read and no link holds."""

    async def serve(scope: dict[str, Any], receive: Any, send: Any) -> None:
        async def send_with_cookie(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                request = HTTPConnection(scope)
                # Another site's form comes without the cookie, and must not replace it.
                if scope["method"] == "GET" and "text/html" in request.headers.get("accept", ""):
                    MutableHeaders(scope=message).append("set-cookie", _cookie_for(request))
            await send(message)

        await app(scope, receive, send_with_cookie if scope["type"] == "http" else send)

    return serve


def _cookie_for(request: HTTPConnection) -> str:
    """A partitioned cookie holds under one site alone, so that site's frame shows no other projects."""
    place = request.headers.get("sec-fetch-dest"), request.headers.get("sec-fetch-site")
    name, reach = (
        (FRAME_COOKIE, "SameSite=None; Secure; Partitioned")
        if place == ("iframe", "cross-site")
        else (COOKIE, "SameSite=Lax")
    )
    known = SECRET.fullmatch(request.cookies.get(name, ""))
    secret = known[0] if known else secrets.token_hex(32)
    return f"{name}={secret}; Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; {reach}"
