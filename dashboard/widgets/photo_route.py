"""The address at which the player fetches a video's frames. It runs no page, so playing costs little."""

from __future__ import annotations

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from dashboard.output.photos import as_jpeg, open_photo
from dashboard.state.project_cache import ProjectCache
from dashboard.state.startup import cache_named

PATH = "photos/{secret}"


def address(cache: ProjectCache) -> str:
    """Relative, and ready for an image's name."""
    return PATH.format(secret=cache.secret) + "?image="


async def serve_photo(request: Request) -> Response:
    cache = cache_named(request.path_params["secret"])
    image = request.query_params.get("image", "")
    content = await run_in_threadpool(_jpeg, cache, image) if cache else None
    if not content:
        return Response(status_code=404)
    headers = {"Cache-Control": "private, max-age=600", "X-Content-Type-Options": "nosniff"}
    return Response(content, media_type="image/jpeg", headers=headers)


def _jpeg(cache: ProjectCache, image: str) -> bytes | None:
    file = cache.project.photo(image)
    if file is None or file.startswith(b"\xff\xd8"):
        return file
    photo = open_photo(file)
    return as_jpeg(photo.picture, 85) if photo else None
