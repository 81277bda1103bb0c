"""Every use of Streamlit beyond its documented `st` functions. Check these first on a new version."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime import Runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import ScriptRunner, get_script_run_ctx

from dashboard.state import warm_up

Container = DeltaGenerator


def component(name: str, **sources: Any) -> Any:
    """The mount function of a v2 component, registered once with each runtime."""
    registry = Runtime.instance().bidi_component_registry
    return _registered(name, id(registry), **sources)


@cache
def _registered(name: str, registry: int, **sources: Any) -> Any:
    return st.components.v2.component(name, **sources)


def came_by_history() -> bool:
    """Whether Back or Forward started this run."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def ignore() -> None:
    """A component's state or trigger exists only if it has a callback."""


def serve_folder(name: str, folder: Path) -> str:
    """The relative URL at which the folder's files are served. Only a v1 component can bring a folder."""
    return f"component/{declare_component(name, path=folder).name}"


def serve_jpeg(name: str, content: bytes) -> str:
    """A relative URL that lasts as long as each run of this visitor's page asks for it."""
    return Runtime.instance().media_file_mgr.add(content, "image/jpeg", f"photo {name}").lstrip("/")


def _warm_up_before_runs() -> None:
    """From when the server is up, until the first page runs."""
    own_start, own_run = Runtime.start, ScriptRunner._run_script

    async def start(self: Runtime) -> None:
        await own_start(self)
        warm_up.start()

    def run(self: ScriptRunner, rerun_data: Any) -> None:
        warm_up.finish()
        own_run(self, rerun_data)

    Runtime.start, ScriptRunner._run_script = start, run  # type: ignore[method-assign]


def _skip_ticks_during_runs() -> None:
    """A progress bar's tick that crosses a click carries the URL from before it, and would undo the click."""
    own = AppSession.request_rerun

    def request_rerun(self: AppSession, client_state: Any) -> None:
        if not (client_state and client_state.is_auto_rerun and self._scriptrunner):
            own(self, client_state)

    AppSession.request_rerun = request_rerun  # type: ignore[method-assign]


def run_server(script: Path, flags: list[str]) -> None:
    """In this process, so that files are read once and a `metrics.py` in the working folder is not found."""
    from starlette.middleware import Middleware
    from starlette.routing import Route
    from streamlit.web.cli import main
    from streamlit.web.server.starlette import starlette_app

    from dashboard.widgets import frame_route, photo_route, upload_route

    # `st.App` takes routes too, but its server never opens a browser.
    def with_routes(runtime: Runtime, own: Any = starlette_app.create_streamlit_routes) -> list[Any]:
        base = st.get_option("server.baseUrlPath").strip("/")
        routes = frame_route, photo_route, upload_route
        frames, photos, uploads = (f"/{base}/{each.PATH}".replace("//", "/") for each in routes)
        added = [
            Route(frames, frame_route.serve_frames),
            Route(photos, photo_route.serve_photo),
            Route(uploads, upload_route.receive_files, methods=["POST"]),
        ]
        return [*added, *own(runtime)]

    middleware = starlette_app.create_streamlit_middleware
    starlette_app.create_streamlit_routes = with_routes
    starlette_app.create_streamlit_middleware = lambda: [
        *middleware(),
        Middleware(upload_route.with_owner_cookie),
    ]
    _skip_ticks_during_runs()
    _warm_up_before_runs()
    main(["run", str(script), *flags], prog_name="streamlit")
